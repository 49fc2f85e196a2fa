import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from monitoring.errors import ServiceError
from monitoring.home import kept_secret, prepare_home


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_an_empty_home_becomes_private(tmp_path):
    tmp_path.chmod(0o755)
    prepare_home(tmp_path)
    assert mode(tmp_path) == 0o700


def test_a_folder_with_other_things_keeps_its_mode(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "notes.txt").touch()
    prepare_home(tmp_path)
    assert mode(tmp_path) == 0o755
    assert {mode(path) for path in tmp_path.iterdir() if path.is_dir()} == {0o700}


def test_a_home_that_is_a_file_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ServiceError, match="PARCELWATCH_HOME"):
        prepare_home(tmp_path / "file")


def test_racing_commands_agree_on_one_private_secret(tmp_path):
    prepare_home(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        (secret,) = set(pool.map(lambda _: kept_secret(tmp_path, "key"), range(8)))
    assert len(secret) >= 50
    assert secret != kept_secret(tmp_path, "other")
    assert mode(tmp_path / "secrets" / "key") == 0o600

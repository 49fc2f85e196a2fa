import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from monitoring.backup import archive
from monitoring.embedded.postgres import Postgres
from monitoring.home import prepare_home
from parcelwatch.errors import InputError
from tests.fixtures.releases.make import PDF, WAITING_UPLOAD
from tests.harness.service import Installation

RELEASES = sorted((Path(__file__).parents[1] / "fixtures" / "releases").glob("*.backup"))
NEW_KEY = """
from core.actors import Actor, Role
from core.keys import create_key
key = create_key(Actor.operator(Organisation.objects.get()), Role.ADMIN)[1]
"""
READ_EVERYTHING = """
import json
from django.apps import apps
from django.conf import settings
from django.test import Client
rows = {
    model._meta.label: sorted(list(map(str, row)) for row in model._base_manager.values_list())
    for model in apps.get_models()
}
client = Client(headers={"Authorization": f"Bearer {key}", "Host": "localhost"})
file = client.get(f"/api/v1/attachments/{Attachment.objects.get().pk}/file/")
print(json.dumps({
    "rows": rows,
    "key": key,
    "secret": settings.SECRET_KEY,
    "attachment": b"".join(file.streaming_content).decode(),
    "decisions": [each["decision"] for each in client.get("/api/v1/reviews/").json()["results"]],
    "upload": Import.objects.get(finished_at=None).file.read().decode(),
}))
"""


def altered(path, changes):
    with ZipFile(RELEASES[0]) as source, ZipFile(path, "w") as target:
        for name, content in ({n: source.read(n) for n in source.namelist()} | changes).items():
            target.writestr(name, content)
    return path


def succeeds(done):
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_a_release_is_restored_and_survives_a_round_trip(release, tmp_path):
    first, second = Installation(tmp_path / "first"), Installation(tmp_path / "second")
    saved = tmp_path / "saved"
    prepare_home(first.home)
    with Postgres(first.home).in_use():
        # Its checksums are right, so it fails only when most of the tables have been made.
        with ZipFile(release) as whole:
            cut = altered(tmp_path / "cut", {archive.DATABASE: whole.read(archive.DATABASE)[:-999]})
        assert "pg_restore failed" in first.cli("restore", cut).stderr
        assert not (first.home / archive.SECRET_KEY).exists()
        succeeds(first.cli("restore", release))
        before = json.loads(first.shell(NEW_KEY + READ_EVERYTHING))
        refused = first.cli("restore", release)
        assert (refused.returncode, "already in use" in refused.stderr) == (2, True)
        succeeds(first.cli("backup", saved, env={"DATABASE_URL": Postgres(first.home).url}))
    assert saved.stat().st_mode & 0o777 == 0o600
    assert (before["attachment"], before["upload"]) == (PDF.decode(), WAITING_UPLOAD.decode())
    assert before["decisions"] == ["rejected"]
    assert [len(before["rows"][name]) for name in ("parcels.Claim", "sensors.Reading")] == [80, 2]

    succeeds(second.cli("restore", saved))
    after = json.loads(second.shell(f"key = {before['key']!r}{READ_EVERYTHING}"))
    for found in before, after:
        del found["rows"]["core.ApiKey"]  # using a key changes its row
    assert after == before


def test_bad_files_are_refused(tmp_path):
    whole = RELEASES[0].read_bytes()
    middle = len(whole) // 2
    for content in b"", whole[:middle], whole[:-1], whole[:middle] + b"oops" + whole[middle + 4 :]:
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(InputError, match="damaged or cut short"):
            archive.checked(tmp_path / "bad")
    for name in "../x", str(tmp_path / "x"), "uploads/imports/../../x", "postgres/pg_hba.conf":
        with pytest.raises(InputError, match="no backup may write"):
            archive.checked(altered(tmp_path / "bad", {name: "x"}))
    with pytest.raises(InputError, match="newer"):
        archive.checked(altered(tmp_path / "bad", {archive.MANIFEST: '{"format": 2}'}))


def test_a_failed_backup_leaves_the_last_one(tmp_path):
    last = tmp_path / "last"
    last.write_text("whole")
    with pytest.raises(InputError, match="No space"), archive.writing(last):
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]

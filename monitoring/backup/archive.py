"""The backup file: a ZIP, whose checksums and closing index reveal damage and truncation."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from parcelwatch.errors import InputError

FORMAT = 1
MANIFEST = "manifest.json"
DATABASE = "database.dump"
SECRET_KEY = "secrets/secret_key"
OTHER_SECRETS = ("secrets/demo_password", "secrets/metrics_token")
UPLOADS = "uploads/imports"
HOME_FILE = re.compile("|".join([SECRET_KEY, *OTHER_SECRETS, rf"{UPLOADS}/\w[\w.]*"]))
NEWER = "a newer Parcelwatch made this backup; upgrade before restoring it"
DAMAGED = "this is not a Parcelwatch backup, or it is damaged or cut short"


@contextmanager
def writing(path: Path) -> Iterator[ZipFile]:
    """Only its owner can read the file, and it takes its name only when it is whole."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(str(path), "this is a folder or a device; name a file for the backup")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".parcelwatch-") as folder:
            draft = Path(folder) / "draft"
            draft.touch(0o600)
            with draft.open("wb") as file:
                with ZipFile(file, "w") as archive:
                    yield archive
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(str(path), f"the backup cannot be written: {error.strerror}") from None


def write_manifest(archive: ZipFile, migrations: list[str]) -> None:
    manifest = {"format": FORMAT, "release": version("parcelwatch"), "migrations": migrations}
    archive.writestr(MANIFEST, json.dumps(manifest))


def migrations_in(archive: ZipFile) -> set[str]:
    return set(json.loads(archive.read(MANIFEST))["migrations"])


def checked(path: Path) -> ZipFile:
    """Open a backup, having read all of it, so that a bad one is refused before any change."""
    try:
        archive = ZipFile(path)
        _check(archive)
    except InputError:
        raise
    except OSError as error:
        raise InputError(str(path), f"the backup cannot be read: {error.strerror}") from None
    except Exception:  # damage surfaces as almost any error of zipfile, zlib or json
        raise InputError(str(path), DAMAGED) from None
    return archive


def home_files(archive: ZipFile) -> list[str]:
    return [name for name in archive.namelist() if name not in (MANIFEST, DATABASE)]


def _check(archive: ZipFile) -> None:
    file = str(archive.filename)
    if json.loads(archive.read(MANIFEST))["format"] > FORMAT:
        raise InputError(file, NEWER)
    for name in home_files(archive):
        if not HOME_FILE.fullmatch(name):
            raise InputError(file, f"it holds {name!r}, a path that no backup may write to")
    is_complete = {DATABASE, SECRET_KEY} <= set(archive.namelist()) and migrations_in(archive)
    if not is_complete or archive.testzip():
        raise BadZipFile

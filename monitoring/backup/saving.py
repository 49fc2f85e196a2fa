"""Writes a backup while the service may be at work."""

import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from monitoring.backup import archive, database
from monitoring.service import connected
from parcelwatch.errors import InputError


def save(path: Path) -> None:
    # It does not migrate, so that a backup before an upgrade holds the data as it was.
    with archive.writing(path) as backup, connected(migrate=False) as service:
        _write(backup, service.home)


def _write(backup: ZipFile, home: Path) -> None:
    with transaction.atomic(), connection.cursor() as cursor, ExitStack() as stack:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        cursor.execute("SELECT pg_export_snapshot()")
        (snapshot,) = cursor.fetchone()
        files = _open_home_files(home, stack)
        applied = MigrationRecorder(connection).applied_migrations()
        if not applied:
            raise InputError(str(home), "nothing to back up; check PARCELWATCH_HOME")
        archive.write_manifest(backup, sorted(map(".".join, applied)))
        backup.writestr(archive.SECRET_KEY, settings.SECRET_KEY)
        with _member(backup, archive.DATABASE) as target:
            database.dump(snapshot, target)
        for name, file in files.items():
            with _member(backup, name) as target:
                shutil.copyfileobj(file, target)


def _open_home_files(home: Path, stack: ExitStack) -> dict[str, IO[bytes]]:
    """An open upload stays readable when a worker finishes and deletes it during the dump."""
    files: dict[str, IO[bytes]] = {}
    for path in [*map(home.joinpath, archive.OTHER_SECRETS), *(home / archive.UPLOADS).glob("*")]:
        name = path.relative_to(home).as_posix()
        if archive.HOME_FILE.fullmatch(name):
            with suppress(FileNotFoundError):
                files[name] = stack.enter_context(path.open("rb"))
    return files


def _member(backup: ZipFile, name: str) -> IO[bytes]:
    return backup.open(name, "w", force_zip64=True)

"""Loads a backup into an empty installation."""

import os
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZipFile

from django.db import connection
from django.db.migrations.loader import MigrationLoader

from monitoring.backup import archive, database
from monitoring.embedded.postgres import Postgres
from monitoring.errors import ServiceError
from monitoring.home import home_dir, prepare_home, serve_lock
from monitoring.locks import try_lock
from monitoring.service import MIGRATION_LOCK_ID, apply_pending_migrations, connected
from parcelwatch.errors import InputError

NOT_EMPTY = "it is already in use; restore needs a new PARCELWATCH_HOME and an empty database"


def restore(path: Path) -> None:
    home = home_dir()
    with archive.checked(path) as backup:
        prepare_home(home)
        with serve_lock(home).open("a") as lock:
            # An embedded database that DATABASE_URL hides would lose its secret key.
            hides_data = os.environ.get("DATABASE_URL") and Postgres(home).working_dir.exists()
            if hides_data or not try_lock(lock):
                raise InputError(str(home), NOT_EMPTY)
            saved_key = backup.read(archive.SECRET_KEY).decode()
            key = os.environ.get("PARCELWATCH_SECRET_KEY") or saved_key
            os.environ["PARCELWATCH_SECRET_KEY"] = key
            with connected(migrate=False):
                _load(backup, home)
                apply_pending_migrations()
    if key != saved_key:
        print("Unset PARCELWATCH_SECRET_KEY, or old links and push will fail.", file=sys.stderr)


def _load(backup: ZipFile, home: Path) -> None:
    with connection.cursor() as cursor:
        # No other command may create the tables meanwhile.
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK_ID])
        if "django_migrations" in connection.introspection.table_names():
            raise InputError(str(home), NOT_EMPTY)
        if archive.migrations_in(backup) - set(
            map(".".join, MigrationLoader(None).disk_migrations)
        ):
            raise InputError(str(backup.filename), archive.NEWER)
        # The database's one transaction comes last: until it commits, the home counts as empty.
        with ExitStack() as undo:
            for name in archive.home_files(backup):
                undo.callback((home / name).unlink, missing_ok=True)
                _extract(backup, name, home / name)
            with backup.open(archive.DATABASE) as source:
                database.load(source)
            undo.pop_all()
        cursor.execute("ANALYZE")


def _extract(backup: ZipFile, name: str, path: Path) -> None:
    try:
        path.parent.mkdir(0o700, exist_ok=True)
        path.touch(0o600)
        with backup.open(name) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
            target.flush()
            os.fsync(target.fileno())
    except OSError as error:
        raise ServiceError(f"Cannot write {path}: {error.strerror}") from error

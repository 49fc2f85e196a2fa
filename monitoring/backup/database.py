"""Runs the embedded pg_dump and pg_restore on Django's database, wherever that is."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from django.db import connection

from monitoring.embedded.programs import installed_prefix
from monitoring.errors import ServiceError

DUMP_OPTIONS = (
    "--format=custom",
    "--compress=zstd",
    # What PostGIS brings belongs to the server's administrator, and is there again on arrival.
    "--extension=postgis",
    "--exclude-table-data=spatial_ref_sys",
    *(f"--exclude-schema={name}" for name in ("tiger", "tiger_data", "topology")),
)
RESTORE_OPTIONS = ("--single-transaction", "--no-owner", "--no-privileges", "--no-comments")


def dump(snapshot: str, target: IO[bytes]) -> None:
    with _running("pg_dump", f"--snapshot={snapshot}", *DUMP_OPTIONS) as process:
        assert process.stdout
        shutil.copyfileobj(process.stdout, target)


def load(source: IO[bytes]) -> None:
    """All or nothing."""
    # If it stops reading, its own message says why.
    with _running("pg_restore", *RESTORE_OPTIONS) as process, suppress(BrokenPipeError):
        assert process.stdin
        with process.stdin:
            shutil.copyfileobj(source, process.stdin)


@contextmanager
def _running(program: str, *options: str) -> Iterator[subprocess.Popen[bytes]]:
    address = connection.connection.info
    # Every user can see a command line, so the address goes in a private file.
    with tempfile.NamedTemporaryFile("w") as service, tempfile.TemporaryFile() as errors:
        lines = [f"{name}={value}" for name, value in address.get_parameters().items()]
        print("[parcelwatch]", *lines, sep="\n", file=service, flush=True)
        command = [str(installed_prefix() / "bin" / program), *options]
        with subprocess.Popen(
            [*command, "--no-password", "--dbname=service=parcelwatch"],
            env=os.environ | {"PGSERVICEFILE": service.name, "PGPASSWORD": address.password},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as process:
            yield process
        if process.returncode:
            errors.seek(0)
            raise ServiceError(
                f"{program} failed: {errors.read().decode(errors='replace').strip()}"
            )

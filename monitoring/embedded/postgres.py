"""The embedded database."""

import os
import pwd
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from monitoring.embedded.programs import POSTGRESQL_MAJOR
from monitoring.embedded.server import Account, EmbeddedServer
from monitoring.errors import ServiceError
from monitoring.home import kept_secret

ROLE = DATABASE = "parcelwatch"
# Only names the socket. It is always given, so that a PGPORT in the environment has no say.
PORT = 5432
# Appended once to postgresql.conf, where the user can change them.
TUNING = """
shared_buffers = 256MB
work_mem = 32MB
maintenance_work_mem = 256MB
max_wal_size = 2GB
random_page_cost = 1.1
jit = off  # PostGIS's high cost estimates make it compile queries that are quick anyway
log_checkpoints = off
"""


class Postgres(EmbeddedServer):
    name = "postgres"
    url_variable = "DATABASE_URL"
    stop_signal = signal.SIGINT  # the "fast" shutdown, which does not wait for clients

    @property
    def url(self) -> str:
        return f"postgis://{ROLE}:{self._password}@/{self.socket_dir}/{DATABASE}?port={PORT}"

    @property
    def account(self) -> Account | None:
        if os.geteuid() != 0:
            return None
        if sys.platform != "linux":
            raise ServiceError("PostgreSQL does not run as root. Run Parcelwatch without sudo.")
        nobody = pwd.getpwnam("nobody")
        return Account(nobody.pw_uid, nobody.pw_gid)

    @property
    def working_dir(self) -> Path:
        return self.home / "postgres"

    def environment(self, prefix: Path) -> dict[str, str]:
        return super().environment(prefix) | {
            "PROJ_DATA": str(prefix / "share" / "proj"),
            # `nobody` cannot walk down through the private home. Started inside the data
            # folder, it reaches it by this link, and no folder has to be opened to others.
            "PGDATA": "/proc/self/cwd" if self.account else ".",
        }

    def prepare(self, prefix: Path) -> list[str]:
        data = self.working_dir
        if self.account and not all(p.stat().st_mode & 0o001 for p in prefix.parents):
            raise ServiceError(
                f"As root, PostgreSQL runs as the user 'nobody', who cannot reach {prefix.parent}. "
                "Set PARCELWATCH_CACHE to a folder that every user can read."
            )
        if not data.exists():
            self._create_cluster(prefix)
        self._check_version()
        if self.account and data.stat().st_uid != self.account.uid:  # a home that root copied
            for path in [*data.rglob("*"), data]:
                self.hand_over(path)
        data.chmod(0o700)
        # Its process id may be another program's by now, which would block the start.
        (data / "postmaster.pid").unlink(missing_ok=True)
        return [
            str(prefix / "bin" / "postgres"),
            *("-c", "listen_addresses="),
            *("-c", f"port={PORT}"),
            *("-c", f"unix_socket_directories={self.socket_dir}"),
        ]

    def answers(self) -> bool:
        from psycopg import pq
        from psycopg.conninfo import make_conninfo

        address = make_conninfo(
            host=str(self.socket_dir), port=PORT, user=ROLE, password=self._password
        )
        return pq.PGconn.ping(address.encode()) == pq.Ping.OK

    @property
    def _password(self) -> str:
        return kept_secret(self.home, "database_password")

    def _check_version(self) -> None:
        marker = self.working_dir / "PG_VERSION"
        if not marker.is_file() or marker.read_text().strip() != str(POSTGRESQL_MAJOR):
            raise ServiceError(
                f"{self.working_dir} is not a PostgreSQL {POSTGRESQL_MAJOR} data folder. "
                "Open it with the Parcelwatch that made it, or set another PARCELWATCH_HOME."
            )

    def _create_cluster(self, prefix: Path) -> None:
        # Built aside and renamed, so that an interrupted first start leaves no half of one.
        draft = self.home / "run" / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        self.hand_over(draft)
        password_file = self.socket_dir / "password"
        with password_file.open("x") as file:
            file.write(self._password)
        self.hand_over(password_file)
        initdb = [
            "initdb",
            f"--username={ROLE}",
            f"--pwfile={password_file}",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            # Knows every alphabet's letter case, and sorts the same on every system.
            "--locale-provider=builtin",
            "--builtin-locale=C.UTF-8",
            "--data-checksums",
        ]
        try:
            self._run_step(prefix, draft, initdb)
        finally:
            password_file.unlink()
        create = ["postgres", "--single", "-c", "exit_on_error=on", "postgres"]
        self._run_step(prefix, draft, create, f"CREATE DATABASE {DATABASE}\n")
        with (draft / "postgresql.conf").open("a") as settings:
            settings.write(TUNING)
        draft.rename(self.working_dir)

    def _run_step(self, prefix: Path, data: Path, command: list[str], stdin: str = "") -> None:
        with self.log.open("ab") as log:
            step = subprocess.run(
                command,
                input=stdin.encode(),
                cwd=data,
                env=self.environment(prefix),
                user=self.account.uid if self.account else None,
                group=self.account.gid if self.account else None,
                extra_groups=[] if self.account else None,
                stdout=log,
                stderr=log,
            )
        if step.returncode:
            raise self.failure("could not create its data folder")

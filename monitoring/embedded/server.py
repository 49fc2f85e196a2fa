"""The life of one embedded server, shared by every command that uses the same home.

Three locks in the home's run/ folder decide everything. `users` is shared by the commands that
need the server, `alive` is held by the server's own processes, and `control` lets one command
at a time start or stop it.
"""

import fcntl
import hashlib
import os
import shutil
import signal
import stat
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from monitoring.embedded.programs import installed_prefix
from monitoring.errors import ServiceError
from monitoring.locks import is_held, locked, try_lock, wait_until
from monitoring.tether import start_tethered

# Replaying the log after a crash, or writing the last checkpoint, can take this long.
START_TIMEOUT_S = 300
STOP_TIMEOUT_S = 60
LOG_LINES_IN_ERROR = 8
LOG_ROTATE_BYTES = 10_000_000


class Account(NamedTuple):
    uid: int
    gid: int


class EmbeddedServer(ABC):
    name: str
    url_variable: str
    stop_signal: signal.Signals

    def __init__(self, home: Path) -> None:
        self.home = home
        self.log = home / "logs" / f"{self.name}.log"
        self._tether: subprocess.Popen[bytes] | None = None

    @property
    @abstractmethod
    def url(self) -> str:
        """Where clients connect. Known before the server starts."""

    @abstractmethod
    def prepare(self, prefix: Path) -> list[str]:
        """Get ready to start, knowing that no such server runs, and return the command."""

    @abstractmethod
    def answers(self) -> bool: ...

    @property
    def account(self) -> Account | None:
        """Whom the server runs as, if not the user."""
        return None

    @property
    def working_dir(self) -> Path:
        return self.home / "run"

    def environment(self, prefix: Path) -> dict[str, str]:
        # The user's PG*, locale and PROJ variables describe other installations.
        return {"PATH": f"{prefix / 'bin'}:{os.defpath}", "LC_ALL": "C"}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Start or join the server; the last user to leave stops it."""
        with locked(self._run_file("control")):
            users = locked(self._run_file("users"), fcntl.LOCK_SH)
        try:
            self.ensure_running()
            yield
        finally:
            with locked(self._run_file("control")), users:
                if try_lock(users):
                    self._stop()

    def is_running(self) -> bool:
        return is_held(self._run_file("alive"))

    def ensure_running(self) -> None:
        with locked(self._run_file("control")):
            # It may be starting, or dying: wait to see which.
            if self.is_running() and self._comes_up():
                return
            self._start()
            if not self._comes_up():
                raise self.failure("did not start")

    def failure(self, what: str) -> ServiceError:
        lines = self.log.read_text(errors="replace").splitlines()[-LOG_LINES_IN_ERROR:]
        return ServiceError("\n  ".join([f"The embedded {self.name} {what}. {self.log}:", *lines]))

    @cached_property
    def socket_dir(self) -> Path:
        """A private folder with a short path: a socket's is limited to about 100 bytes."""
        # The home's path is in the name, so that a copy of a home never joins the original.
        stem = f"parcelwatch-{hashlib.sha256(bytes(self.home)).hexdigest()[:8]}-"
        with locked(self._run_file("socket")) as record:
            record.seek(0)
            folder = Path(record.read())
            if not (folder.name.startswith(stem) and self._is_private(folder)):
                folder = Path(tempfile.mkdtemp(prefix=stem, dir="/tmp"))
                self.hand_over(folder)
                record.truncate(0)
                record.write(str(folder))
        return folder

    def hand_over(self, path: Path) -> None:
        if self.account:
            os.chown(path, *self.account, follow_symlinks=False)

    def _is_private(self, folder: Path) -> bool:
        try:
            found = folder.lstat()
        except FileNotFoundError:
            return False
        owner = self.account.uid if self.account else os.geteuid()
        return found.st_uid == owner and found.st_mode & ~stat.S_ISGID == stat.S_IFDIR | 0o700

    def _run_file(self, kind: str) -> Path:
        return self.home / "run" / f"{self.name}.{kind}"

    def _comes_up(self) -> bool:
        if not wait_until(lambda: not self.is_running() or self.answers(), START_TIMEOUT_S):
            raise self.failure("does not answer")
        return self.is_running()

    def _start(self) -> None:
        prefix = installed_prefix()
        if self.log.exists() and self.log.stat().st_size > LOG_ROTATE_BYTES:
            self.log.replace(self.log.with_suffix(".log.1"))
        for leftover in self.socket_dir.iterdir():
            leftover.unlink()
        command = self.prepare(prefix)
        with locked(self._run_file("alive")) as alive, self.log.open("ab") as log:
            alive.truncate(0)
            self._tether = start_tethered(
                command,
                lifeline=self._run_file("users"),
                shared=True,
                stop_signal=self.stop_signal,
                grace_s=STOP_TIMEOUT_S,
                alive_fd=alive.fileno(),
                user=self.account.uid if self.account else None,
                group=self.account.gid if self.account else None,
                cwd=self.working_dir,
                env=self.environment(prefix),
                stdout=log,
                stderr=log,
            )

    def _stop(self) -> None:
        if self.is_running():
            # With no id written yet the server is only just starting, and its tether stops it.
            with suppress(ProcessLookupError, ValueError):
                os.kill(int(self._run_file("alive").read_text()), self.stop_signal)
            wait_until(lambda: not self.is_running(), STOP_TIMEOUT_S)
        if self._tether:
            self._tether.terminate()
            self._tether.wait()
        shutil.rmtree(self.socket_dir, ignore_errors=True)
        del self.socket_dir

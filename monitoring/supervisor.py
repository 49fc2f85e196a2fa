"""Keeps the service's processes running, and stops them all together."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from monitoring.errors import ServiceError
from monitoring.home import serve_lock
from monitoring.service import Service
from monitoring.tether import start_tethered

# A job that is cut short is pending still, and is taken up again at the next start.
STOP_GRACE_S = 5
MAX_RESTARTS = 3
RESTART_WINDOW_S = 300


@dataclass
class Child:
    """A Python module to keep running. `arguments` start with the module's name."""

    name: str
    arguments: list[str]
    environment: dict[str, str] = field(default_factory=dict)


class Supervisor:
    """The caller holds the home's serve lock; the children end when it is let go."""

    def __init__(self, service: Service, children: list[Child]) -> None:
        self._service = service
        self._children = children
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._restarts: dict[str, list[float]] = {}

    def __enter__(self) -> Self:
        for child in self._children:
            self._start(child)
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes.values():
            process.terminate()
        for process in self._processes.values():
            process.wait()

    def restart_the_dead(self) -> None:
        """Raises ServiceError when something keeps dying."""
        for server in self._service.embedded:
            if not server.is_running():
                self._note_restart(f"embedded {server.name}", f"see {server.log}")
                server.ensure_running()
        for child in self._children:
            process = self._processes[child.name]
            if (status := process.poll()) is not None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)  # its own children, if any are left
                self._note_restart(child.name, f"exit status {status}")
                self._start(child)

    def _note_restart(self, name: str, detail: str) -> None:
        now = time.monotonic()
        recent = [at for at in self._restarts.get(name, []) if now - at < RESTART_WINDOW_S]
        if len(recent) >= MAX_RESTARTS:
            raise ServiceError(f"The {name} keeps stopping ({detail}), so Parcelwatch gives up.")
        self._restarts[name] = [*recent, now]
        print(f"The {name} stopped ({detail}). Starting it again.", file=sys.stderr)

    def _start(self, child: Child) -> None:
        self._processes[child.name] = start_tethered(
            [sys.executable, "-m", *child.arguments],
            lifeline=serve_lock(self._service.home),
            shared=False,
            stop_signal=signal.SIGTERM,
            grace_s=STOP_GRACE_S,
            # Not the user's directory, where a folder called core/ would be imported.
            cwd=self._service.home / "run",
            env=os.environ | child.environment,
            stdout=subprocess.DEVNULL,  # only banners; their logs go to standard error
        )

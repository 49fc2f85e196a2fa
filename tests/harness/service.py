"""Runs the real `parcelwatch` command in a home of its own."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import psutil

from monitoring.locks import wait_until
from tests.harness.database import is_service_setting

TIMEOUT_S = 180  # only a guard against a hang, so far longer than a slow machine needs


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def all_ended(processes):
    """Wait for psutil processes to end. A zombie has: it only awaits its parent."""

    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    return wait_until(lambda: not any(map(is_alive, processes)), TIMEOUT_S)


@dataclass
class Installation:
    home: Path
    command: tuple = (sys.executable, "-m", "monitoring")
    port: int = field(default_factory=free_port)
    settings: dict = field(default_factory=dict)

    @property
    def url(self):
        """With no slash at the end."""
        return f"http://127.0.0.1:{self.port}"

    @property
    def environment(self):
        kept = {name: value for name, value in os.environ.items() if not is_service_setting(name)}
        return kept | {"PARCELWATCH_HOME": str(self.home)} | self.settings

    @property
    def output(self):
        """All that the last `serving` has printed."""
        return self._log.read_text()

    @property
    def _log(self):
        return self.home.with_name(f"{self.home.name}.log")

    def cli(self, *args, input="", env=None, timeout_s=TIMEOUT_S):
        return subprocess.run(
            [*self.command, *map(str, args)],
            env=self.environment | (env or {}),
            input=input,
            capture_output=True,
            text=True,
            timeout=timeout_s,
        )

    def shell(self, code):
        """Run Python with the models imported, and return what it prints."""
        done = self.cli("manage", "shell", "--verbosity=0", "-c", code)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def is_healthy(self):
        try:
            return httpx.get(f"{self.url}/healthz?only=web", trust_env=False).status_code == 200
        except httpx.TransportError:
            return False

    @contextmanager
    def serving(self, command="serve"):
        """Run `serve` or `demo`, from when it has printed its address. Yields the process."""
        with self._log.open("w") as log:
            process = subprocess.Popen(
                [*self.command, command, "--port", str(self.port)],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            wait_until(lambda: self.url in self.output or process.poll() is not None, TIMEOUT_S)
            assert self.url in self.output, self.output
            assert process.poll() is None, self.output
            yield process
        finally:
            process.terminate()
            try:
                process.wait(TIMEOUT_S)
            finally:
                process.kill()


def kill(serving, word):
    """kill -9 the descendants of `serve` whose command holds the word, but not their tethers."""
    found = []
    for process in psutil.Process(serving.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            command = " ".join(process.cmdline())
            if word in command and "tether" not in command:
                found.append(process)
    assert found, word
    for process in found:
        with suppress(psutil.NoSuchProcess):
            process.kill()

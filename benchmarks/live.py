"""The real service in a throwaway home, with Django connected to it in this process too."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from monitoring.service import connected
from tests.harness.database import is_service_setting
from tests.harness.receiver import LOOPBACK
from tests.harness.service import Installation


@contextmanager
def live_service() -> Iterator[Installation]:
    """Import models only inside. Webhooks may go to this machine."""
    for variable in list(filter(is_service_setting, os.environ)):
        del os.environ[variable]
    with tempfile.TemporaryDirectory(prefix="parcelwatch-benchmark-") as folder:
        settings = {"PARCELWATCH_ALLOWED_NETWORKS": LOOPBACK[0]}
        service = Installation(Path(folder).resolve() / "home", settings=settings)
        os.environ.update(service.environment)
        with service.serving(), connected():
            yield service


def run(service: Installation, *arguments: object) -> str:
    done = service.cli(*arguments, timeout_s=3600)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout.strip()


def wait_for(condition: Callable[[], object], every_s: float = 0.05) -> None:
    while not condition():
        time.sleep(every_s)


def spread(seconds: Sequence[float]) -> str:
    median, high, worst = 1000 * np.percentile(seconds, [50, 95, 100])
    return f"median {median:.0f} ms, 95th percentile {high:.0f} ms, worst {worst:.0f} ms"

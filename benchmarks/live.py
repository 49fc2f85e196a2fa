"""The real service in a throwaway home, with Django connected to it in this process too."""

import math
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
def installation(home: Path | None = None) -> Iterator[Installation]:
    """With nothing running yet. A `home` that is given is kept. Webhooks may go to this machine."""
    for variable in list(filter(is_service_setting, os.environ)):
        del os.environ[variable]
    with tempfile.TemporaryDirectory(prefix="parcelwatch-benchmark-") as folder:
        settings = {"PARCELWATCH_ALLOWED_NETWORKS": LOOPBACK[0]}
        service = Installation((home or Path(folder) / "home").resolve(), settings=settings)
        os.environ.update(service.environment)
        yield service


@contextmanager
def live_service(home: Path | None = None) -> Iterator[Installation]:
    """Import models only inside."""
    with installation(home) as service, service.serving(), connected():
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


def tile_at(zoom: int, longitude: float, latitude: float) -> str:
    x = int((longitude + 180) / 360 * 2**zoom)
    y = int((1 - math.asinh(math.tan(math.radians(latitude))) / math.pi) / 2 * 2**zoom)
    return f"{zoom}/{x}/{y}"

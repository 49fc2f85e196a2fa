"""Fills the service, and times each stage from the files to the risks."""

import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from django.db import connection
from django.db.models import Count

from benchmarks.country import weather
from benchmarks.live import run, wait_for
from benchmarks.synthetic_register import realistic_outlines, synthetic_claims, write_files
from core.models import Job, Pending
from parcelwatch.claims.assess import assess
from parcelwatch.claims.settings import Settings
from sensors.models import Device, Level, Risk
from tests.harness.service import Installation

ORGANISATION, SEASON = "a", 2024


Seconds = dict[str, float]  # by stage


@contextmanager
def measured(stage: str, seconds: Seconds) -> Iterator[None]:
    """Prints the time, and the most memory that any one of the service's processes held."""
    peaks, done, start = [0], threading.Event(), time.perf_counter()

    def watch() -> None:
        while not done.wait(0.25):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    peaks.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    yield
    done.set()
    seconds[stage] = time.perf_counter() - start
    print(f"{stage}: {seconds[stage]:.0f} s, peak {max(peaks) / 1e9:.2f} GB", flush=True)


def wait_for_jobs() -> None:
    wait_for(lambda: not Job.objects.unfinished().exists(), 0.2)
    if failed := Job.objects.exclude(error="").first():
        raise SystemExit(failed.error)


def wait_for_follow_ups() -> None:
    wait_for(lambda: not Pending.objects.filter(failures=0).exists(), 0.5)
    if failed := Pending.objects.exclude(failures=0).first():
        raise SystemExit(f"{failed.topic} failed for {failed.key}")


def import_register(service: Installation, count: int, seconds: Seconds) -> None:
    claims = synthetic_claims(count)
    with tempfile.TemporaryDirectory(prefix="parcelwatch-register-") as folder:
        parcels, signals = write_files(claims, Path(folder), realistic_outlines(claims))
        with measured("Importing parcels", seconds):
            run(service, "import", "parcels", parcels, "--org", ORGANISATION, "--season", SEASON)
        with measured("Importing signals", seconds):
            run(service, "import", "signals", signals, "--org", ORGANISATION)
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_total_relation_size('parcels_signal')")
        print(f"Signals: {cursor.fetchone()[0] / len(claims.series.days):.1f} bytes each")


def build(service: Installation, count: int) -> Seconds:
    seconds: Seconds = {}
    print(f"\n{count:,} synthetic parcels", flush=True)
    assess(synthetic_claims(1000), Settings())  # or else the first size would pay for compiling
    import_register(service, count, seconds)
    with measured("Scoring and publishing", seconds):
        wait_for_jobs()
    with measured("Raising alerts", seconds):
        wait_for_follow_ups()
    rate_frost(seconds)
    return seconds


def rate_frost(seconds: Seconds) -> None:
    if not Device.objects.exists():
        weather.add_stations()
    with measured("Storing readings and rating frost", seconds):
        weather.send_readings()
        wait_for_follow_ups()
    weather.hold_hourly_round()
    levels = Risk.objects.filter(until=None).values_list("level").annotate(Count("pk"))
    counts = ", ".join(f"{count:,} {Level(level).name.lower()}" for level, count in sorted(levels))
    print(f"Risks from {Device.objects.count()} stations: {counts}", flush=True)

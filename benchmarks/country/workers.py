"""Times a full run on one worker and on two, of one thread each, and compares what they store."""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.db import connection

from benchmarks.country.stages import wait_for_jobs
from benchmarks.live import wait_for
from core.actors import Actor
from core.models import Job, Pending
from parcels.models import Season
from parcels.runs import request_run
from parcels.topics import RUN_PUBLISHED
from tests.harness.service import Installation
from workers.app import app

TARGET_SPEED_UP = 1.7
CELERY = [sys.executable, "-m", "celery", "--quiet", "--app=workers.app:app"]
DIGEST = """
    SELECT count(*), md5(string_agg(
        md5((to_jsonb(assessment) - 'id' - 'run_id')::text), '' ORDER BY claim_id, claim_version
    ))
    FROM parcels_assessment AS assessment WHERE run_id = %s
"""


def time_runs(service: Installation) -> None:
    if Job.objects.unfinished().exists():
        with _workers(service, 2):  # the import's own run, which also compiles the kernels
            wait_for_jobs()
    (alone_s, stored_alone), (shared_s, stored_shared) = (_run(service, count) for count in (1, 2))
    print(f"Two are {alone_s / shared_s:.2f} times as fast, with a target of {TARGET_SPEED_UP}")
    if stored_alone != stored_shared:
        raise SystemExit("The two runs stored different assessments.")
    print("Both runs stored identical assessments")


def _run(service: Installation, workers: int) -> tuple[float, str]:
    """From the request until it is published, on workers that have done no run before."""
    season = Season.objects.get()
    with _workers(service, workers), connection.cursor() as cursor:
        start = time.perf_counter()
        run = request_run(Actor.operator(season.organisation), season)
        wait_for_jobs()
        took_s = time.perf_counter() - start
        cursor.execute(DIGEST, [run.pk])
        count, digest = cursor.fetchone()
    if not count or Season.objects.get().current_run_id != run.pk:
        raise SystemExit(f"Run {run.pk} published nothing.")
    print(f"On {workers}: {took_s:.1f} s, {count:,} assessments, digest {digest}", flush=True)
    return took_s, digest


@contextmanager
def _workers(service: Installation, count: int) -> Iterator[None]:
    """Separate commands, each with a home and a secret key of its own."""
    with ExitStack() as stack:
        processes = []
        for number in range(count):
            environment = service.environment | {
                "DATABASE_URL": os.environ["DATABASE_URL"],
                "REDIS_URL": os.environ["REDIS_URL"],
                "PARCELWATCH_HOME": stack.enter_context(tempfile.TemporaryDirectory()),
                "PARCELWATCH_SECRET_KEY": secrets.token_urlsafe(50),
                "DJANGO_SETTINGS_MODULE": "monitoring.settings",
                "CELERY_SKIP_CHECKS": "1",
                "PYTHONWARNINGS": "ignore:You're running the worker with superuser privileges",
                "NUMBA_NUM_THREADS": "1",
                "OMP_NUM_THREADS": "1",  # NumPy's and Arrow's
            }
            options = ["--queues=heavy", "--concurrency=1", f"--hostname=heavy-{number}@%h"]
            command = [*CELERY, "worker", *options, "--include=parcels.scoring.run"]
            process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
            processes.append(stack.enter_context(process))
            stack.callback(process.terminate)

        def all_answer() -> bool:
            if any(process.poll() is not None for process in processes):
                raise SystemExit("A worker did not start.")
            return len(app.control.ping(limit=count)) == count

        wait_for(all_answer)
        yield
        # Pruning the run before must not fall into the time of the next.
        wait_for(lambda: not Pending.objects.filter(topic=RUN_PUBLISHED, failures=0).exists())

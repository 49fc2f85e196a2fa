"""Pending work lives in the database; the broker only says "look now".

A lost message or a killed worker therefore delays a job and never loses it: the periodic
sweep finds whatever is unfinished.
"""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from celery import current_app
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone

from core.locks import Space
from core.models import Job
from core.task_names import WORK_THROUGH_JOBS

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3

Handler = Callable[[int], None]


def enqueue(job: Job) -> None:
    """Save a new job, and wake a worker once the surrounding transaction commits."""
    job.save()
    transaction.on_commit(lambda: nudge(job.organisation_id), robust=True)


def nudge(organisation_id: int) -> None:
    current_app.send_task(WORK_THROUGH_JOBS, args=[organisation_id], retry=False)


def report_progress(job: Job, stage: str, progress: float | None = None) -> None:
    Job.objects.unfinished().filter(pk=job.pk).update(stage=stage, progress=progress)


def note_headway(job: Job) -> None:
    """For a job that resumes: interruptions count against it only while it gets no further."""
    Job.objects.filter(pk=job.pk).update(attempts=1)


def finish(job: Job, error: str = "") -> None:
    """Handlers call this in the transaction that stores their result."""
    job.state = Job.State.FAILED if error else Job.State.DONE
    job.error, job.stage, job.progress, job.finished_at = error, "", None, timezone.now()
    job.save(update_fields=["state", "error", "stage", "progress", "finished_at"])


def forget_interruptions() -> None:
    """For a fresh start of the service: being stopped by the operator is no fault of a job."""
    Job.objects.unfinished().update(attempts=0)


def abandoned_organisations() -> list[int]:
    """Those with unfinished jobs that no worker is on."""
    waiting = Job.objects.unfinished().values_list("organisation", flat=True).distinct()
    abandoned = []
    for organisation_id in waiting:
        with _sole_worker(organisation_id) as free:
            if free:
                abandoned.append(organisation_id)
    return abandoned


def work_through(organisation_id: int, handlers: Mapping[str, Handler]) -> None:
    """Do an organisation's jobs one at a time, oldest first: signals follow their parcels."""
    waiting = Job.objects.unfinished().filter(organisation=organisation_id).order_by("pk")
    # Looking again after the lock is released catches a job whose nudge found it taken.
    while waiting.exists():
        with _sole_worker(organisation_id) as free:
            if not free:
                return
            if job := waiting.first():
                _attempt(job, handlers[job.job_type])


def _attempt(job: Job, handler: Handler) -> None:
    if job.attempts >= MAX_ATTEMPTS:
        finish(job, f"Interrupted {MAX_ATTEMPTS} times. The machine may lack memory or disk.")
        return
    Job.objects.filter(pk=job.pk).update(
        state=Job.State.RUNNING, attempts=F("attempts") + 1, started_at=timezone.now()
    )
    try:
        handler(job.pk)
    except (OperationalError, InterfaceError):
        raise  # The database is away; the sweep brings the job back.
    except Exception:
        logger.exception("%s %s failed", job.job_type, job.pk)
        finish(job, "An internal error stopped this job. The worker's log has the details.")


@contextmanager
def _sole_worker(organisation_id: int) -> Iterator[bool]:
    """Unlike a lease, this lock needs no guess at a job's length: it ends with its process."""
    key = [int(Space.JOBS), organisation_id]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s, %s::integer)", key)
        (taken,) = cursor.fetchone()
    try:
        yield taken
    finally:
        if taken:
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(%s, %s::integer)", key)

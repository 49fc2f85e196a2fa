"""Thin tasks: they are safe to repeat, and call one function each."""

from django.utils.module_loading import import_string

from alerts.episodes import expire_overdue
from alerts.fiware_clock import note_due_brokers
from core import jobs, pending
from core.api.idempotency import forget_old_answers
from core.task_names import DRAIN_PENDING, HELP_WITH_RUN, MAIL_RESET_LINK, WORK_THROUGH_JOBS
from parcels.imagery.requests import request_due_extractions
from parcels.importing.uploads import remove_finished_uploads
from parcels.runs import request_due_runs
from sensors.clock import note_due_devices
from workers.app import app
from workers.topics import PENDING_WORK


def _handler(path: str) -> jobs.Handler:
    """Loaded on first use, so that the workers of short tasks stay small."""
    return lambda job_id: import_string(path)(job_id)


JOB_HANDLERS = {
    "parcels.import": _handler("parcels.importing.files.perform_upload"),
    "parcels.extraction": _handler("parcels.imagery.extraction.perform_extraction"),
    "parcels.run": _handler("parcels.scoring.run.perform_run"),
}


@app.task(name=WORK_THROUGH_JOBS)
def work_through_jobs(organisation_id: int) -> None:
    jobs.work_through(organisation_id, JOB_HANDLERS)


@app.task(name=HELP_WITH_RUN)
def help_with_run(run_id: int, step: int) -> None:
    import_string("parcels.scoring.steps.help_with_run")(run_id, step)


@app.task(name=DRAIN_PENDING)
def drain_pending(topic: str) -> None:
    work = PENDING_WORK[topic]
    pending.drain(topic, import_string(work.handler), work.batch_rows, solo=work.solo)


@app.task(name=MAIL_RESET_LINK)
def mail_reset_link(email: str, language: str) -> None:
    import_string("core.password_reset.mail_reset_link")(email, language)


@app.task(name="workers.sweep")
def sweep() -> None:
    for organisation_id in jobs.abandoned_organisations():
        jobs.nudge(organisation_id)
    note_due_devices()
    note_due_brokers()
    for topic in pending.due_topics():
        pending.nudge(topic)
    expire_overdue()
    forget_old_answers()
    request_due_extractions()
    request_due_runs()
    remove_finished_uploads()  # those of imports that crashed

"""Thin tasks: they take ids, are safe to repeat, and call one function each."""

from core import jobs
from core.task_names import WORK_THROUGH_JOBS
from parcels.importing.files import perform_upload
from parcels.importing.uploads import remove_finished_uploads
from parcels.scoring import perform_run
from workers.app import app

JOB_HANDLERS = {"parcels.import": perform_upload, "parcels.run": perform_run}


@app.task(name=WORK_THROUGH_JOBS)
def work_through_jobs(organisation_id: int) -> None:
    jobs.work_through(organisation_id, JOB_HANDLERS)


@app.task(name="workers.sweep")
def sweep() -> None:
    for organisation_id in jobs.abandoned_organisations():
        jobs.nudge(organisation_id)
    remove_finished_uploads()  # those of imports that crashed

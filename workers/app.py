"""The Celery app and its schedule."""

from celery import Celery

from core.task_names import WORK_THROUGH_JOBS

SWEEP_EVERY_S = 10

app = Celery("parcelwatch", include=["workers.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_default_queue="default",
    # Imports and scoring have their own queue, so that short tasks never wait behind them.
    task_routes={WORK_THROUGH_JOBS: {"queue": "heavy"}},
    # The jobs table is the record of all work, so messages need no results and no late acks.
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    beat_schedule={
        "sweep": {
            "task": "workers.sweep",
            "schedule": SWEEP_EVERY_S,
            "options": {"expires": SWEEP_EVERY_S},
        }
    },
)
app.set_default()

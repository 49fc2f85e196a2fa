"""The Celery app and its schedule."""

from collections.abc import Sequence

from celery import Celery, signals

from core.task_names import DRAIN_PENDING, HELP_WITH_RUN, WORK_THROUGH_JOBS
from workers import heartbeats
from workers.topics import DEFAULT, HEAVY, PENDING_WORK, URGENT

SWEEP_EVERY_S = 10
# Imports and scoring have their own queue, so that short tasks never wait behind them.
QUEUES = {WORK_THROUGH_JOBS: HEAVY, HELP_WITH_RUN: HEAVY, "workers.sweep": URGENT}


def _route(name: str, args: Sequence[str], *_: object, **__: object) -> dict[str, str]:
    return {
        "queue": PENDING_WORK[args[0]].queue if name == DRAIN_PENDING else QUEUES.get(name, DEFAULT)
    }


app = Celery("parcelwatch", include=["workers.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_default_queue=DEFAULT,
    task_routes=[_route],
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
app.steps["consumer"].add(heartbeats.QueueHeartbeat)


@signals.beat_init.connect
def _start_heartbeat(**_: object) -> None:
    heartbeats.beat_in_background(heartbeats.SCHEDULE)


@signals.setup_logging.connect
def _keep_djangos_logging(**_: object) -> None:
    """Celery leaves the loggers alone when this signal has a receiver."""

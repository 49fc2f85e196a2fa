"""Signs of life, kept in Redis and timed by its clock, so that machines need not agree."""

import logging
import math
import threading
import time
from collections.abc import Iterable
from typing import Any

import redis
from celery import bootsteps
from django.conf import settings

from core.broker import redis_client
from workers.topics import DEFAULT, HEAVY, URGENT

logger = logging.getLogger(__name__)

SCHEDULE, COURIER = "schedule", "courier"
PARTS = (*(f"{queue} queue" for queue in (URGENT, DEFAULT, HEAVY)), SCHEDULE, COURIER)
KEY = "heartbeats"
BEAT_EVERY_S = 3
DEAD_AFTER_S = 15
TIMEOUT_S = 1


def broker() -> Any:
    return redis_client(settings.CELERY_BROKER_URL, TIMEOUT_S)


def beat(parts: Iterable[str]) -> None:
    try:
        now_s, _ = broker().time()
        broker().hset(KEY, mapping=dict.fromkeys(parts, now_s))
    except redis.RedisError as error:
        logger.warning("No heartbeat was left: %s", error)


def ages_s() -> dict[str, float]:
    """Infinite for a part that was never heard. Raises `redis.RedisError`."""
    heard, (now_s, _) = broker().pipeline().hmget(KEY, PARTS).time().execute()
    return {
        part: now_s - int(at_s) if at_s else math.inf
        for part, at_s in zip(PARTS, heard, strict=True)
    }


def dead_parts() -> list[str]:
    return [part for part, age_s in ages_s().items() if age_s > DEAD_AFTER_S]


def beat_in_background(part: str) -> None:
    def repeat() -> None:
        while True:
            beat([part])
            time.sleep(BEAT_EVERY_S)

    threading.Thread(target=repeat, daemon=True).start()


class QueueHeartbeat(bootsteps.StartStopStep):
    """Runs in the loop that takes a worker's messages, which a long job does not hold up."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    repeating = None

    def start(self, consumer: Any) -> None:
        parts = [f"{queue} queue" for queue in consumer.app.amqp.queues.consume_from]
        beat(parts)
        self.repeating = consumer.timer.call_repeatedly(BEAT_EVERY_S, beat, (parts,))

    def stop(self, consumer: Any) -> None:
        if self.repeating:
            self.repeating.cancel()

"""Counts that all web processes share. Without Redis, everything is let through."""

import logging
import math
import time
from functools import cache

import redis
from django.conf import settings
from django.utils.crypto import salted_hmac

from core.broker import redis_client

logger = logging.getLogger(__name__)

TIMEOUT_S = 0.25
PAUSE_AFTER_FAULT_S = 5
COUNT = """
    redis.call('SET', KEYS[1], 0, 'EX', ARGV[1], 'NX')
    return {redis.call('INCRBY', KEYS[1], ARGV[2]), redis.call('PTTL', KEYS[1])}
"""


class _Counters:
    def __init__(self, url: str) -> None:
        self.count = redis_client(url, TIMEOUT_S).register_script(COUNT)
        self.paused_until = 0.0

    def add(self, name: str, window_s: int, amount: int = 1) -> tuple[int, int]:
        """The count so far, and the milliseconds until it starts again."""
        if time.monotonic() < self.paused_until:
            return 0, 0
        try:
            count, left_ms = self.count([name], [window_s, amount])
        except redis.RedisError as error:
            logger.warning("Rate limits are off for %s s: %s", PAUSE_AFTER_FAULT_S, error)
            self.paused_until = time.monotonic() + PAUSE_AFTER_FAULT_S
            return 0, 0
        return count, left_ms


_counters = cache(_Counters)


def seconds_to_wait(subject: str, limit: int, window_s: int = 60) -> int:
    """Count one attempt by the subject. The answer is 0 while it is within its limit."""
    count, left_ms = _counters(settings.CELERY_BROKER_URL).add(_name(subject), window_s)
    return max(1, math.ceil(left_ms / 1000)) if count > limit else 0


def forgive(subject: str, window_s: int) -> None:
    """Take back one counted attempt."""
    _counters(settings.CELERY_BROKER_URL).add(_name(subject), window_s, -1)


def _name(subject: str) -> str:
    return f"rate:{salted_hmac(__name__, subject, algorithm='sha256').hexdigest()}"

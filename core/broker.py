"""A client of the broker's Redis that fails quickly, for uses other than Celery's."""

from functools import cache

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry


@cache
def redis_client(url: str, timeout_s: float) -> redis.Redis:
    # Celery has its own spelling for a socket.
    return redis.Redis.from_url(
        url.replace("redis+socket://", "unix://").replace("virtual_host=", "db="),
        socket_timeout=timeout_s,
        socket_connect_timeout=timeout_s,
        retry=Retry(NoBackoff(), 0),
    )

"""Reused connections that go only where the guard permits, and end at a deadline."""

import ssl
import time
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any

import httpcore
import httpx

from alerts.channels import guard

# Together they bound the idle sockets.
KEPT_ORIGINS, KEPT_PER_ORIGIN = 32, 16
# Under the five seconds after which common servers hang up.
KEPT_FOR_S = 4

deadline: ContextVar[float] = ContextVar("deadline")  # on the monotonic clock


@lru_cache(KEPT_ORIGINS)
def pool(origin: tuple[str, bytes], guarded: bool) -> httpcore.ConnectionPool:
    """One for each origin, as a pool looks through all its connections on every request."""
    return httpcore.ConnectionPool(
        ssl_context=tls_context(),
        max_connections=None,
        max_keepalive_connections=KEPT_PER_ORIGIN,
        keepalive_expiry=KEPT_FOR_S,
        network_backend=_Backend(guarded),
    )


@cache
def tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _left_s() -> float:
    if (left_s := deadline.get() - time.monotonic()) <= 0:
        raise TimeoutError
    return left_s


class _Backend(httpcore.SyncBackend):
    def __init__(self, guarded: bool) -> None:
        self._guarded = guarded

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        *others, last = guard.resolve(host, _left_s(), guarded=self._guarded)
        for address in others:
            # A silent address must leave time for the rest.
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return _Stream(super().connect_tcp(address, port, _left_s() / 4))
        return _Stream(super().connect_tcp(last, port, _left_s()))


class _Stream(httpcore.NetworkStream):
    """httpcore's own timeouts start again with each byte that arrives."""

    def __init__(self, stream: httpcore.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _left_s())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _left_s())

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore.NetworkStream:
        return _Stream(self._stream.start_tls(ssl_context, server_hostname, _left_s()))

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)

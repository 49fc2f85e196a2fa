"""Clients that ask without pause. They share the cores with the service, so they do little."""

import gzip
import json
import re
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any, NamedTuple

import numpy as np

CLIENTS, WARM_UP, REQUESTS = 8, 16, 400
PATIENCE_S = 10  # a slow kind of request is asked no further after this
TIMEOUT_S = 300


class Question(NamedTuple):
    name: str
    target_ms: int
    draw_path: Callable[[], str]


@dataclass(frozen=True)
class Api:
    port: int
    key: str

    def connect(self) -> closing[HTTPConnection]:
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S))

    def send(self, link: HTTPConnection, method: str, path: str, body: str | None = None) -> bytes:
        """The answer as it travels, compressed or not. Any failure ends the benchmark."""
        headers = {"Authorization": f"Bearer {self.key}", "Accept-Encoding": "gzip"}
        if body:
            headers["Content-Type"] = "application/json"
        link.request(method, path, body, headers)
        answer = link.getresponse()
        content = answer.read()
        if answer.status not in (200, 204):
            raise SystemExit(f"{method} {path}: {answer.status} {_unpacked(content)[:500]!r}")
        return content

    def json(self, path: str, method: str = "GET", **fields: object) -> Any:
        with self.connect() as link:
            content = self.send(link, method, path, json.dumps(fields) if fields else None)
        return json.loads(_unpacked(content))


def _unpacked(content: bytes) -> bytes:
    return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content


def time_requests(api: Api, questions: Iterable[Question], pattern: str) -> None:
    print(
        f"\n{CLIENTS} clients make {REQUESTS} requests of each kind, or as many as they can in "
        f"{PATIENCE_S} s,\nafter {WARM_UP} to warm up, of which the slowest is shown. Times in ms."
    )
    row = "{:<38}{:>9}{:>9}{:>9}{:>8}{:>7}{:>8}  {}".format
    print(row("", "requests", "mean kB", "warm-up", "median", "95%", "target", ""))
    for name, target_ms, draw_path in questions:
        if not re.search(pattern, name, re.IGNORECASE):
            continue
        warm_up_ms, _ = _ask_together(api, [draw_path() for _ in range(WARM_UP)])
        took_ms, sizes = _ask_together(api, [draw_path() for _ in range(REQUESTS)])
        median_ms, high_ms = np.percentile(took_ms, [50, 95])
        times = (f"{ms:.0f}" for ms in (warm_up_ms.max(), median_ms, high_ms, target_ms))
        outcome = "met" if high_ms <= target_ms else "MISSED"
        print(row(name, len(sizes), f"{sizes.mean() / 1000:.1f}", *times, outcome), flush=True)


def _ask_together(api: Api, paths: list[str]) -> np.ndarray:
    """A row of milliseconds and a row of bytes."""
    deadline = time.perf_counter() + PATIENCE_S

    def ask(waiting: Iterator[str]) -> list[tuple[float, int]]:
        answers = []
        with api.connect() as link:
            while (start := time.perf_counter()) < deadline and (path := next(waiting, None)):
                size = len(api.send(link, "GET", path))
                answers.append((1000 * (time.perf_counter() - start), size))
        return answers

    with ThreadPoolExecutor(CLIENTS) as clients:
        by_client = clients.map(ask, [iter(paths)] * CLIENTS)
        return np.transpose([answer for answers in by_client for answer in answers])

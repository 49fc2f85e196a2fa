"""Keeps each web process's arrays in step with the database, by the changes that triggers note."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache

import numpy as np
from django.db.models.functions import Now
from numpy.typing import NDArray

from parcels.overview_table import fetch_binary
from sensors.index.land import Land
from sensors.index.levels import Levels, Span
from sensors.models import RiskChange

ORGANISATIONS_IN_MEMORY, SPANS_IN_MEMORY = 32, 8
CHANGES_KEPT_FOR = timedelta(days=2)
# Changes commit out of order, but none can still come from before the oldest open transaction.
RECENT = """
    SELECT oldest,
           (SELECT id FROM parcels_season WHERE organisation_id = own ORDER BY year DESC LIMIT 1),
           ARRAY(SELECT id FROM sensors_riskchange
                 WHERE organisation_id = own AND transaction_id >= coalesce(%s::int8, oldest))
    FROM (SELECT pg_snapshot_xmin(pg_current_snapshot())::text::int8, %s::int8) AS now (oldest, own)
"""
CHANGES = "SELECT in_register, parcel_ids FROM sensors_riskchange WHERE id = ANY(%s::int8[])"


class Index:
    land: Land
    latest_season_id: int | None

    def __init__(self, organisation_id: int) -> None:
        self.organisation_id, self.lock = organisation_id, threading.Lock()
        self._spans: dict[Span | None, Levels] = {}
        self._horizon: int | None = None
        self._seen: set[int] = set()
        self._checked_at = 0.0

    def levels(self, span: Span | None) -> Levels:
        known = self._spans.pop(span, None)
        self._spans[span] = known or Levels(self.organisation_id, span, self.land.size)
        if len(self._spans) > SPANS_IN_MEMORY:
            del self._spans[next(day for day in self._spans if day)]
        return self._spans[span]

    def catch_up(self) -> None:
        now = time.time()
        is_lost = now - self._checked_at > CHANGES_KEPT_FOR.total_seconds() / 2
        asked = [None if is_lost else self._horizon, self.organisation_id]
        [[horizon, self.latest_season_id, recent]] = fetch_binary(RECENT, asked)
        if is_lost:
            self._start_again()
        elif unseen := set(recent) - self._seen:
            self._apply(fetch_binary(CHANGES, [list(unseen)]))
        self._horizon, self._seen, self._checked_at = horizon, set(recent), now

    def _start_again(self) -> None:
        self._spans.clear()
        self.land = Land.read(self.organisation_id)

    def _apply(self, changes: list[tuple[bool, list[int] | None]]) -> None:
        if (True, None) in changes:
            self._start_again()
            return
        if len(redrawn := _united([ids for in_register, ids in changes if in_register])):
            self.land, sources = self.land.updated(redrawn)
            if sources is not None:
                for levels in self._spans.values():
                    levels.rearrange(sources)
        rows = self.land.rows_of(_united([ids for in_register, ids in changes if not in_register]))
        for levels in self._spans.values():
            levels.forget(slice(None) if (False, None) in changes else rows[rows >= 0])


@contextmanager
def current_index(organisation_id: int) -> Iterator[Index]:
    """It holds the whole organisation, so it is for staff alone. One thread uses it at a time."""
    index = _kept(organisation_id)
    with index.lock:
        index.catch_up()
        yield index


def forget_old_changes() -> None:
    RiskChange.objects.filter(noted_at__lt=Now() - CHANGES_KEPT_FOR).delete()


@lru_cache(ORGANISATIONS_IN_MEMORY)
def _kept(organisation_id: int) -> Index:
    return Index(organisation_id)


def _united(lists: list[list[int] | None]) -> NDArray[np.int64]:
    return np.unique(np.array([pk for ids in lists for pk in ids or ()], np.int64))

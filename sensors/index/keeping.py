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

from core.bulk import fetch_binary, packing, unpacked
from core.change_log import LAST_TRANSACTION, ChangeLog, Cursor
from sensors.index.land import Land
from sensors.index.levels import Levels, Span
from sensors.models import RiskChange

ORGANISATIONS_IN_MEMORY = 32
# Each past day takes up to 65 bytes a parcel, so a large organisation keeps fewer.
DAYS_IN_MEMORY, PARCEL_DAYS_IN_MEMORY = 7, 4_000_000
CHANGES_KEPT_FOR = timedelta(days=2)
MAX_CHANGED_PARCELS = 200_000
SEASONS = "SELECT id FROM parcels_season WHERE organisation_id = %(owner)s ORDER BY year DESC"
CHANGES = ChangeLog("sensors_riskchange", "organisation_id", "id", f"({SEASONS} LIMIT 1)")
LAYOUT = {"pk": ("int8", "pk")}
CHANGED = f"""
    SELECT {packing(LAYOUT)} FROM (
        SELECT unnest(coalesce(parcel_ids, ARRAY[0::int8])) AS pk FROM sensors_riskchange
        WHERE id = ANY(%s::int8[]) AND in_register = %s LIMIT %s
    ) AS changed
"""


class Index:
    land: Land
    latest_season_id: int | None

    def __init__(self, organisation_id: int) -> None:
        self.organisation_id, self.lock = organisation_id, threading.Lock()
        self._spans: dict[Span | None, Levels] = {}
        self._cursor = Cursor()
        self._seen: set[int] = set()
        self._checked_at = 0.0

    def levels(self, span: Span | None) -> Levels:
        known = self._spans.pop(span, None)
        self._spans[span] = known or Levels(self.organisation_id, span, self.land.size)
        room = min(DAYS_IN_MEMORY, PARCEL_DAYS_IN_MEMORY // max(self.land.size, 1)) or 1
        for day in [day for day in self._spans if day][:-room]:
            del self._spans[day]
        return self._spans[span]

    def catch_up(self) -> None:
        now = time.time()
        if now - self._checked_at > CHANGES_KEPT_FOR.total_seconds() / 2:
            self._cursor = Cursor(first_unseen=LAST_TRANSACTION)  # in no log, so it starts again
        cursor, recent, [self.latest_season_id] = CHANGES.since(self._cursor, self.organisation_id)
        if cursor.log != self._cursor.log:
            self._start_again()
        elif unseen := set(recent) - self._seen:
            self._apply(list(unseen))
        self._cursor, self._seen, self._checked_at = cursor, set(recent), now

    def _start_again(self) -> None:
        self._spans.clear()
        self.land = Land.read(self.organisation_id)

    def _apply(self, change_ids: list[int]) -> None:
        if (redrawn := _changed_parcels(change_ids, in_register=True)) is None:
            self._start_again()
            return
        if len(redrawn):
            self.land, sources = self.land.updated(redrawn)
            if sources is not None:
                for levels in self._spans.values():
                    levels.rearrange(sources)
        rated = _changed_parcels(change_ids, in_register=False)
        rows = None if rated is None else self.land.rows_of(rated)
        for levels in self._spans.values():
            levels.forget(slice(None) if rows is None else rows[rows >= 0])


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


def _changed_parcels(change_ids: list[int], *, in_register: bool) -> NDArray[np.int64] | None:
    """None if there are too many to list, as after some idle hours."""
    packed = fetch_binary(CHANGED, [change_ids, in_register, MAX_CHANGED_PARCELS])
    pks = unpacked(LAYOUT, packed)["pk"]
    return np.unique(pks) if len(pks) < MAX_CHANGED_PARCELS and pks.all() else None

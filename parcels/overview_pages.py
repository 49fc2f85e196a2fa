"""Finds a page of claims in the overview, for filters that no index of the database answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from parcels.overview import Overview
from parcels.overview_index import ClaimIndex, Filters

FIRST_LOOK_ROWS = 4096


@dataclass(frozen=True)
class OverviewWalk:
    """Gives what a `Walk` over the same claims would: by id, or worst first and then by id."""

    overview: Overview
    filters: Filters
    is_worst_first: bool
    size: int

    def keys_after(self, last: Sequence[Any] | None) -> list[tuple[Any, ...]]:
        pick = self._worst if self.is_worst_first else self._first
        return [key for part in self.overview.parts for key in pick(part, last)]

    def _first(self, part: ClaimIndex, last: Sequence[Any] | None) -> list[tuple[Any, ...]]:
        chosen, after_id = part.choose(self.filters), np.uint64(last[0] if last else 0)
        rows = part.by_id[part.ids.searchsorted(after_id, "right") :][:FIRST_LOOK_ROWS]
        ids = part.table["pk"].take(rows[chosen.take(rows)])
        if len(ids) <= self.size:
            ids = part.table["pk"].take(np.flatnonzero(chosen))
        return [(pk,) for pk in _lowest(ids[ids > after_id], self.size + 1).tolist()]

    def _worst(self, part: ClaimIndex, last: Sequence[Any] | None) -> list[tuple[Any, ...]]:
        rows = np.flatnonzero(part.choose(self.filters))
        priorities, ids = part.table["priority"].take(rows), part.table["pk"].take(rows)
        if last:
            ahead = (priorities < last[0]) | ((priorities == last[0]) & (ids > last[1]))
            priorities, ids = priorities[ahead], ids[ahead]
        if not len(ids):
            return []
        edge = -_lowest(-priorities, self.size + 1).max()
        above, tied = priorities > edge, _lowest(ids[priorities == edge], self.size + 1)
        keys = zip(priorities[above].tolist(), ids[above].tolist(), strict=True)
        return [*keys, *((float(edge), pk) for pk in tied.tolist())]


def _lowest(values: np.ndarray, count: int) -> np.ndarray:
    """In no order."""
    return np.partition(values, count)[:count] if len(values) > count else values

"""Finds a page of claims in the overview, for filters that no index of the database answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np
from django.db.models import BooleanField, Field, FloatField, Func, Value

from core.api.statements import Slot, Statement, array_text, pk_in_slot
from core.places import Box
from core.vector_tiles import Integers
from parcels.models import Parcel
from parcels.overview import Overview
from parcels.overview_index import ClaimIndex, Filters
from parcels.overview_table import EDGES


@dataclass(frozen=True)
class OverviewWalk:
    """Gives what a `Walk` over the same claims would: by id, or worst first and then by id."""

    overview: Overview
    filters: Filters
    boxes: Sequence[Box]  # none means everywhere
    is_worst_first: bool
    size: int

    def keys_after(self, last: Sequence[Any] | None) -> list[tuple[Any, ...]]:
        pick = self._worst if self.is_worst_first else self._first
        return [key for part in self.overview.parts for key in pick(part, last)]

    def _first(self, part: ClaimIndex, last: Sequence[Any] | None) -> list[tuple[Any, ...]]:
        ids = part.table["pk"].take(self._rows(part))
        return [
            (pk,) for pk in _lowest(ids[ids > last[0]] if last else ids, self.size + 1).tolist()
        ]

    def _worst(self, part: ClaimIndex, last: Sequence[Any] | None) -> list[tuple[Any, ...]]:
        rows = self._rows(part)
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

    def _rows(self, part: ClaimIndex) -> Integers:
        if not self.boxes:
            return np.flatnonzero(part.choose(self.filters))
        return reduce(np.union1d, (self._rows_in(box, part) for box in self.boxes))

    def _rows_in(self, box: Box, part: ClaimIndex) -> Integers:
        """The overview holds only the bounds of outlines, so PostGIS judges those on the edge."""
        rows = part.overlapping(self.filters, box)
        west, south, east, north = (part.table[edge].take(rows) for edge in EDGES)
        is_in = (west > box[0]) & (south > box[1]) & (east < box[2]) & (north < box[3])
        if unsure := part.table["pk"].take(rows[~is_in]).tolist():
            verdicts = _touching().rows(
                ids=array_text(unsure), **dict(zip(EDGES, box, strict=True))
            )
            is_in[~is_in] = np.isin(unsure, [pk for pk, touches in verdicts if touches])
        return rows[is_in]


@cache
def _touching() -> Statement:
    """A column, not a condition, which would tempt the planner to read the whole box."""
    edges = [Slot(edge, FloatField()) for edge in EDGES]
    box = Func(*edges, Value(4326), function="ST_MakeEnvelope", output_field=Field())
    touches = Func("geometry", box, function="ST_Intersects", output_field=BooleanField())
    parcels = Parcel.objects.filter(pk_in_slot("ids"))
    return Statement(parcels.values_list("pk", touches), prepared=True)


def _lowest(values: np.ndarray, count: int) -> np.ndarray:
    """In no order."""
    return np.partition(values, count)[:count] if len(values) > count else values

"""The risks that a question chooses, among the index's arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
from django.db.models import BooleanField, ExpressionWrapper, Q
from numpy.typing import NDArray

from parcels.models import Parcel
from sensors.areas import INSIDE, OUTSIDE, UNSURE, Area, Boxes, Sides
from sensors.index.keeping import Index
from sensors.index.land import BRANCHES, Land
from sensors.index.levels import KINDS, Rows, Span
from sensors.models import Level
from sensors.models.risks import URGENCY

Mask = NDArray[np.bool_]

# Picking out rows costs about this many times as much as passing over them.
PICKING_COST = 8
ROUGH_TESTS = 1000  # of boxes in one tier
SAMPLE_STEP = 64


@dataclass(frozen=True)
class Question:
    span: Span | None = None
    kind: str = ""
    levels: Sequence[Level] = ()
    crop: str = ""
    device: int | None = None
    no_device: bool | None = None
    areas: list[Area] = field(default_factory=list)

    @property
    def admits_unrated(self) -> bool:
        return self.device is None and (not self.levels or Level.UNKNOWN in self.levels)


class Selection:
    """`rows` of the land, and masks along them: the chosen `parcels`, and `risks` of each kind.

    A `rough` one still holds parcels near the edge of an area, or of the `window`.
    """

    def __init__(
        self, index: Index, question: Question, window: Boxes | None = None, *, rough: bool = False
    ) -> None:
        self.index, self.question, self.land = index, question, index.land
        self.rows: Rows = slice(None)
        self.parcels: Mask = np.ones(self.land.size, bool)
        if areas := [*filter(None, [window]), *question.areas]:
            self.sides = _sides(self.land, areas, ROUGH_TESTS if rough else self.land.size)
            self.parcels = self.sides != OUTSIDE
            if np.count_nonzero(self.parcels) * PICKING_COST < self.land.size:
                self.rows = np.flatnonzero(self.parcels)
                self.parcels = np.ones(len(self.rows), bool)
        self.levels = index.levels(question.span)
        self.levels.refresh(self.land, self.rows, self.parcels)
        if crop := question.crop.upper():
            codes = [code for name, code in self.land.crops.items() if name.upper() == crop]
            self.parcels &= _one_of(self.land.columns["crop"][self.rows], codes)
        if question.areas and not rough:
            unsure = np.flatnonzero(self.parcels & (self.sides[self.rows] == UNSURE))
            self.parcels[unsure] = self._in_areas(self.rows_at(unsure), len(unsure))
        kinds = [kind for kind in KINDS if kind in self.levels.kinds]
        self.risks = {kind: self._chosen(kind) for kind in kinds if question.kind in ("", kind)}

    def column(self, kind: str, name: str) -> NDArray[Any]:
        return self.levels.kinds[kind][name][self.rows]

    def rows_at(self, at: NDArray[np.int64]) -> NDArray[np.int64]:
        return at if isinstance(self.rows, slice) else self.rows[at]

    def unrated(self) -> Mask:
        """The latest season's parcels that have no risk row, and so are unknown."""
        seasons = [self.index.latest_season_id] if self.question.admits_unrated else []
        unrated = self.parcels.copy()
        for kind in self.risks:
            unrated &= self.column(kind, "urgency") == 0
        if not unrated.any():
            return unrated
        return unrated & _one_of(self.land.columns["season"][self.rows], seasons)

    def page(self, after: int, size: int) -> list[list[int]]:
        """The position and urgency of the first risks beyond a position in the list."""
        page: list[list[int]] = []
        batch = 2 * size if self.question.areas else size
        while len(page) < size:
            found = self._first(after, batch)
            page += found[:2, self._in_areas(found[2], size - len(page))].T[:size].tolist()
            if found.shape[1] < batch:
                break
            after, batch = found[0, -1], batch * PICKING_COST
        return page[:size]

    def _first(self, after: int, size: int) -> NDArray[np.int64]:
        """Their positions, urgencies and rows."""
        found = [np.empty((3, 0), np.int64)]
        for kind, chosen in self.risks.items():
            positions = self.column(kind, "position")
            beyond = chosen & (positions > after) if after else chosen
            # What comes after a whole page of a sample need not be looked at.
            if len(sample := positions[::SAMPLE_STEP][beyond[::SAMPLE_STEP]]) > size:
                beyond = beyond & (positions <= np.partition(sample, size)[size])
            at = np.flatnonzero(beyond)
            if len(at) > size:
                at = at[np.argpartition(positions[at], size)[:size]]
            rows = self.rows_at(at)
            urgencies = self.levels.kinds[kind]["urgency"][rows] - 1
            found.append(np.stack([positions[at], urgencies, rows]))
        every = np.concatenate(found, axis=1)
        return every[:, np.argsort(every[0])[:size]]

    def _chosen(self, kind: str) -> Mask:
        asked, urgency = self.question, self.column(kind, "urgency")
        ranks = [URGENCY.index(level) + 1 for level in asked.levels]
        chosen = self.parcels & (_one_of(urgency, ranks) if ranks else urgency > 0)
        if asked.device is not None:
            chosen &= _one_of(self.column(kind, "device"), [asked.device] if asked.device else [])
        if asked.no_device is not None:
            chosen &= (self.column(kind, "device") == 0) == asked.no_device
        return chosen

    def _in_areas(self, rows: NDArray[np.int64], enough: int) -> Mask:
        """Right up to `enough` hits. Only a parcel whose box crosses an edge needs its outline."""
        if not (areas := self.question.areas):
            return np.ones(len(rows), bool)
        sides = self.sides[rows]
        unsure = np.flatnonzero(sides == UNSURE)
        sides[unsure] = _tested(areas, self.land.tiers[-1], rows[unsure])
        inside, unsure = sides == INSIDE, np.flatnonzero(sides == UNSURE)
        unsure = unsure[inside.cumsum()[unsure] < enough]
        if pks := self.land.columns["pk"][rows[unsure]].tolist():
            # As a column, since a condition could tempt the planner to search the whole area.
            test = ExpressionWrapper(Q(*(a.touching("geometry") for a in areas)), BooleanField())
            answers = dict(Parcel.objects.filter(pk__in=pks).values_list("pk", test))
            inside[unsure] = [answers.get(pk, False) for pk in pks]
        return inside


def _sides(land: Land, areas: Sequence[Area], max_tests: int) -> Sides:
    """Opens only the boxes that lie across an edge, and gives up on a tier with too many."""
    sides = _tested(areas, land.tiers[0], slice(None))
    for edges in land.tiers[1:]:
        sides = sides.repeat(BRANCHES)[: len(edges[0])]
        if np.count_nonzero(unsure := sides == UNSURE) <= max_tests:
            at = np.flatnonzero(unsure)
            sides[at] = _tested(areas, edges, at)
    return sides


def _tested(areas: Sequence[Area], edges: list[NDArray[np.float32]], at: Rows) -> Sides:
    boxes = np.array([edge[at] for edge in edges], float)
    return reduce(np.minimum, (area.sides(boxes) for area in areas))


def _one_of(column: NDArray[Any], values: Sequence[Any]) -> Mask:
    return reduce(np.logical_or, (column == value for value in values), np.zeros(len(column), bool))

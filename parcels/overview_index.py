"""Finds claims by place. They lie along a Z-order curve, so a tile or a cell is one slice."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from core.bulk import Columns
from core.places import Box
from core.tile_grid import PLACE_BITS, z_order
from core.vector_tiles import Integers
from parcels.overview_table import EDGES, STATUS_WORDS, VERDICT_WORDS, ClaimTable, narrowed, spans
from parcels.packing import MARKER_KINDS
from parcelwatch.claims.marker_kinds import Marker

Filters = dict[str, Any]

BLOCK_ROWS = 128
MAX_GAP_ROWS = 20_000
ID_BITS = 31
LAST_ID = 2**ID_BITS - 1
PICKS = dict(zip(EDGES, (np.minimum, np.minimum, np.maximum, np.maximum), strict=True))


@dataclass(frozen=True)
class ClaimIndex:
    table: ClaimTable
    by_id: Integers  # the rows in order of id
    ids: Integers  # in that order
    places: NDArray[np.uint64]
    # Urgency and then a lower id, in one number, so that the highest also tells its row.
    ranks: NDArray[np.uint64]
    blocks: Columns  # the box around each `BLOCK_ROWS` outlines
    crop_counts: Integers
    outdated: Integers  # rows to pass over

    @classmethod
    def of(cls, table: ClaimTable) -> Self:
        return cls.of_sorted(*sort_by_place(table))

    @classmethod
    def of_sorted(cls, table: ClaimTable, by_id: Integers) -> Self:
        ranks = np.empty(len(table), "u8")
        ranks[by_id] = LAST_ID - np.arange(len(table), dtype="u8")
        ranks |= table.urgency() << ID_BITS
        starts = np.arange(0, len(table), BLOCK_ROWS)
        return cls(
            table,
            by_id,
            table["pk"].take(by_id).astype("u8"),
            z_order(table["x"], table["y"]),
            ranks,
            {edge: pick.reduceat(table[edge], starts) for edge, pick in PICKS.items()},
            np.bincount(table["crop"]),
            np.empty(0, int),
        )

    def rows_of(self, ids: Integers) -> Integers:
        """Of those that it holds."""
        ids = ids.astype("u8")
        first, end = self.ids.searchsorted(ids), self.ids.searchsorted(ids, "right")
        return self.by_id[first[first < end]].astype(int)

    def current(self) -> ClaimTable:
        return self.table.take(np.flatnonzero(self.choose({})))

    def choose(self, filters: Filters, start: int = 0, end: int | None = None) -> NDArray[np.bool_]:
        """Which rows of a slice `ClaimFilter` would choose. `assignee` must be a number."""
        table = {name: column[start:end] for name, column in self.table.columns.items()}
        chosen = np.ones(len(table["pk"]), bool)
        outdated = self.outdated - start
        chosen[outdated[(outdated >= 0) & (outdated < len(chosen))]] = False
        for name, wanted in filters.items():
            match name:
                case "status":
                    for code, status in enumerate(STATUS_WORDS):
                        if status not in wanted:
                            chosen &= table[name] != code
                case "crop" | "verdict":
                    words: list[Any] = self.table.crops if name == "crop" else VERDICT_WORDS
                    chosen &= table[name] == words.index(wanted) if wanted in words else False
                case "marker":
                    chosen &= table["marker_bits"] & 1 << MARKER_KINDS.index(Marker(wanted)) > 0
                case _:
                    chosen &= table[name] == wanted
        return chosen

    def most_pressing(self, filters: Filters, zoom: int, cells: NDArray[np.uint64]) -> ClaimTable:
        """A claim for each occupied cell, with a `count`. `cells` are sorted `z_order` numbers."""
        finer = 2 * (PLACE_BITS - zoom)
        starts = self.places.searchsorted(cells << finer)
        ends = self.places.searchsorted(cells << finer | (1 << finer) - 1, "right")
        starts, ends = starts[starts < ends], ends[starts < ends]
        best, counts = np.zeros(len(starts), "u8"), np.zeros(len(starts), "u4")
        for run in _runs(starts, ends):
            start, end = starts[run.start], ends[run.stop - 1]
            chosen = self.choose(filters, start, end)
            # Every other slice is a gap between two cells.
            cuts = np.column_stack([starts[run], ends[run]]).ravel()[:-1] - start
            best[run] = np.maximum.reduceat(self.ranks[start:end] * chosen, cuts)[::2]
            counts[run] = np.add.reduceat(chosen, cuts, dtype="u4")[::2]
        found = self.table.take(self.by_id[LAST_ID - (best[counts > 0] & LAST_ID)].astype(int))
        found.columns["count"] = counts[counts > 0]
        return found

    def overlapping(self, filters: Filters, box: Box) -> Integers:
        """The rows whose outlines' boxes meet this one."""
        starts = np.flatnonzero(_meets(self.blocks, box)) * BLOCK_ROWS
        ends = np.minimum(starts + BLOCK_ROWS, len(self.table))
        found = [np.empty(0, int)]
        for run in _runs(starts, ends):
            start, end = starts[run.start], ends[run.stop - 1]
            edges = {edge: self.table[edge][start:end] for edge in EDGES}
            found += [start + np.flatnonzero(self.choose(filters, start, end) & _meets(edges, box))]
        return np.concatenate(found)

    def outermost(self, chosen: NDArray[np.bool_]) -> Integers:
        """A few of the chosen rows, which have the same bounds as them all."""
        starts = np.arange(0, len(self.table), BLOCK_ROWS)
        is_used = np.logical_or.reduceat(chosen, starts)
        west, south, east, north = (self.blocks[edge][is_used] for edge in EDGES)
        # A block cannot hold the westernmost row if another lies wholly to its west, and so on.
        is_outer = (west <= east.min(initial=np.inf)) | (east >= west.max(initial=-np.inf))
        is_outer |= (south <= north.min(initial=np.inf)) | (north >= south.max(initial=-np.inf))
        starts = starts[is_used][is_outer]
        rows = spans(starts, np.minimum(BLOCK_ROWS, len(self.table) - starts))
        return rows[chosen[rows]]


def sort_by_place(table: ClaimTable) -> tuple[ClaimTable, Integers]:
    """Also gives its rows in order of id."""
    table = table.take(np.argsort(z_order(table["x"], table["y"])))
    return table, narrowed(np.argsort(table["pk"]))


def _runs(starts: Integers, ends: Integers) -> list[slice]:
    """Groups sorted slices, where reading through a gap is quicker than starting afresh."""
    breaks = [0, *np.flatnonzero(starts[1:] - ends[:-1] > MAX_GAP_ROWS) + 1, len(starts)]
    return list(map(slice, breaks, breaks[1:])) if len(starts) else []


def _meets(edges: Columns, box: Box) -> NDArray[np.bool_]:
    # Both sides are rounded to 32 bits, which keeps their order.
    west, south, east, north = box
    across = (edges["west"] <= east) & (edges["east"] >= west)
    return across & (edges["south"] <= north) & (edges["north"] >= south)

"""Measures parcels that no one scene holds whole, counting each piece of ground once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import NDArray
from pyproj import Transformer

from parcelwatch.imagery.footprints import Footprints, single_pixels
from parcelwatch.imagery.grids import Floats, Grid, Rows
from parcelwatch.imagery.layers import Quantity
from parcelwatch.imagery.scanlines import TOTALS, WITH_DATA


@dataclass(frozen=True)
class Share:
    """One scene's pixels of some parcels."""

    grid: Grid
    rows: Rows  # sorted
    ranks: Rows  # of this scene for each parcel; the lowest comes first
    owners: Rows  # this and the rest are by pixel
    columns: Rows
    lines: Rows
    totals: Floats

    @classmethod
    def read(cls, quantity: Quantity, footprints: Footprints, rows: Rows, ranks: Rows) -> "Share":
        cells, pixel_rows, columns, lines = single_pixels(footprints, rows)
        totals = quantity.totals(cells, len(columns))
        owners = np.searchsorted(rows, pixel_rows)
        return cls(footprints.grid, rows, ranks, owners, columns, lines, totals)


def join(shares: Sequence[Share]) -> list[Floats]:
    """The totals of each share's parcels, over the ground that no better share has seen."""
    kept = [np.ones(len(share.owners), np.bool_) for share in shares]
    for (at, share), (_, other) in permutations(enumerate(shares), 2):
        _, own, theirs = np.intersect1d(share.rows, other.rows, return_indices=True)
        beaten = own[other.ranks[theirs] < share.ranks[own]]
        if len(beaten):
            pixels = np.flatnonzero(np.isin(share.owners, beaten))
            kept[at][pixels] &= _unseen(share, pixels, other)
    joined = [np.zeros((len(share.rows), TOTALS)) for share in shares]
    for totals, share, keep in zip(joined, shares, kept, strict=True):
        np.add.at(totals, share.owners[keep], share.totals[keep])
    return joined


def _unseen(share: Share, pixels: Rows, other: Share) -> NDArray[np.bool_]:
    """Whether each pixel's centre is beyond the other scene, or in one of its gaps."""
    grid = other.grid
    x, y = share.grid.to_map(share.columns[pixels] + 0.5, share.lines[pixels] + 0.5)
    if share.grid.crs != grid.crs:
        x, y = Transformer.from_crs(share.grid.crs, grid.crs, always_xy=True).transform(x, y)
    columns, lines = np.floor(grid.to_pixels(x, y)).astype(np.int64)
    beyond = (columns < 0) | (columns >= grid.width) | (lines < 0) | (lines >= grid.height)
    gaps = (other.lines * grid.width + other.columns)[other.totals[:, WITH_DATA] == 0]
    return np.asarray(beyond | np.isin(lines * grid.width + columns, gaps))

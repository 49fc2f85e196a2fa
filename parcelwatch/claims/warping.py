"""Dynamic time warping of many pairs at once, with the innermost loop across pairs."""

from typing import NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.grid import fill_grid
from parcelwatch.claims.intrinsics import (
    LANES,
    add_squared_difference,
    broadcast,
    load,
    minimum,
    store,
)
from parcelwatch.claims.neighbourhoods import Neighbourhoods
from parcelwatch.claims.series import NDVI_SCALE, Series
from parcelwatch.claims.settings import Settings

# Ends a shorter series. It matches itself for nothing and any NDVI at a prohibitive cost, so
# padded series are as far apart as the unpadded ones.
PADDING = 1e12


class Curves(NamedTuple):
    """Series of one length. Step i may be matched with the steps `first[i]:end[i]`."""

    values: NDArray[np.float32]  # NDVI in whole units of 1 / NDVI_SCALE; infinite if unusable
    first: NDArray[np.int64]
    end: NDArray[np.int64]

    @classmethod
    def of(cls, series: Series, settings: Settings) -> Self:
        counts = series.counts
        if settings.dtw_band_days is None:
            steps = counts.max(initial=0) + 1
            values = np.full((len(series), steps), PADDING, dtype=np.float32)
            values[np.arange(steps) < counts[:, None]] = np.rint(series.values * NDVI_SCALE)
            first, end = np.zeros(steps, dtype=np.int64), np.full(steps, steps)
        else:
            grid = fill_grid(series)
            values = grid.values
            np.rint(np.multiply(values, NDVI_SCALE, out=values), out=values)
            first = np.searchsorted(grid.days, grid.days - settings.dtw_band_days)
            end = np.searchsorted(grid.days, grid.days + settings.dtw_band_days, side="right")
        values[counts < settings.min_dates] = np.inf
        return cls(values, first, end)


def costs_to_peers(
    curves: Curves, targets: NDArray[np.int64], rows: NDArray[np.int64], found: Neighbourhoods
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The rows of each target's peers, in no order, and the raw DTW cost of each.

    A cost is not finite where either series is unusable, or past the target's last peer.
    """
    shape = len(targets), -(-found.counts.max() // LANES) * LANES
    peers = np.full(shape, -1, dtype=np.int32)
    costs = np.full(shape, np.inf, dtype=np.float32)
    _costs_to_peers(curves, targets, rows, found.offsets, found.changes, peers, costs)
    return peers, costs


def costs_around_ring(curves: Curves, ring: NDArray[np.int64], shifts: int) -> NDArray[np.float32]:
    """Entry (s, i) is the raw DTW cost between `ring[i]` and the parcel s + 1 places on."""
    costs = np.empty((shifts, len(ring)), dtype=np.float32)
    _costs_around_ring(curves, ring, costs)
    return costs


@njit(cache=True, nogil=True)
def _costs_to_peers(
    curves: Curves,
    targets: NDArray[np.int64],
    rows: NDArray[np.int64],
    offsets: NDArray[np.int64],
    changes: NDArray[np.int32],
    peers: NDArray[np.int32],
    costs: NDArray[np.float32],
) -> None:
    values, first, end = curves
    steps, blocks = len(first), peers.shape[1] // LANES
    # Each peer keeps a seat, a lane of one block, for as long as it stays a peer.
    seated = np.zeros((blocks, steps, LANES), np.float32)
    own = np.empty((steps, LANES), np.float32)
    cells = np.empty((steps + 1, LANES), np.float32)
    seat_of, sitter = np.empty(len(rows), np.int64), np.empty(blocks * LANES, np.int64)
    taken = 0
    for target in range(len(targets)):
        for joining in range(2):  # leavers first, so that the seats suffice
            for at in range(offsets[target], offsets[target + 1]):
                peer = changes[at]
                if (peer >= 0) != joining:
                    continue
                if joining:
                    seat = taken
                    taken += 1
                else:
                    taken -= 1
                    seat, peer = seat_of[~peer], sitter[taken]
                seat_of[peer], sitter[seat] = seat, peer
                block, lane, row = seat // LANES, seat % LANES, rows[peer]
                for step in range(steps):
                    seated[block, step, lane] = values[row, step]
        for step in range(steps):
            store(own, step, broadcast(values[targets[target], step]))
        for start in range(0, taken, LANES):
            _warp(own, seated[start // LANES], first, end, cells)
            for lane in range(min(LANES, taken - start)):
                peers[target, start + lane] = rows[sitter[start + lane]]
                costs[target, start + lane] = cells[steps, lane]


@njit(cache=True, nogil=True)
def _costs_around_ring(curves: Curves, ring: NDArray[np.int64], costs: NDArray[np.float32]) -> None:
    values, first, end = curves
    steps, size = len(first), len(ring)
    own, other = np.empty((steps, LANES), np.float32), np.empty((steps, LANES), np.float32)
    cells = np.empty((steps + 1, LANES), np.float32)
    # A row per step, running on round the ring so that no vector has to wrap.
    unrolled = np.empty((steps, size + len(costs) + LANES), np.float32)
    for at in range(unrolled.shape[1]):
        row = ring[at % size]
        for step in range(steps):
            unrolled[step, at] = values[row, step]
    for start in range(0, size, LANES):
        for step in range(steps):
            store(own, step, load(unrolled, step, start))
        for shift in range(len(costs)):
            for step in range(steps):
                store(other, step, load(unrolled, step, start + shift + 1))
            _warp(own, other, first, end, cells)
            for lane in range(min(LANES, size - start)):
                costs[shift, start + lane] = cells[steps, lane]


@njit(cache=True, nogil=True)
def _warp(
    x: NDArray[np.float32],
    y: NDArray[np.float32],
    first: NDArray[np.int64],
    end: NDArray[np.int64],
    cells: NDArray[np.float32],
) -> None:
    """Warp lane l of `x` onto lane l of `y`. The costs end up in the last row of `cells`."""
    steps, barred = len(first), broadcast(np.inf)
    store(cells, 0, broadcast(0.0))
    for column in range(steps):
        store(cells, column + 1, barred)
    for step in range(steps):
        own, diagonal, left = load(x, step, 0), load(cells, first[step], 0), barred
        store(cells, first[step], barred)
        for column in range(first[step], end[step]):
            above = load(cells, column + 1, 0)
            best = minimum(minimum(diagonal, above), left)
            diagonal, left = above, add_squared_difference(best, own, load(y, column, 0))
            store(cells, column + 1, left)

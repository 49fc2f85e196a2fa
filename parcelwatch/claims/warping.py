"""Dynamic time warping of many pairs at once, with the innermost loop across pairs."""

from typing import NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.grid import fill_grid
from parcelwatch.claims.neighbourhoods import Neighbourhoods
from parcelwatch.claims.series import NDVI_SCALE, Series
from parcelwatch.claims.settings import Settings

LANES = 128  # pairs warped together; the cells in a band then fit in the first-level cache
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
        values[counts < max(settings.min_dates, 1)] = np.inf
        return cls(values, first, end)


def costs_to_peers(
    curves: Curves, targets: NDArray[np.int64], rows: NDArray[np.int64], found: Neighbourhoods
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The rows of each target's peers, in no order, and the raw DTW cost of each.

    A cost is not finite where either series is unusable, or past the target's last peer.
    """
    shape = len(targets), -(-found.counts.max() // LANES) * LANES
    peers, costs = np.full(shape, -1), np.full(shape, np.inf, dtype=np.float32)
    _costs_to_peers(tuple(curves), targets, rows, found.offsets, found.changes, peers, costs)
    return peers, costs


def costs_around_ring(curves: Curves, ring: NDArray[np.int64], shifts: int) -> NDArray[np.float32]:
    """Entry (s, i) is the raw DTW cost between `ring[i]` and the parcel s + 1 places on."""
    costs = np.empty((shifts, len(ring)), dtype=np.float32)
    _costs_around_ring(tuple(curves), ring, costs)
    return costs


@njit(cache=True, nogil=True)
def _costs_to_peers(
    curves: tuple[NDArray, NDArray, NDArray],
    targets: NDArray[np.int64],
    rows: NDArray[np.int64],
    offsets: NDArray[np.int64],
    changes: NDArray[np.int32],
    peers: NDArray[np.int64],
    costs: NDArray[np.float32],
) -> None:
    values, first, end = curves
    steps, blocks = len(first), peers.shape[1] // LANES
    # Each peer keeps a seat, a lane of one block, for as long as it stays a peer.
    seated = np.zeros((blocks, steps, LANES), np.float32)
    own = np.zeros((1, steps, LANES), np.float32)[0]
    cells = np.zeros((2, steps + 1, LANES), np.float32)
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
                block, lane, row = np.uint64(seat // LANES), np.uint64(seat % LANES), rows[peer]
                for step in range(steps):
                    seated[block, step, lane] = values[row, step]
        for step in range(steps):
            value = values[targets[target], step]
            for lane in range(LANES):
                own[step, lane] = value
        for start in range(0, taken, LANES):
            result = _warp(own, seated[start // LANES], first, end, cells)
            for lane in range(min(LANES, taken - start)):
                peers[target, start + lane] = rows[sitter[start + lane]]
                costs[target, start + lane] = result[lane]


@njit(cache=True, nogil=True)
def _costs_around_ring(
    curves: tuple[NDArray, NDArray, NDArray], ring: NDArray[np.int64], costs: NDArray[np.float32]
) -> None:
    values, first, end = curves
    steps, size = len(first), len(ring)
    twice = np.zeros((1, steps, 2 * size), np.float32)[0]  # round the ring, so no run wraps
    for at in range(size):
        for step in range(steps):
            twice[step, at] = twice[step, at + size] = values[ring[at], step]
    pairs = np.zeros((2, steps, LANES), np.float32)
    cells = np.zeros((2, steps + 1, LANES), np.float32)
    flat = costs.reshape(costs.size)
    for start in range(0, len(flat), LANES):
        lanes, filled = min(LANES, len(flat) - start), 0
        while filled < lanes:
            shift, at = divmod(start + filled, size)
            run = min(lanes - filled, size - at)
            for side in range(2):
                source, lane = np.uint64(at + side * (shift + 1)), np.uint64(filled)
                for step in range(steps):
                    for ahead in range(np.uint64(run)):
                        pairs[side, step, lane + ahead] = twice[step, source + ahead]
            filled += run
        result = _warp(pairs[0], pairs[1], first, end, cells)
        for at in range(lanes):
            flat[start + at] = result[at]


@njit(cache=True, nogil=True)
def _warp(
    x: NDArray[np.float32],
    y: NDArray[np.float32],
    first: NDArray[np.int64],
    end: NDArray[np.int64],
    cells: NDArray[np.float32],
) -> NDArray[np.float32]:
    """Warp lane l of `x` onto lane l of `y`. `cells` holds two rows of the cost matrix."""
    steps = len(first)
    for column in range(steps + 1):
        for lane in range(LANES):
            cells[0, column, lane] = cells[1, column, lane] = np.inf if column else 0.0
    for step in range(steps):
        above, row = np.uint64(step & 1), np.uint64(~step & 1)
        for lane in range(LANES):
            cells[row, first[step], lane] = np.inf
        for column in range(np.uint64(first[step]), np.uint64(end[step])):
            right = column + np.uint64(1)
            for lane in range(LANES):
                difference = x[step, lane] - y[column, lane]
                diagonal, up = cells[above, column, lane], cells[above, right, lane]
                left = cells[row, column, lane]
                best = diagonal if diagonal < up else up
                best = left if left < best else best
                cells[row, right, lane] = difference * difference + best
    return cells[steps & 1, steps]

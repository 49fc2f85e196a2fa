"""Each parcel's peers, found exactly and reported as changes from the parcel before.

Parcels next to each other on the route have nearly the same peers. So one search of the tree
serves many of them, and whoever sums over peers only handles the few that come and go.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.box_tree import BoxTree, search
from parcelwatch.claims.places import STOREY_M, Places
from parcelwatch.claims.settings import Settings

# How much farther than needed the tree is searched, to serve the parcels that follow.
MARGIN_SHARE = 0.25
MAX_MARGIN_M = 2_500.0
FIRST_SEARCH_M = 100.0
SLACK_M = 1.0  # far above any rounding error
INTERPOLATED_GUESSES = 8
ANY_ROW = 1 << 40


@dataclass(frozen=True)
class Neighbourhoods:
    """Target t's peers are those of target t - 1 after `changes[offsets[t]:offsets[t + 1]]`.

    A change is the index in `PeerIndex.rows` of a peer that joins, or the bitwise complement of
    one that leaves.
    """

    offsets: NDArray[np.int64]
    changes: NDArray[np.int32]
    counts: NDArray[np.int64]
    radius_m: NDArray[np.float64]  # to the farthest peer; NaN with none


class PeerIndex:
    """The parcels that may be peers."""

    def __init__(self, places: Places, rows: NDArray[np.int64], settings: Settings) -> None:
        """`rows` must be in the order of the route."""
        self._places = places
        self._settings = settings
        self.rows = rows[_earlier_twins(places.points[rows]) <= settings.max_peers]
        self._tree = BoxTree.over(places.points[self.rows])

    def neighbourhoods(self, targets: NDArray[np.int64]) -> Neighbourhoods:
        """Any order of `targets` is right; that of the route is fast."""
        settings = self._settings
        most_changes = 2 * min(settings.max_peers, len(self.rows)) * len(targets)
        found = Neighbourhoods(
            offsets=np.zeros(len(targets) + 1, dtype=np.int64),
            changes=np.empty(most_changes + 1, dtype=np.int32),
            counts=np.empty(len(targets), dtype=np.int64),
            radius_m=np.empty(len(targets)),
        )
        _walk(
            self._tree,
            self.rows,
            targets,
            self._places.points.take(targets, axis=0),
            (float(settings.radius_m), float(max(settings.radius_m, settings.max_radius_m))),
            (settings.min_peers, settings.max_peers),
            float(settings.altitude_tolerance_m),
            (found.offsets, found.changes, found.counts, found.radius_m),
        )
        return found


def _earlier_twins(points: NDArray[np.float64]) -> NDArray[np.int64]:
    """How many identical points directly precede each.

    Ties go to the lowest ids, so the rest of a pile on one spot need never be searched.
    """
    position = np.arange(len(points))
    bits = points.view(np.int64)  # so that unknown altitudes are equal
    moved = np.ones(len(points), dtype=np.bool_)
    moved[1:] = (bits[1:] != bits[:-1]).any(axis=1)
    return position - np.maximum.accumulate(position * moved)


@njit(cache=True, nogil=True, error_model="numpy")
def _walk(
    tree: BoxTree,
    tree_rows: NDArray[np.int64],
    targets: NDArray[np.int64],
    target_points: NDArray[np.float64],
    radii_m: tuple[float, float],
    peer_limits: tuple[int, int],
    altitude_tolerance_m: float,
    out: tuple[NDArray, NDArray, NDArray, NDArray],
) -> None:
    offsets, changes, counts, radius_m = out
    size = len(tree_rows) + 8  # flags are scanned eight at a time
    # Candidates lie within `searched_m` of the target `anchor`, at altitudes fit for its storey.
    slots, rows = np.empty(size, np.int64), np.empty(size, np.int64)
    points, squares = np.empty((4, size), np.float64), np.empty(size, np.float64)
    is_peer, flipped = np.empty(size, np.uint8), np.empty(size, np.uint8)
    earlier_peers = np.empty(size, np.int64)
    square_bits, flipped_words = squares.view(np.int64), flipped[: size // 8 * 8].view(np.uint64)
    # Typed as more than the literal 0, for which numba would compile each callee once more.
    candidates = anchor = written = offsets[0]
    searched_m, needed_m, limit, last_row = 0.0, FIRST_SEARCH_M, 0.0, 0
    searched_floor_m, reach_m = np.inf, altitude_tolerance_m + SLACK_M

    for target in range(len(targets)):
        here = target_points[target]
        drift_m = 0.0
        for axis in range(3):
            drift_m += (here[axis] - target_points[anchor, axis]) ** 2
        drift_m = np.sqrt(drift_m)
        margin_m = min(needed_m * MARGIN_SHARE, MAX_MARGIN_M) + 2 * SLACK_M
        # After a jump the land may be far more crowded, so the search starts small again.
        next_search_m = needed_m + margin_m if drift_m < searched_m else needed_m / 4 + SLACK_M
        floor_m = np.floor(here[3] / STOREY_M) * STOREY_M
        stale = not (
            floor_m == searched_floor_m or (np.isnan(floor_m) and np.isnan(searched_floor_m))
        )
        stale |= searched_m > needed_m + 3 * margin_m and candidates > 2 * peer_limits[1]
        while True:
            if not stale:
                _measure(
                    points, rows, candidates, here, targets[target], altitude_tolerance_m, squares
                )
                limit, last_row, counts[target] = _choose(
                    squares[:candidates], rows, radii_m, peer_limits, limit
                )
                needed_m = np.sqrt(limit)
                if needed_m + drift_m + SLACK_M <= searched_m:
                    break
                margin_m = min(needed_m * MARGIN_SHARE, MAX_MARGIN_M) + 2 * SLACK_M
            searched_m, searched_floor_m = min(next_search_m, needed_m + margin_m), floor_m
            anchor, drift_m, next_search_m, stale = target, 0.0, 1.5 * searched_m, False
            peers = 0
            for candidate in range(candidates):
                earlier_peers[peers] = slots[candidate]
                peers += is_peer[candidate]
            altitudes_m = floor_m - reach_m, floor_m + STOREY_M + reach_m
            candidates = search(tree, here, searched_m, altitudes_m, slots)
            for candidate in range(candidates):
                rows[candidate] = tree_rows[slots[candidate]]
                for axis in range(4):
                    points[axis, candidate] = tree.points[slots[candidate], axis]
            written = _carry_over(
                earlier_peers[:peers], slots[:candidates], is_peer, changes, written
            )

        farthest = _mark(squares[:candidates], square_bits, rows, limit, last_row, is_peer, flipped)
        square_bits[0] = farthest
        radius_m[target] = np.sqrt(squares[0]) if counts[target] else np.nan
        for word in range((candidates + 7) // 8):
            if flipped_words[word]:
                for candidate in range(8 * word, min(8 * word + 8, candidates)):
                    # Without a branch, which would be mispredicted half the time.
                    changes[written] = slots[candidate] ^ (np.int64(is_peer[candidate]) - 1)
                    written += flipped[candidate]
        offsets[target + 1] = written


@njit(cache=True, nogil=True)
def _carry_over(
    peers: NDArray[np.int64],
    slots: NDArray[np.int64],
    is_peer: NDArray[np.uint8],
    changes: NDArray[np.int32],
    written: int,
) -> int:
    """Flag the peers among new candidates; the others leave. Both lists ascend."""
    for candidate in range(len(slots)):
        is_peer[candidate] = 0
    candidate = 0
    for peer in peers:
        while candidate < len(slots) and slots[candidate] < peer:
            candidate += 1
        if candidate < len(slots) and slots[candidate] == peer:
            is_peer[candidate] = 1
        else:
            changes[written] = ~peer
            written += 1
    return written


@njit(cache=True, nogil=True)
def _measure(
    points: NDArray[np.float64],
    rows: NDArray[np.int64],
    candidates: int,
    here: NDArray[np.float64],
    own_row: int,
    altitude_tolerance_m: float,
    squares: NDArray[np.float64],
) -> None:
    """Squared distances, infinite for the parcel itself and those at another altitude."""
    x, y, z, altitude = here[0], here[1], here[2], here[3]
    for at in range(candidates):
        square = (points[0, at] - x) ** 2 + (points[1, at] - y) ** 2 + (points[2, at] - z) ** 2
        # An unknown altitude compares as false, and so passes.
        barred = (abs(points[3, at] - altitude) > altitude_tolerance_m) | (rows[at] == own_row)
        squares[at] = np.inf if barred else square


@njit(cache=True, nogil=True, error_model="numpy")
def _choose(
    squares: NDArray[np.float64],
    rows: NDArray[np.int64],
    radii_m: tuple[float, float],
    peer_limits: tuple[int, int],
    guess: float,
) -> tuple[float, int, int]:
    """The peers' greatest squared distance, their last row at just that distance, their number.

    Counting runs on vector units and is far cheaper than sorting, so the limit is found by trial.
    """
    high, wanted = radii_m[0] ** 2, peer_limits[1]
    within_high = _count_within(squares, high)
    low, within_low = -1.0, 0
    if within_high < peer_limits[0]:
        low, within_low = high, within_high
        high, wanted = radii_m[1] ** 2, peer_limits[0]
        within_high = _count_within(squares, high)
    if within_high < wanted:
        return high, ANY_ROW, within_high

    trials = 0
    while True:
        if not low < guess < high:
            guess = (low + high) / 2 if low >= 0 else 0.0
            if not low < guess < high:
                break
        within = _count_within(squares, guess)
        if within == wanted:
            return guess, ANY_ROW, wanted
        if within < wanted:
            low, within_low = guess, within
        else:
            high, within_high = guess, within
        trials += 1
        # The count grows with the area, which grows with the square.
        guess = guess * wanted / within if trials < INTERPOLATED_GUESSES else np.nan

    too_early, last_row = -1, ANY_ROW
    while last_row - too_early > 1:
        middle, tied = (too_early + last_row) // 2, 0
        for at in range(len(squares)):
            tied += (squares[at] == high) & (rows[at] <= middle)
        if within_low + tied < wanted:
            too_early = middle
        else:
            last_row = middle
    return high, last_row, wanted


@njit(cache=True, nogil=True)
def _count_within(squares: NDArray[np.float64], limit: float) -> int:
    count = 0
    for at in range(len(squares)):
        count += squares[at] <= limit
    return count


@njit(cache=True, nogil=True)
def _mark(
    squares: NDArray[np.float64],
    square_bits: NDArray[np.int64],
    rows: NDArray[np.int64],
    limit: float,
    last_row: int,
    is_peer: NDArray[np.uint8],
    flipped: NDArray[np.uint8],
) -> int:
    """Flag the peers and those whose flag changed; return the bits of the greatest square.

    Positive floats order as their bits do, and only a maximum of integers is vectorised.
    """
    farthest = 0
    for at in range(len(squares)):
        chosen = (squares[at] < limit) | ((squares[at] == limit) & (rows[at] <= last_row))
        flipped[at] = is_peer[at] ^ np.uint8(chosen)
        is_peer[at] = chosen
        farthest = max(farthest, square_bits[at] * chosen)
    return farthest

"""Extremely randomised trees, each judging only the folds it did not learn from."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.probability.examples import FOLD_COUNT, Examples

# A tree stops splitting here, so that one wrong claim seldom owns a leaf.
MIN_SPLIT = 4
# A split is chosen on at most this many of a node's examples.
SPLIT_SAMPLE = 64
HELD_OUT_FOLDS = 2


def vote_shares(
    features: NDArray[np.float32], examples: Examples, *, trees: int, sample_size: int
) -> NDArray[np.float32]:
    """Each crop's share of the votes. A tree learns from about `sample_size` examples."""
    random = np.random.default_rng(0)
    columns = np.ascontiguousarray(features.T)
    tries = int(np.ceil(np.sqrt(len(columns))))
    chance = examples.weight * _sampling_rates(examples, sample_size)[examples.crop]
    votes = np.zeros((len(features), examples.crop_count), np.float32)
    for tree in range(trees):
        # Turn by turn, so that every fold is judged by as many trees.
        held = (examples.fold + tree) % FOLD_COUNT < HELD_OUT_FOLDS
        taught = np.flatnonzero(~held & (random.random(len(held)) < chance))
        if len(taught):
            draws = random.random(4099)
            _grow_and_vote(
                columns, examples.crop, taught, np.flatnonzero(held), tries, draws, votes
            )
    return votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-9)


def _sampling_rates(examples: Examples, sample_size: int) -> NDArray[np.float64]:
    """Thin out the commonest crops first: a rare one needs all its examples."""
    sizes = np.bincount(examples.crop, minlength=examples.crop_count)
    ascending = np.sort(sizes)
    left_over = sample_size - (np.cumsum(ascending) - ascending)
    cap = (left_over / np.arange(len(sizes), 0, -1)).max()
    return np.minimum(1.0, cap / np.maximum(sizes, 1))


@njit(cache=True, nogil=True, error_model="numpy")
def _grow_and_vote(
    columns: NDArray[np.float32],
    crop: NDArray[np.intp],
    taught: NDArray[np.intp],
    judged: NDArray[np.intp],
    tries: int,
    draws: NDArray[np.float64],
    votes: NDArray[np.float32],
) -> None:
    """Judged rows go down the tree while it grows, so it is never stored."""
    pending = [(0, len(taught), 0, len(judged))]
    total = np.empty(votes.shape[1], np.int64)
    left = np.empty(votes.shape[1], np.int64)
    drawn = 0
    while pending:
        start, end, judged_start, judged_end = pending.pop()
        if judged_start == judged_end:
            continue
        stride = (end - start + SPLIT_SAMPLE - 1) // SPLIT_SAMPLE
        mixed = False
        for at in range(start + 1, end):
            if crop[taught[at]] != crop[taught[start]]:
                mixed = True
                break
        best_purity, best_column, best_cut = 0.0, -1, 0.0
        if mixed and end - start >= MIN_SPLIT:
            total[:] = 0
            for at in range(start, end, stride):
                total[crop[taught[at]]] += 1
            for _try in range(tries):
                drawn = (drawn + 2) % (len(draws) - 2)
                column = int(draws[drawn] * len(columns))
                values = columns[column]
                low = high = values[taught[start]]
                for at in range(start, end, stride):
                    low, high = min(low, values[taught[at]]), max(high, values[taught[at]])
                cut = low + draws[drawn + 1] * (high - low)
                left[:] = 0
                for at in range(start, end, stride):
                    left[crop[taught[at]]] += values[taught[at]] <= cut
                purity = _gini_purity(left, total)
                if purity > best_purity:
                    best_purity, best_column, best_cut = purity, column, cut
        if best_column >= 0:
            middle = _partition(taught, start, end, columns[best_column], best_cut)
            judged_middle = _partition(
                judged, judged_start, judged_end, columns[best_column], best_cut
            )
            pending.append((start, middle, judged_start, judged_middle))
            pending.append((middle, end, judged_middle, judged_end))
            continue
        total[:] = 0
        for at in range(start, end):
            total[crop[taught[at]]] += 1
        for voted in range(len(total)):
            if total[voted]:
                for at in range(judged_start, judged_end):
                    votes[judged[at], voted] += total[voted] / (end - start)


@njit(cache=True, nogil=True, error_model="numpy")
def _gini_purity(left: NDArray[np.int64], total: NDArray[np.int64]) -> float:
    """Higher is better; zero for a split that leaves one side empty."""
    left_size = right_size = left_squares = right_squares = 0
    for crop in range(len(total)):
        right = total[crop] - left[crop]
        left_size += left[crop]
        right_size += right
        left_squares += left[crop] * left[crop]
        right_squares += right * right
    if left_size == 0 or right_size == 0:
        return 0.0
    return left_squares / left_size + right_squares / right_size


@njit(cache=True, nogil=True)
def _partition(
    rows: NDArray[np.intp], start: int, end: int, values: NDArray[np.float32], cut: float
) -> int:
    """Move the rows at or below the cut to the front, without a branch to mispredict."""
    middle = start
    for at in range(start, end):
        row = rows[at]
        rows[at] = rows[middle]
        rows[middle] = row
        middle += values[row] <= cut
    return middle

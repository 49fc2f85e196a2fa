"""Symbolic aggregate approximation: a stretch of values becomes a short word."""

from collections.abc import Sequence
from functools import cache
from statistics import NormalDist

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.soil.paper.segmentation import ROUNDING, Positions, Values

# A letter takes four bits, so that a whole word fits one integer.
ALPHABETS, WORD_LENGTHS = range(3, 17), range(2, 17)
FLAT_VARIANCE = 1e-8
# No bin holds two cuts, even of different alphabets, and every cut lies within the limit.
BINS_PER_DEVIATION, DEVIATION_LIMIT = 256, 2
BLOCK_WINDOWS = 256  # stays in the processor's nearest cache


@cache
def cuts(alphabet: int) -> Values:
    """Lowered by a rounding error, so that a tie takes the higher letter."""
    return np.array([NormalDist().inv_cdf(k / alphabet) for k in range(1, alphabet)]) - ROUNDING


def standardised(values: Values) -> Values:
    variance = values.var()
    return (values - values.mean()) / (np.sqrt(variance) if variance > FLAT_VARIANCE else np.inf)


class Shapes:
    """Stretches of any lengths, standardised and summed once for words of every length."""

    def __init__(self, stretches: Sequence[Values]) -> None:
        self._lengths = np.array([len(stretch) for stretch in stretches])[:, None]
        self._values = np.concatenate([*map(standardised, stretches), [0]])
        self._sums = np.cumsum(self._values) - self._values

    def words(self, alphabet: int, length: int) -> NDArray[np.int8]:
        """One row of letters, from 0, for each stretch. A border splits its point by weight."""
        starts = np.cumsum(self._lengths, axis=0) - self._lengths
        whole, part = np.divmod(self._lengths * np.arange(length + 1), length)
        sums = self._sums[starts + whole] + part / length * self._values[starts + whole]
        means = np.diff(sums) * length / self._lengths
        return np.searchsorted(cuts(alphabet), means, "right").astype(np.int8)


class Windows:
    """Every sliding window of a series, with its mean and deviation from prefix sums."""

    def __init__(self, values: Values, size: int) -> None:
        self.size = size
        self._values = np.append(values - values.mean(), 0)
        self._sums = np.cumsum(self._values) - self._values
        squares = np.cumsum(self._values**2) - self._values**2
        self._means = (self._sums[size:] - self._sums[:-size]) / size
        variances = (squares[size:] - squares[:-size]) / size - self._means**2
        self._scales = 1 / np.sqrt(np.where(variances > FLAT_VARIANCE, variances, np.inf))

    def words(self, alphabets: range, length: int) -> list[tuple[Positions, NDArray[np.int32]]]:
        """For each alphabet: the words with runs collapsed, and the borders of those runs."""
        words = np.empty((len(alphabets), len(self._means) + 1), np.int64)
        borders = np.empty(words.shape, np.int32)
        series = self._values, self._sums, self._means, self._scales
        counts = _slide(*series, self.size, length, *_letter_table(alphabets), words, borders)
        return [(words[at, :count], borders[at, : count + 1]) for at, count in enumerate(counts)]


@cache
def _letter_table(alphabets: range) -> tuple[Values, Positions]:
    """For each narrow bin, the next cut, and the letters of all alphabets below and above it."""
    edges = np.arange(-DEVIATION_LIMIT, DEVIATION_LIMIT, 1 / BINS_PER_DEVIATION)
    finest = np.unique(np.concatenate([*map(cuts, alphabets), [np.inf]]))
    next_cut = finest[np.searchsorted(finest, edges, "right")]
    sides = np.column_stack([edges, next_cut]).ravel()
    letters = [np.searchsorted(cuts(a), sides, "right") << 4 * at for at, a in enumerate(alphabets)]
    return next_cut, np.sum(letters, axis=0)


@njit(cache=True, nogil=True)
def _slide(
    values: Values,
    sums: Values,
    means: Values,
    scales: Values,
    size: int,
    length: int,
    next_cut: Values,
    table: Positions,
    words: Positions,
    borders: NDArray[np.int32],
) -> Positions:
    counts = np.zeros(len(words), np.int64)
    letters = np.empty((length, BLOCK_WINDOWS), np.int64)
    block = np.empty(BLOCK_WINDOWS, np.int64)
    levels, bins = np.empty(BLOCK_WINDOWS), np.empty(BLOCK_WINDOWS, np.uint32)
    per_point, last_bin = length / size, len(next_cut) - 1.0
    for first in range(0, len(means), BLOCK_WINDOWS):
        width = min(BLOCK_WINDOWS, len(means) - first)
        mean, scale = means[first:], scales[first:]
        for frame in range(length):
            left, right = first + frame * size // length, first + (frame + 1) * size // length
            left_part = frame * size % length / length
            right_part = (frame + 1) * size % length / length
            # Slices counted from 0 let the compiler use vector instructions.
            sum_left, sum_right = sums[left:], sums[right:]
            on_left, on_right = values[left:], values[right:]
            for at in range(width):
                total = sum_right[at] - sum_left[at]
                total += right_part * on_right[at] - left_part * on_left[at]
                level = (total * per_point - mean[at]) * scale[at]
                levels[at] = level
                place = (level + DEVIATION_LIMIT) * BINS_PER_DEVIATION
                bins[at] = np.int32(min(max(place, 0.0), last_bin))
            for at in range(width):
                letters[frame, at] = table[2 * bins[at] + (levels[at] >= next_cut[bins[at]])]
        for alphabet in range(len(words)):
            block[:] = 0
            for frame in range(length):
                for at in range(width):
                    block[at] = block[at] << 4 | letters[frame, at] >> 4 * alphabet & 15
            count = counts[alphabet]
            previous = words[alphabet, count - 1] if count else ~block[0]
            for at in range(width):
                word = block[at]
                words[alphabet, count], borders[alphabet, count] = word, first + at
                count += word != previous
                previous = word
            counts[alphabet], borders[alphabet, count] = count, len(means)
    return counts

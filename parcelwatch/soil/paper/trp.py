"""Top Rule Patterns: a section is valid when the series' commonest patterns cover it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numba import njit

from parcelwatch.soil.paper.repair import Ints, grammar
from parcelwatch.soil.paper.sax import Windows, standardised
from parcelwatch.soil.paper.segmentation import Positions, Values

ENSEMBLE = range(4, 17), range(4, 17)
QUARTILES, MIN_SCORE = 4, 3
THREADS = 2


def trp_votes(values: Values, borders: Positions, alphabets: range, lengths: range) -> Positions:
    """The summed votes for each section between two of `borders`."""
    points = np.diff(borders)
    windows = Windows(values, round(points.mean()))

    def votes(length: int) -> Positions:
        totals = [
            score_totals(grammar(words), runs, windows.size, borders)
            for words, runs in windows.words(alphabets, length)
        ]
        return np.where(np.array(totals) >= MIN_SCORE * points, 1, -1).sum(axis=0)

    with ThreadPoolExecutor(THREADS) as pool:
        return np.sum(list(pool.map(votes, reversed(lengths))), axis=0)


def pretrp_votes(survivors: Sequence[Values], alphabets: range, lengths: range) -> Positions:
    """TRP on the sections that pass the basic rules, each standardised, then joined."""
    joined = np.concatenate([standardised(section) for section in survivors])
    return trp_votes(joined, np.cumsum([0, *map(len, survivors)]), alphabets, lengths)


@njit(cache=True, nogil=True)
def score_totals(uses: Ints, runs: Ints, window: int, borders: Positions) -> Positions:
    """Each section's sum over its points of the quartile of the best rule that covers the point."""
    if not len(uses):
        return np.zeros(len(borders) - 1, np.int64)
    covered = np.zeros(uses[-1, 0] + 1, np.int64)
    until = 0
    for at in range(len(uses)):
        if at and uses[at, 0] != uses[at - 1, 0]:
            until = 0
        start = max(runs[uses[at, 1]], until)
        until = runs[uses[at, 2]] + window - 1
        covered[uses[at, 0]] += until - start
    ranks = np.arange(1, QUARTILES) * len(covered) // QUARTILES
    second, third, fourth = np.partition(covered, ranks)[ranks]

    # How far the rules that start at each word reach, by quartile.
    reach = np.zeros((len(runs), QUARTILES), np.int32)
    for at in range(len(uses)):
        points = covered[uses[at, 0]]
        quartile = (points >= second) + (points >= third) + (points >= fourth)
        reach[uses[at, 1], quartile] = runs[uses[at, 2]] + window - 1  # a later rule is longer

    # A point counts once for each of the four quartiles that a rule over it attains.
    totals, ends = np.zeros(len(borders), np.int64), np.zeros(QUARTILES, np.int64)
    total = border = 0
    for word in range(len(runs)):
        start = runs[word] if word < len(runs) - 1 else borders[-1]
        while border < len(borders) and borders[border] <= start:
            totals[border] = total
            for quartile in range(QUARTILES):
                totals[border] -= max(ends[quartile] - borders[border], 0)
            border += 1
        end = 0
        for quartile in range(QUARTILES - 1, -1, -1):
            end = max(end, reach[word, quartile])
            total += max(end - max(start, ends[quartile]), 0)
            ends[quartile] = max(ends[quartile], end)
    return totals[1:] - totals[:-1]

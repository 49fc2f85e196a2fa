"""Series String Comparison: a cycle is valid when its word is close to most reference words."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from parcelwatch.soil.paper.sax import Shapes
from parcelwatch.soil.paper.segmentation import Positions, Values

ENSEMBLE = range(6, 9), range(4, 10)
MIN_SHARE = 0.75
MAX_REFERENCES = 250  # keeps the time linear, however many cycles are labelled


def ssc_votes(
    cycles: Sequence[Values],
    judged: int,
    references: Sequence[int],
    alphabets: range,
    lengths: range,
) -> Positions:
    """The summed votes for the first `judged` cycles. `references` are positions in `cycles`."""
    shapes, latest = Shapes(cycles), np.array(references[-MAX_REFERENCES:])
    is_other = np.arange(judged)[:, None] != latest
    needed = MIN_SHARE * is_other.sum(axis=1)
    votes = np.zeros(judged, np.int64)
    for alphabet, length in product(alphabets, lengths):
        matching = is_other.copy()
        for letters in shapes.words(alphabet, length).T:
            matching &= np.abs(letters[:judged, None] - letters[latest]) <= 1
        votes += np.where(matching.sum(axis=1) >= needed, 1, -1)
    return votes

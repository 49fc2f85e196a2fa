"""How well a codebook keeps its classes apart."""

from collections.abc import Mapping

import numpy as np


def least_distance(codebook: Mapping[str, int]) -> int:
    """The least Hamming distance between words of different levels."""
    words = np.array([int(word, 2) for word in codebook], np.uint16)
    levels = np.array(list(codebook.values()))
    return min(
        int(np.bitwise_count(words[levels == level, None] ^ words[levels > level]).min())
        for level in np.unique(levels)[:-1]
    )

"""Error-correcting output codes: words of bits, their levels, and Hamming decoding."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parcelwatch.rust.scheme_attributes import Attribute, SchemeError
from parcelwatch.translatable import N_

LEVEL_NAMES = N_("None"), N_("Very Low"), N_("Low"), N_("Medium"), N_("High"), N_("Very High")
GROUP_WEIGHTS = {"weather": 3, "site": 1.5}

Entries = Mapping[str, int] | Iterable[tuple[str, int]]


class Decoding(NamedTuple):
    """Arrays indexed by a word read as a binary number."""

    level: NDArray[np.int64]
    distance: NDArray[np.uint8]
    tied: NDArray[np.bool_]


def propose_codebook(active: Sequence[Attribute]) -> dict[str, int]:
    def level(word: tuple[str, ...]) -> int:
        total = 0
        for group, weight in GROUP_WEIGHTS.items():
            bits = [bit for bit, each in zip(word, active, strict=True) if each.group == group]
            total += math.ceil(weight * bits.count("1") / len(bits)) if bits else 0
        return total

    return {"".join(word): level(word) for word in product("01", repeat=len(active))}


def checked_codebook(entries: Entries, bits: int) -> dict[str, int]:
    """Takes pairs too, because a mapping has already lost its repeated words."""
    codebook: dict[str, int] = {}
    for word, level in entries.items() if isinstance(entries, Mapping) else entries:
        if cause := _fault(word, level, bits, codebook):
            raise SchemeError(cause, word=word, level=level, bits=bits)
        codebook[word] = level
    if len(set(codebook.values())) < 2:
        raise SchemeError(N_("The codebook needs words of at least two different levels."))
    return dict(sorted(codebook.items()))


def _fault(word: object, level: object, bits: int, earlier: Mapping[str, int]) -> str | None:
    if not isinstance(word, str) or set(word) - {"0", "1"}:
        return N_("The word '%(word)s' must be text of the digits 0 and 1.")
    if len(word) != bits:
        return N_("The word '%(word)s' must have %(bits)s bits, one for each active attribute.")
    if type(level) is not int or not 0 <= level < len(LEVEL_NAMES):
        return N_("The level of '%(word)s' must be a whole number from 0 to 5, not %(level)s.")
    if earlier.get(word, level) != level:
        return N_("The word '%(word)s' has two different levels, so it cannot separate them.")
    if word in earlier:
        return N_("The word '%(word)s' is listed twice.")
    return None


def decode_all(codebook: Mapping[str, int], bits: int) -> Decoding:
    """The nearest level of every word. A tie between levels goes to the higher."""
    words = np.arange(2**bits, dtype=np.uint16)
    by_level = np.full((len(LEVEL_NAMES), len(words)), bits + 1, np.uint8)
    for word, level in codebook.items():
        by_level[level] = np.minimum(by_level[level], np.bitwise_count(words ^ int(word, 2)))
    distance = by_level.min(axis=0)
    nearest = by_level == distance
    levels = len(LEVEL_NAMES) - 1 - nearest[::-1].argmax(axis=0)
    return Decoding(levels, distance, nearest.sum(axis=0) > 1)

"""From bits to a level, with reasons. A word holds `?` for a bit that is unknown."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

from parcelwatch.rust.scheme import LEVEL_NAMES, Scheme
from parcelwatch.translatable import N_

UNKNOWN = "?"
Sentence = tuple[str, dict[str, str]]


class Rating(NamedTuple):
    """With unknown bits, `distance` and `tied` are the worst over the word's completions."""

    level_low: int
    level_high: int
    distance: int
    tied: bool
    missing: tuple[str, ...]


def bit_of(scheme: Scheme, key: str, lowest: float | None, highest: float | None) -> int | None:
    """The bit on which both bounds of a value agree."""
    if lowest is None or highest is None or math.isnan(lowest) or math.isnan(highest):
        return None
    machine = scheme.machines[key]
    bit = machine.bit(lowest)
    return bit if bit == machine.bit(highest) else None


def word_of(scheme: Scheme, bits: Mapping[str, int | None]) -> str:
    ordered = (bits.get(each.key) for each in scheme.active)
    return "".join(UNKNOWN if bit is None else str(bit) for bit in ordered)


@lru_cache(maxsize=8192)
def rate(scheme: Scheme, word: str) -> Rating:
    if len(word) != len(scheme.active) or set(word) - {"0", "1", UNKNOWN}:
        raise ValueError(f"{word!r} is not {len(scheme.active)} of 0, 1 and {UNKNOWN}")
    choices = ("01" if bit == UNKNOWN else bit for bit in word)
    completions = [int("".join(bits), 2) for bits in product(*choices)]
    level, distance, tied = (column[completions] for column in scheme.decoding)
    missing = (each.key for each, bit in zip(scheme.active, word, strict=True) if bit == UNKNOWN)
    return Rating(
        int(level.min()), int(level.max()), int(distance.max()), bool(tied.any()), tuple(missing)
    )


def joint_remedies(scheme: Scheme, word: str, size: int) -> list[tuple[tuple[str, ...], int, int]]:
    """Each `size` site attributes that together lower the level, with the levels they leave."""
    now, found = rate(scheme, word), []
    changeable = [
        place
        for place, each in enumerate(scheme.active)
        if each.group == "site" and word[place] == "1"
    ]
    for places in combinations(changeable, size):
        changed = "".join("0" if place in places else bit for place, bit in enumerate(word))
        low, high = rate(scheme, changed)[:2]
        if low <= now.level_low and high <= now.level_high and (low, high) != now[:2]:
            found.append((tuple(scheme.active[place].key for place in places), low, high))
    return found


def explain(scheme: Scheme, word: str) -> list[Sentence]:
    """Each fact is a level's or an attribute's name, which the service may translate too."""
    rating = rate(scheme, word)
    low, high = LEVEL_NAMES[rating.level_low], LEVEL_NAMES[rating.level_high]
    sentences: list[Sentence] = [
        (N_("How far conditions favour rust: %(level)s."), {"level": low})
        if low == high
        else (
            N_("How far conditions favour rust: %(low)s to %(high)s."),
            {"low": low, "high": high},
        )
    ]
    for wanted, template in (
        ("1", N_("%(name)s: favours rust.")),
        (UNKNOWN, N_("%(name)s: unknown.")),
    ):
        pairs = zip(scheme.active, word, strict=True)
        sentences += [(template, {"name": each.name}) for each, bit in pairs if bit == wanted]
    if rating.tied:
        sentences.append((N_("Two levels were equally near, and the higher one counts."), {}))
    return sentences


def in_english(sentences: Iterable[Sentence]) -> str:
    return " ".join(template % facts for template, facts in sentences)

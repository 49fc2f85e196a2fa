"""The full and refill lines: an adviser's, or learnt from the latest valid cycles."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from parcelwatch.soil.cycle import Cycle, Verdict, Water

LATEST_CYCLES, FEWEST_CYCLES = 5, 3
DEPLETION_SHARE = 0.5  # FAO-56's usual share of the available water
HABIT_LASTS = timedelta(days=45)
HABIT_SCATTER = 0.25


class Source(StrEnum):
    ADVISER = "adviser"
    LEARNT = "learnt"
    WILTING = "wilting"
    UNKNOWN = "unknown"


class Line(NamedTuple):
    value: float | None
    source: Source


UNKNOWN = Line(None, Source.UNKNOWN)


def full_line(cycles: Sequence[Cycle], given: float | None) -> Line:
    if given is not None:
        return Line(given, Source.ADVISER)
    levels = [
        cycle.full_moisture
        for cycle in cycles
        if cycle.verdict == Verdict.VALID and cycle.full_moisture is not None
    ]
    if len(levels) < FEWEST_CYCLES:
        return UNKNOWN
    return Line(median(levels[-LATEST_CYCLES:]), Source.LEARNT)


def refill_line(
    cycles: Sequence[Cycle], full: Line, given: float | None, wilting: float | None, now: datetime
) -> Line:
    if given is not None:
        return Line(given, Source.ADVISER)
    if full.value is None:
        return UNKNOWN
    if wilting is not None and wilting < full.value:
        return Line(full.value - DEPLETION_SHARE * (full.value - wilting), Source.WILTING)
    usual = _usual_refill(cycles, now)
    return UNKNOWN if usual is None or usual >= full.value else Line(usual, Source.LEARNT)


def _usual_refill(cycles: Sequence[Cycle], now: datetime) -> float | None:
    """Where the grower waters. The level at which rain happened to fall says nothing of that."""
    habits = [
        (cycle.end_moisture, (cycle.end - cycle.start).total_seconds(), following.water)
        for cycle, following in pairwise(cycles)
        if cycle.verdict == Verdict.VALID
        and cycle.end_moisture is not None
        and cycle.end is not None
        and now - cycle.end <= HABIT_LASTS
        and following.water != Water.RAIN
    ][-LATEST_CYCLES:]
    if len(habits) < FEWEST_CYCLES:
        return None
    levels, durations_s, waters = zip(*habits, strict=True)
    confirmed = sum(water != Water.UNKNOWN for water in waters)
    # With neither gauge nor log, only a rhythm tells a grower from the weather.
    usual_s = median(durations_s)
    on_beat = sum(abs(each - usual_s) <= HABIT_SCATTER * usual_s for each in durations_s)
    return float(median(levels)) if max(confirmed, on_beat) >= FEWEST_CYCLES else None

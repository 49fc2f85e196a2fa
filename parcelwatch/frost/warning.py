"""One place through one night: afternoon outlook, live alarm and all-clear."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from enum import StrEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

from parcelwatch.frost import levels
from parcelwatch.frost.levels import CALM_MARGIN_C, Judgement, Standing, Warned

NOON = time(12)


class Situation(StrEnum):
    QUIET = "quiet"
    TONIGHT = "tonight"  # a morning's look ahead, which warns nobody yet
    OUTLOOK = "outlook"
    UNCONFIRMED = "unconfirmed"  # one cold reading after a jump
    LIVE = "live"
    UNKNOWN = "unknown"
    BLIND = "blind"  # unknown, on a night that was warned of


@dataclass(frozen=True)
class Conditions:
    """What a station knows now. Each figure is None where it is unknown or stale."""

    ends_at: datetime  # the next local noon, which names the night
    reading_c: float | None = None
    jump_c: float | None = None  # the latest reading, if it was marked as a spike
    issued: datetime | None = None
    minimum_c: list[float] | None = None  # quantiles, of the night under way or the coming one
    is_morning: bool = False  # so that night is the one after `ends_at`


class Memory(NamedTuple):
    """Plain values, to be stored between runs."""

    night: str = ""
    level: int = Warned.NONE
    calm_runs: int = 0
    issued: str = ""
    lowest_c: float | None = None  # while the live alarm lasts, in steps of a degree or more


class Outcome(NamedTuple):
    situation: Situation
    memory: Memory
    minimum_c: float | None = None
    chance: float | None = None  # of the critical temperature, if there is one


def next_noon(now: datetime, timezone: str) -> datetime:
    local = now.astimezone(ZoneInfo(timezone))
    return datetime.combine(local.date() + timedelta(local.time() >= NOON), NOON, local.tzinfo)


def warn(
    now: Conditions, memory: Memory, *, shift_c: float = 0, critical_c: float | None = None
) -> Outcome:
    """`shift_c` is how much warmer the place is than its station."""
    night = now.ends_at.date().isoformat()
    if memory.night != night:
        memory = Memory(night)
    start_c = levels.start_threshold_c(critical_c)
    jumped = now.jump_c is not None and now.jump_c + shift_c <= start_c
    if now.reading_c is None and not jumped:
        return Outcome(Situation.BLIND if memory.level else Situation.UNKNOWN, memory)

    minimum_c, chance, judgement = _foreseen(now, shift_c, critical_c)
    if now.reading_c is not None:
        reading_c, lowest_c = round(now.reading_c + shift_c, 1), memory.lowest_c
        if reading_c <= start_c + (0 if lowest_c is None else CALM_MARGIN_C):
            if lowest_c is None or reading_c <= lowest_c - 1:
                lowest_c = reading_c
            live = Memory(night, Warned.ALARM, lowest_c=lowest_c)
            return Outcome(Situation.LIVE, live, minimum_c, chance)
    memory = memory._replace(lowest_c=None)
    if jumped:
        level = max(memory.level, Warned.ALERT, judgement.level if judgement else 0)
        return Outcome(Situation.UNCONFIRMED, memory._replace(level=level), minimum_c, chance)
    if now.is_morning:  # the sun is up and the air is warm enough: the night is over
        memory = Memory(night)
    if judgement is None:
        return Outcome(Situation.BLIND if memory.level else Situation.UNKNOWN, memory)
    if now.is_morning:
        situation = Situation.TONIGHT if judgement.level else Situation.QUIET
        return Outcome(situation, memory, minimum_c, chance)
    issued = str(now.issued)
    standing = levels.advance(
        Standing(Warned(memory.level), memory.calm_runs),
        judgement,
        is_new_run=issued != memory.issued,
    )
    situation = Situation.OUTLOOK if standing.level else Situation.QUIET
    return Outcome(situation, Memory(night, *standing, issued), minimum_c, chance)


def _foreseen(
    now: Conditions, shift_c: float, critical_c: float | None
) -> tuple[float | None, float | None, Judgement | None]:
    if now.minimum_c is None:
        return None, None, None
    minimum_c = now.minimum_c[len(now.minimum_c) // 2] + shift_c
    if critical_c is None:
        return minimum_c, None, levels.judge_temperature(minimum_c)
    chance = levels.chance_at_or_below(now.minimum_c, critical_c - shift_c)
    return minimum_c, chance, levels.judge_chance(chance)

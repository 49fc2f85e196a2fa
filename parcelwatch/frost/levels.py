"""From a forecast and the latest reading to a level of warning that does not waver."""

from bisect import bisect_right
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

ALERT_C, ALARM_C = 5.0, 2.0
ALERT_CHANCE, ALARM_CHANCE = 0.2, 0.5
CALM_MARGIN_C, CALM_MARGIN_CHANCE, CALM_RUNS = 1.0, 0.1, 2
# Protection takes time to start, and buds are often colder than the air.
START_MARGIN_C = 1.0
LAPSE_C_PER_M = 0.0065


class Warned(IntEnum):
    NONE = 0
    ALERT = 2
    ALARM = 3


class Judgement(NamedTuple):
    level: Warned
    holds: Warned  # the highest earlier level that these figures are too close to leave


class Standing(NamedTuple):
    level: Warned = Warned.NONE
    calm_runs: int = 0


def cooling_c(parcel_altitude_m: float | None, station_altitude_m: float | None) -> float:
    """A higher parcel is colder. A lower one is not warmer, because cold air pools."""
    if parcel_altitude_m is None or station_altitude_m is None:
        return 0.0
    return LAPSE_C_PER_M * max(parcel_altitude_m - station_altitude_m, 0)


def start_threshold_c(critical_c: float | None) -> float:
    """A reading at or below this alarms at once."""
    return ALARM_C if critical_c is None else critical_c + START_MARGIN_C


def chance_at_or_below(quantiles_c: Sequence[float], limit_c: float) -> float:
    return (bisect_right(quantiles_c, limit_c) + 0.5) / (len(quantiles_c) + 1)


def judge_temperature(lowest_c: float) -> Judgement:
    def level(margin_c: float) -> Warned:
        return _level(lowest_c <= ALERT_C + margin_c, lowest_c <= ALARM_C + margin_c)

    return Judgement(level(0), level(CALM_MARGIN_C))


def judge_chance(chance: float) -> Judgement:
    def level(margin: float) -> Warned:
        return _level(chance >= ALERT_CHANCE - margin, chance >= ALARM_CHANCE - margin)

    return Judgement(level(0), level(CALM_MARGIN_CHANCE))


def advance(standing: Standing, judgement: Judgement, *, is_new_run: bool = True) -> Standing:
    """Up at once, and down one level after two hourly runs that are clearly calmer."""
    if judgement.holds >= standing.level:
        return Standing(max(standing.level, judgement.level))
    calm_runs = standing.calm_runs + is_new_run
    if calm_runs < CALM_RUNS:
        return Standing(standing.level, calm_runs)
    return Standing(Warned.ALERT if standing.level == Warned.ALARM else Warned.NONE)


def _level(alert: bool, alarm: bool) -> Warned:
    return Warned.ALARM if alarm else Warned.ALERT if alert else Warned.NONE

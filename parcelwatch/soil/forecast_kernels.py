"""Three views of how a probe will dry, from its hourly readings up to the hour of issue.

No constant here has a unit of moisture, so percent, fractions and vendor units behave alike.
"""

import numpy as np
from numba import njit

LEADS = 72
DAY = 24
EXPERTS = 3
SPAN_HOURS = 5 * DAY
MEMORY_HOURS = 23 * DAY
OLDEST_AGE = 5 * DAY
WETTING_OF_SPAN, WETTING_OF_LEVEL = 0.05, 0.01
BEND = 0.5
PRIOR_WEIGHT = 0.1
AGE_WIDTH, LEVEL_WIDTH, RATE_WIDTH, CLOCK_WIDTH = 1.0, 0.5, 0.9, 4.0
RATE_TRUST = 0.5
TINY = 1e-9


@njit(cache=True, nogil=True)
def describe(moisture: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per hour: hours since water last came, the recent loss per hour, and the recent span."""
    count = len(moisture)
    ages, rates, spans = np.zeros(count, np.int64), np.zeros(count), np.zeros(count)
    for hour in range(1, count):
        level = moisture[hour]
        if np.isnan(level) or np.isnan(moisture[hour - 1]):
            continue
        recent = moisture[max(0, hour - SPAN_HOURS) : hour + 1]
        spans[hour] = np.nanmax(recent) - np.nanmin(recent) + TINY
        rise = level - np.nanmin(recent[-7:])
        threshold = max(WETTING_OF_SPAN * spans[hour], WETTING_OF_LEVEL * abs(level))
        if rise > threshold and level >= np.nanmax(recent[-7:]) and level > moisture[hour - 1]:
            continue
        ages[hour] = min(ages[hour - 1] + 1, OLDEST_AGE)
        window = _window(ages[hour])
        rates[hour] = max(moisture[hour - window] - level, 0.0) / window
    return ages, rates, spans


@njit(cache=True, nogil=True)
def _window(age: int) -> int:
    """A whole day cancels the ripple; before that, leave out the first rush of drainage."""
    return min(DAY, (2 * age + 2) // 3)


@njit(cache=True, nogil=True)
def _trend_steps(age: int, rate: float) -> np.ndarray:
    """The recent loss, slowing as a power of the time since the wetting."""
    if age == 0:
        return np.zeros(LEADS)
    window = _window(age)
    curve = (age + 1.0 + np.arange(LEADS + 1)) ** BEND
    return -rate * window * np.diff(curve) / (curve[0] - (age + 1.0 - window) ** BEND)


@njit(cache=True, nogil=True)
def expert_changes(
    moisture: np.ndarray, ages: np.ndarray, rates: np.ndarray, spans: np.ndarray, first: int
) -> np.ndarray:
    """[hour - first, expert, lead]: the trend, the analogues, and those at today's pace."""
    changes = np.zeros((len(moisture) - first, EXPERTS, LEADS))
    log_ages = np.log(ages + 3.0)
    steps = np.diff(moisture)
    for now in range(first, len(moisture)):
        if np.isnan(moisture[now]):
            continue
        trend = _trend_steps(ages[now], rates[now])
        plain, paced, weights = np.zeros(LEADS), np.zeros(LEADS), np.zeros(LEADS)
        slow = 0.001 * spans[now] + TINY
        for then in range(max(1, now - MEMORY_HOURS), now):
            if ages[then + 1] == 0:
                continue
            apart = (now - then) % DAY
            distance = (
                ((log_ages[now] - log_ages[then]) / AGE_WIDTH) ** 2
                + ((moisture[now] - moisture[then]) / (LEVEL_WIDTH * spans[now] + TINY)) ** 2
                + (min(apart, DAY - apart) / CLOCK_WIDTH) ** 2
                + (now - then) / MEMORY_HOURS
            )
            if distance > 8:
                continue
            pace = (rates[now] + slow) / (rates[then] + slow)
            weight = np.exp(-distance - ((pace - 1) / (pace + 1) / RATE_WIDTH) ** 2)
            pace = min(max(pace, 0.2), 3.0) ** RATE_TRUST
            for lead in range(min(LEADS, now - then)):
                if ages[then + lead + 1] == 0:
                    break
                plain[lead] += weight * steps[then + lead]
                paced[lead] += weight * pace * steps[then + lead]
                weights[lead] += weight
        row = changes[now - first]
        row[0] = np.cumsum(trend) + _ripple(moisture, ages, now)
        row[1] = np.cumsum((plain + PRIOR_WEIGHT * trend) / (weights + PRIOR_WEIGHT))
        row[2] = np.cumsum((paced + PRIOR_WEIGHT * trend) / (weights + PRIOR_WEIGHT))
    return changes


@njit(cache=True, nogil=True)
def _ripple(moisture: np.ndarray, ages: np.ndarray, now: int) -> np.ndarray:
    """The mean shape of the latest dry days around their own straight lines."""
    shape, days = np.zeros(DAY), 0
    for end in range(now, max(now - 7 * DAY, DAY), -DAY):
        if ages[end] >= DAY + 12:
            day = moisture[end - DAY + 1 : end + 1] - moisture[end - DAY]
            shape += day - day[-1] * np.arange(1, DAY + 1) / DAY
            days += 1
    return shape[np.arange(LEADS) % DAY] / (days + 0.3)

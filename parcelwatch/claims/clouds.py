"""Finds cloud, shadow, snow and spikes that no mask caught.

A field can lose its green in a day but needs weeks to regain it. So a dip is judged by how fast
it ends, and by whether the parcels around it dip on the same date.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.votes import NO, YES, carried_nearby

NOISE_NDVI = 0.08
FASTEST_GROWTH_PER_DAY = 0.035
BRISK_GROWTH_PER_DAY = 0.02
DRIFT_PER_DAY = 0.004  # an observation says this much less about each day further from it
PLUNGE_NDVI = 0.25
PLUNGE_DAYS = 35
QUICK_STEP_DAYS = 10
BELOW_SOIL_NDVI = 0.1  # thick cloud, snow and water
MEMORY_DAYS = 50
CLOUDY_SHARE = 0.5

SPIKE_NDVI = 0.25
SPIKE_WITNESSES = 3  # on each side

# Grades double as votes on whether the date is cloudy. A DIP counts as NO: it falls with the date
# but does not accuse it.
CLEAR, DIP, SUSPECT, CERTAIN = 0, NO, YES, YES + 1


def find_outliers(claims: SeasonClaims) -> NDArray[np.bool_]:
    """One flag for each observation of `claims.series`. The declared crops play no part."""
    series = claims.series
    grades = np.zeros(len(series.days), np.uint8)
    _grade(series.offsets, series.days, series.values, grades)
    flags = carried_nearby(claims, np.maximum(grades, NO), share=CLOUDY_SHARE)
    flags &= grades != CLEAR
    flags |= grades == CERTAIN
    return flags


@njit(cache=True, nogil=True)
def _grade(
    offsets: NDArray[np.int64],
    days: NDArray[np.int32],
    values: NDArray[np.float32],
    grades: NDArray[np.uint8],
) -> None:
    longest = 0
    for parcel in range(len(offsets) - 1):
        longest = max(longest, offsets[parcel + 1] - offsets[parcel])
    earlier = np.empty(longest)
    for parcel in range(len(offsets) - 1):
        own = slice(offsets[parcel], offsets[parcel + 1])
        _grade_spikes(days[own], values[own], grades[own])
        _grade_dips(days[own], values[own], grades[own], earlier)
        _spare_troughs(days[own], values[own], grades[own])


@njit(cache=True, nogil=True)
def _grade_spikes(
    days: NDArray[np.int32], values: NDArray[np.float32], grades: NDArray[np.uint8]
) -> None:
    """A clear day amid clouds looks like a spike, so witnesses must all show ground."""
    for at in range(SPIKE_WITNESSES, len(days) - SPIKE_WITNESSES):
        rise = values[at] - values[at - 1]
        if rise <= NOISE_NDVI + FASTEST_GROWTH_PER_DAY * (days[at] - days[at - 1]):
            continue
        first, last = at - SPIKE_WITNESSES, at + SPIKE_WITNESSES
        alone = days[at] - days[first] <= MEMORY_DAYS and days[last] - days[at] <= MEMORY_DAYS
        for other in range(first, last + 1):
            if other != at and not BELOW_SOIL_NDVI <= values[other] < values[at] - SPIKE_NDVI:
                alone = False
        if alone:
            grades[at] = CERTAIN


@njit(cache=True, nogil=True)
def _grade_dips(
    days: NDArray[np.int32],
    values: NDArray[np.float32],
    grades: NDArray[np.uint8],
    earlier: NDArray[np.float64],
) -> None:
    """Bounds from all earlier and later observations reach across runs of cloudy dates."""
    # Carrying each bound as its value on day 0 makes it a running maximum.
    past, ground = -np.inf, -1
    for at in range(len(days)):
        earlier[at] = past - DRIFT_PER_DAY * days[at]
        if grades[at] != CERTAIN:
            past = max(past, values[at] + DRIFT_PER_DAY * days[at])
            blank = values[at] < BELOW_SOIL_NDVI
            if ground >= 0 and values[ground] - values[at] > PLUNGE_NDVI:
                # No recovery can speak for the newest observation yet.
                waited, newest = days[at] - days[ground], at == len(days) - 1
                if (blank and waited <= PLUNGE_DAYS) or (newest and waited <= QUICK_STEP_DAYS):
                    grades[at] = SUSPECT
            if not blank:
                ground = at

    drifting = brisk = fastest = -np.inf
    for at in range(len(days) - 1, -1, -1):
        if grades[at] == CERTAIN:
            continue
        day, value = days[at], np.float64(values[at])
        fall = earlier[at] - value
        rise = drifting + DRIFT_PER_DAY * day - value
        opens = at == 0 or day - days[at - 1] > MEMORY_DAYS
        blank, dips = value < BELOW_SOIL_NDVI, min(fall, rise) > NOISE_NDVI
        grade = DIP if blank or (dips and not opens) else CLEAR
        if blank and rise > NOISE_NDVI and fall > 0 and not opens:
            grade = SUSPECT
        if opens or fall > NOISE_NDVI:
            if fastest + FASTEST_GROWTH_PER_DAY * day - value > NOISE_NDVI:
                grade = CERTAIN
            elif brisk + BRISK_GROWTH_PER_DAY * day - value > NOISE_NDVI:
                grade = CERTAIN if blank else SUSPECT
        grades[at] = max(grades[at], grade)
        drifting = max(drifting, value - DRIFT_PER_DAY * day)
        brisk = max(brisk, value - BRISK_GROWTH_PER_DAY * day)
        fastest = max(fastest, value - FASTEST_GROWTH_PER_DAY * day)


@njit(cache=True, nogil=True)
def _spare_troughs(
    days: NDArray[np.int32], values: NDArray[np.float32], grades: NDArray[np.uint8]
) -> None:
    """A low value that is no lower than a credible one before it is the ground between crops."""
    for at in range(1, len(days)):
        credible = grades[at - 1] < SUSPECT and days[at] - days[at - 1] <= MEMORY_DAYS
        level = -NOISE_NDVI <= values[at] - values[at - 1] <= SPIKE_NDVI
        if credible and level and values[at] >= BELOW_SOIL_NDVI:
            grades[at] = CLEAR

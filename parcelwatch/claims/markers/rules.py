"""The rule for each marker, on one parcel's observations.

A rule appends (kind, first day, last day) to `found` from row `count`, and returns the new count.
The kernels share this file because numba's cache notices changes to a kernel's own file only.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.marker_kinds import Marker
from parcelwatch.claims.votes import ABSTAIN, NO, YES

MOWING, BARE_SOIL, HARVEST, NO_FARMING, NOT_UNIFORM = range(len(Marker))

SNOW_NDVI = 0.05
BARE_NDVI = 0.25
STUBBLE_NDVI = 0.38
GREEN_NDVI = 0.5
JITTER_NDVI = 0.05
FADING_PER_DAY = 0.003
MAX_GAP_DAYS = 35  # one missed pass of a 16-day satellite
CLOSE_GAP_DAYS = 20  # a cut can grow back unseen in a longer gap

WINTER_LATITUDE = 35.0
YEAR_DAYS = 365.2425
NORTHERN_MIDWINTER_DAY = 14
HALF_WINTER_DAYS = 60

HARVEST_FALL_NDVI = 0.3
HARVEST_FALL_DAYS = 50
HARVEST_PER_DAY = 0.008
ABRUPT_PER_DAY = 0.012  # faster than a drought browns a field
STAYS_DOWN_DAYS = 10

CUT_NDVI = 0.12
CUT_PER_DAY = 0.008
MIN_REGROWTH_DAYS = 8
REGROWTH_DAYS = 50
SWARD_DAYS = 150
THIN_NDVI = 0.42
THIN_SHARE = 0.2

BARE_DAYS = 10
PATCHY_SPREAD = 0.15
PATCHY_DAYS = 20
PATCHY_DATES = 3

ANY_CUT_NDVI = 0.07
ANY_CROP_NDVI = 0.15
SEASON_DAYS = 200
SEASON_WITHOUT_WINTER_DAYS = 330

Days = NDArray[np.int32]
Values = NDArray[np.float32]
Found = NDArray[np.int32]


@njit(cache=True, nogil=True)
def vote_on_fading(
    offsets: NDArray[np.int64], days: Days, values: Values, votes: NDArray[np.uint8]
) -> None:
    """A green parcel says whether it is fading. A young crop that grows speaks against drought."""
    for parcel in range(len(offsets) - 1):
        for at in range(offsets[parcel], offsets[parcel + 1]):
            votes[at] = ABSTAIN
            if at > offsets[parcel] and values[at - 1] > STUBBLE_NDVI:
                fading = values[at - 1] - values[at] > FADING_PER_DAY * (days[at] - days[at - 1])
                votes[at] = YES if fading else NO
            elif at > offsets[parcel] and values[at] - values[at - 1] > JITTER_NDVI:
                votes[at] = NO


@njit(cache=True, nogil=True)
def mark_parcels(
    offsets: NDArray[np.int64],
    days: Days,
    values: Values,
    all_fade: NDArray[np.bool_],
    latitude: NDArray[np.float64],
    spread_offsets: NDArray[np.int64],
    spread_days: Days,
    spreads: Values,
    found: Found,
    counts: NDArray[np.int64],
) -> int:
    count = 0
    for parcel in range(len(counts)):
        own = slice(offsets[parcel], offsets[parcel + 1])
        known = slice(spread_offsets[parcel], spread_offsets[parcel + 1])
        seen, ndvi, start = days[own], values[own], count
        count = _cuts(seen, ndvi, all_fade[own], latitude[parcel], found, count)
        count = _bare_spells(seen, ndvi, latitude[parcel], found, count)
        count = _idle_season(seen, ndvi, latitude[parcel], found, count)
        count = _patchy_spells(seen, spread_days[known], spreads[known], found, count)
        counts[parcel] = count - start
    return count


@njit(cache=True, nogil=True)
def _append(found: Found, count: int, kind: int, first_day: int, last_day: int) -> int:
    found[count, 0], found[count, 1], found[count, 2] = kind, first_day, last_day
    return count + 1


@njit(cache=True, nogil=True)
def _is_winter(day: int, latitude: float) -> bool:
    if abs(latitude) < WINTER_LATITUDE:
        return False
    years = (day - NORTHERN_MIDWINTER_DAY) / YEAR_DAYS + (0.5 if latitude < 0 else 0.0)
    return bool(abs(years - np.rint(years)) * YEAR_DAYS < HALF_WINTER_DAYS)


@njit(cache=True, nogil=True)
def _cuts(
    days: Days,
    values: Values,
    all_fade: NDArray[np.bool_],
    latitude: float,
    found: Found,
    count: int,
) -> int:
    """Harvests and mowings. The last observation proves neither: it may be a cloud."""
    free = 0  # earlier observations belong to an event already found
    for low in range(1, len(days) - 1):
        if values[low] >= values[low - 1] or values[low] < SNOW_NDVI:
            continue
        kind, top = MOWING, -1
        if values[low - 1] - values[low] > CUT_NDVI / 2:
            top = _mowing_start(days, values, all_fade, free, low)
            if top >= 0 and not _is_sward(days, values, latitude, days[low]):
                top = -1
        if top < 0 and values[low] <= STUBBLE_NDVI:
            kind, top = HARVEST, _harvest_start(days, values, all_fade, free, low)
        if top >= 0 and not _is_winter(days[low], latitude):
            count = _append(found, count, kind, days[top], days[low])
            free = low + 1
    return count


@njit(cache=True, nogil=True)
def _harvest_start(
    days: Days, values: Values, all_fade: NDArray[np.bool_], free: int, low: int
) -> int:
    """The last green observation before a fall to stubble that lasts, or -1."""
    steep = abrupt = shared = False
    for top in range(low - 1, free - 1, -1):
        step_days = days[top + 1] - days[top]
        if step_days > MAX_GAP_DAYS or days[low] - days[top] > HARVEST_FALL_DAYS:
            break
        step = values[top] - values[top + 1]
        steep = steep or step > HARVEST_PER_DAY * step_days
        abrupt = abrupt or step > JITTER_NDVI + ABRUPT_PER_DAY * step_days
        shared = shared or all_fade[top + 1]
        fall = values[top] - values[low]
        if values[top] < GREEN_NDVI or fall < HARVEST_FALL_NDVI:
            continue
        if not (abrupt if shared else steep):
            continue
        for after in range(low + 1, len(days)):
            unseen = days[after] - days[after - 1] > MAX_GAP_DAYS
            if unseen or values[after] > values[top] - fall / 3:
                break
            if days[after] - days[low] >= STAYS_DOWN_DAYS:
                return top
        break
    return -1


@njit(cache=True, nogil=True)
def _mowing_start(
    days: Days, values: Values, all_fade: NDArray[np.bool_], free: int, low: int
) -> int:
    """The observation before a cut that then grows back, or -1."""
    top = low - 1
    # A parcel may be mown over two passes.
    if values[top] - values[low] < CUT_NDVI and top > 0:
        top -= 1
    fall, fall_days = values[top] - values[low], days[low] - days[top]
    if top < free or values[top] < GREEN_NDVI or fall_days > CLOSE_GAP_DAYS:
        return -1
    if fall < max(CUT_NDVI, CUT_PER_DAY * fall_days) or all_fade[top + 1] or all_fade[low]:
        return -1
    regrown = False
    for after in range(low + 1, len(days)):
        waited = days[after] - days[low]
        if waited > REGROWTH_DAYS:
            break
        if waited < MIN_REGROWTH_DAYS:
            if values[after] > values[top] - fall / 4:
                return -1  # haze
        elif values[after] > values[top] - fall / 2:
            regrown = True
    return top if regrown and values[low] > BARE_NDVI else -1


@njit(cache=True, nogil=True)
def _is_sward(days: Days, values: Values, latitude: float, day: int) -> bool:
    """Whether the parcel stays green around `day`, as a meadow does and a sown crop does not."""
    seen = thin = 0
    for at in range(len(days)):
        if abs(days[at] - day) <= SWARD_DAYS and not _is_winter(days[at], latitude):
            seen += 1
            thin += values[at] < THIN_NDVI
    return thin <= THIN_SHARE * seen


@njit(cache=True, nogil=True)
def _bare_spells(days: Days, values: Values, latitude: float, found: Found, count: int) -> int:
    """Not in winter, when thin snow makes a meadow look like soil."""
    first = 0
    for at in range(len(days) + 1):
        bare = at < len(days) and SNOW_NDVI <= values[at] <= BARE_NDVI
        bare = bare and not _is_winter(days[at], latitude)
        if bare and (at == first or days[at] - days[at - 1] <= MAX_GAP_DAYS):
            continue
        if at > first and days[at - 1] - days[first] >= BARE_DAYS:
            count = _append(found, count, BARE_SOIL, days[first], days[at - 1])
        first = at if bare else at + 1
    return count


@njit(cache=True, nogil=True)
def _idle_season(days: Days, values: Values, latitude: float, found: Found, count: int) -> int:
    """A whole growing season, closely watched, with no hint of a cut or of a crop."""
    needed = SEASON_WITHOUT_WINTER_DAYS if abs(latitude) < WINTER_LATITUDE else SEASON_DAYS
    lowest, highest = np.inf, -np.inf
    watched_from = first = last = -1
    for at in range(len(days)):
        if _is_winter(days[at], latitude):
            watched_from = -1
            continue
        lowest, highest = min(lowest, values[at]), max(highest, values[at])
        if lowest < SNOW_NDVI or (lowest <= STUBBLE_NDVI and highest - lowest > ANY_CROP_NDVI):
            return count
        if at > 0 and values[at - 1] - values[at] > ANY_CUT_NDVI:
            return count
        if watched_from < 0 or days[at] - days[at - 1] > CLOSE_GAP_DAYS:
            watched_from = at
        if days[at] - days[watched_from] >= needed:
            first, last = watched_from, at
    return count if first < 0 else _append(found, count, NO_FARMING, days[first], days[last])


@njit(cache=True, nogil=True)
def _patchy_spells(days: Days, spread_days: Days, spreads: Values, found: Found, count: int) -> int:
    """Only on dates that the series kept: the edge of a cloud makes any parcel patchy."""
    kept = dates = first_day = last_day = 0
    for at in range(len(spread_days) + 1):
        patchy = False
        if at < len(spread_days):
            while kept < len(days) and days[kept] < spread_days[at]:
                kept += 1
            if kept == len(days) or days[kept] != spread_days[at]:
                continue
            patchy = spreads[at] >= PATCHY_SPREAD
        if not patchy or spread_days[at] - last_day > MAX_GAP_DAYS:
            if dates >= PATCHY_DATES and last_day - first_day >= PATCHY_DAYS:
                count = _append(found, count, NOT_UNIFORM, first_day, last_day)
            dates = 0
        if patchy:
            last_day = spread_days[at]
            first_day = first_day if dates else last_day
            dates += 1
    return count

"""Irregular series on common dates."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.series import NDVI_SCALE, Series

MAX_GRID_DATES = 75  # a year of Sentinel-2 passes
ANY_GAP = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Grid:
    days: NDArray[np.int32]  # since 1970-01-01
    values: NDArray[np.float32]  # a row per parcel; NaN throughout where it was never observed


def fill_grid(series: Series, *, max_dates: int = MAX_GRID_DATES) -> Grid:
    """NDVI on the observed dates, evenly thinned to `max_dates`, to four decimals.

    Gaps of any length are filled linearly, and the first and last values are held.
    """
    days = distinct_days(series)
    if len(days) > max_dates:
        days = days[np.rint(np.linspace(0, len(days) - 1, max_dates)).astype(np.int64)]
    values = resample(series, np.arange(len(series)), days, hold_ends=True)
    values /= NDVI_SCALE
    return Grid(days, values)


def distinct_days(series: Series) -> NDArray[np.int32]:
    if not len(series.days):
        return series.days
    first = series.days.min()
    seen = np.zeros(series.days.max() - first + 1, dtype=np.bool_)
    seen[series.days - first] = True
    return (np.flatnonzero(seen) + first).astype(np.int32)


def resample(
    series: Series,
    rows: NDArray[np.int64],
    days: NDArray[np.int32],
    *,
    max_gap_days: int = ANY_GAP,
    hold_ends: bool = False,
    subdivisions: int = 1,
) -> NDArray[np.float32]:
    """The parcels `rows` on ascending `days`, NaN where they have no value.

    Values are whole multiples of 1 / (NDVI_SCALE * subdivisions), so that sums of them are exact.
    """
    table = np.full((len(rows), len(days)), np.nan, dtype=np.float32)
    packed = series.offsets, series.days, series.values
    _resample(*packed, rows, days, max_gap_days, hold_ends, subdivisions, table)
    return table


@njit(cache=True, nogil=True, error_model="numpy")
def _resample(
    offsets: NDArray[np.int64],
    observed: NDArray[np.int32],
    values: NDArray[np.float32],
    rows: NDArray[np.int64],
    days: NDArray[np.int32],
    max_gap_days: int,
    hold_ends: bool,
    subdivisions: int,
    table: NDArray[np.float32],
) -> None:
    for position in range(len(rows)):
        first, last = offsets[rows[position]], offsets[rows[position] + 1] - 1
        if last < first:
            continue
        after = first
        for column in range(len(days)):
            day = days[column]
            while after < last and observed[after] < day:
                after += 1
            value = np.rint(np.float64(values[after]) * NDVI_SCALE)
            if day < observed[first] or day > observed[last]:
                if not hold_ends:
                    continue
            elif day != observed[after]:
                gap = observed[after] - observed[after - 1]
                if gap > max_gap_days:
                    continue
                before = np.rint(np.float64(values[after - 1]) * NDVI_SCALE)
                value = before + (value - before) * (day - observed[after - 1]) / gap
            table[position, column] = np.rint(value * subdivisions)

"""How far each day's wet hours carried a rust infection (Magarey, Sutton and Thayer 2005)."""

import numpy as np
import pandas as pd

from parcelwatch.weather.quality import Floats

COLDEST_C, BEST_C, HOTTEST_C = 15.0, 22.0, 28.5  # germination, Nutman and Roberts 1963
FEWEST_WET_HOURS, MOST_WET_HOURS = 6, 24
WET_SHARE_PERCENT, WET_HUMIDITY_PERCENT, WET_RAIN_MM = 50, 90, 0.2
RAINLESS_HUMIDITY_PERCENT = 70  # below it, an hour without a rain reading still counts as dry
HOURS_FOR_TEMPERATURE = 18
TOLERANCE = 1e-9
HOUR = pd.Timedelta(hours=1)
INPUTS = [
    *("air_temperature", "air_temperature_min", "air_temperature_max"),
    *("relative_humidity", "precipitation", "leaf_wetness"),
]
COLUMNS = [
    *("index_low", "index_high", "wet_hours", "missing_hours", "wetness", "infection_day"),
    *("mean_c", "min_c", "max_c", "rain_mm"),
]


def temperature_response(air_c: Floats) -> Floats:
    """1 at the best temperature, 0 at and beyond the limits."""
    air_c = np.clip(air_c, COLDEST_C, HOTTEST_C)
    below, above = BEST_C - COLDEST_C, HOTTEST_C - BEST_C
    return (HOTTEST_C - air_c) / above * ((air_c - COLDEST_C) / below) ** (below / above)


def daily_infection(hours: pd.DataFrame | None, timezone: str) -> pd.DataFrame:
    """A row for each local noon-to-noon day, indexed by the `date` on which it ends.

    The index is a range where hours are missing. `rain_mm` adds up the hours that were read.
    """
    if hours is None or hours.empty:
        return pd.DataFrame(columns=COLUMNS, index=pd.Index([], name="date"))
    dates, exists, grids = _by_day(hours, timezone)
    air_c, lowest_c, highest_c, humidity, rain_mm, wet_share = grids
    measured, rain_read = ~np.isnan(wet_share), ~np.isnan(rain_mm)
    seems_wet = (humidity >= WET_HUMIDITY_PERCENT) | (rain_mm >= WET_RAIN_MM - TOLERANCE)
    seems_dry = humidity < np.where(rain_read, WET_HUMIDITY_PERCENT, RAINLESS_HUMIDITY_PERCENT)
    wet = np.where(measured, wet_share >= WET_SHARE_PERCENT, seems_wet)
    known = measured | seems_wet | seems_dry
    air_read = ~np.isnan(air_c)
    response = temperature_response(air_c)
    gain = np.where(response > 0, np.maximum(response / FEWEST_WET_HOURS, 1 / MOST_WET_HOURS), 0)
    low = _peak_progress(wet, gain)
    high = _peak_progress(wet | (exists & ~known), np.where(air_read, gain, 1 / FEWEST_WET_HOURS))
    wetness = np.full(len(dates), None)
    wetness[measured.any(axis=1)] = "measured"
    wetness[(known & ~measured).any(axis=1)] = "estimated"
    infected = np.full(len(dates), None)
    infected[low == 1], infected[high < 1] = True, False
    air_hours = air_read.sum(axis=1)
    temperatures = (
        np.nansum(air_c, axis=1) / np.maximum(air_hours, 1),
        np.fmin.reduce(np.fmin(air_c, lowest_c), axis=1),
        np.fmax.reduce(np.fmax(air_c, highest_c), axis=1),
    )
    index = pd.Index(dates, name="date")
    columns = (
        low,
        high,
        wet.sum(axis=1),
        (exists & (~known | (wet & ~air_read))).sum(axis=1),
        pd.Series(wetness, index, dtype=object),
        infected,
        *np.where(air_hours >= HOURS_FOR_TEMPERATURE, temperatures, np.nan),
        np.where(rain_read.any(axis=1), np.nansum(rain_mm, axis=1), np.nan),
    )
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), index)


def days_between(daily: pd.DataFrame, first: object, stop: object) -> pd.DataFrame:
    """The rows from the date `first` up to, but without, the date `stop`."""
    return daily[(daily.index >= first) & (daily.index < stop)]


def _by_day(hours: pd.DataFrame, timezone: str) -> tuple[np.ndarray, np.ndarray, Floats]:
    """The dates, which of a day's slots exist (clocks change), and INPUTS by day and slot."""
    margin = 26
    ends = pd.date_range(hours.index[0] - margin * HOUR, hours.index[-1] + margin * HOUR, freq="h")
    starts = (ends - HOUR).tz_convert(timezone).tz_localize(None)
    days = (starts + 12 * HOUR).to_numpy().astype("M8[D]")
    inside = (days >= days[margin]) & (days <= days[-margin - 1])
    dates, firsts, rows = np.unique(days[inside], return_index=True, return_inverse=True)
    slots = np.arange(len(rows)) - firsts[rows]
    exists = np.zeros((len(dates), slots.max() + 1), bool)
    exists[rows, slots] = True
    grids = np.full((len(INPUTS), *exists.shape), np.nan)
    grids[:, rows, slots] = hours.reindex(index=ends[inside], columns=INPUTS).to_numpy(float).T
    return dates.astype(object), exists, grids


def _peak_progress(wet: np.ndarray, gain: Floats) -> Floats:
    total = np.cumsum(wet * gain, axis=1)
    dried = ~wet & ~np.roll(wet, 1, axis=1)
    peak = (total - np.maximum.accumulate(total * dried, axis=1)).max(axis=1)
    return np.where(peak >= 1 - TOLERANCE, 1.0, peak)

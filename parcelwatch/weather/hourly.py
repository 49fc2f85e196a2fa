"""Readings as hours. Hour H covers (H - 1 h, H] in UTC, and knows nothing after H."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.weather.humidity import dew_point_c
from parcelwatch.weather.quality import AIR_TEMPERATURES, Fault, Floats, faults_of
from parcelwatch.weather.times import HOUR_S, epoch_seconds
from parcelwatch.weather.variables import TEMPERATURE, VARIABLES

_, LOWEST, HIGHEST = AIR_TEMPERATURES
WITH_EXTREMES = "relative_humidity", "solar_radiation", "wind_speed"
CLIPPED = {"relative_humidity": (0, 100), "solar_radiation": (0, np.inf)}
STEPS_REMEMBERED = 11


def hourly(readings: pd.DataFrame, *, extremes: bool = False) -> pd.DataFrame:
    """Every variable for every hour from the first reading to the last, with NaN for unknown.

    Marked values are left out. `extremes` adds `_min` and `_max` of `WITH_EXTREMES`.
    """
    seconds = epoch_seconds(readings["time"])
    ends = np.ceil(seconds / HOUR_S).astype(np.int64)
    hours = np.arange(ends[0], ends[-1] + 1) if len(ends) else ends
    unknown = np.full(len(hours), np.nan)
    columns, lows, highs = (dict.fromkeys(VARIABLES, unknown) for _ in range(3))
    needed_of_all = _readings_needed(seconds, hours)
    for name in VARIABLES:
        if name not in readings:
            continue
        values = readings[name].to_numpy(float)
        known = ~np.isnan(values)
        needed = needed_of_all if known.all() else _readings_needed(seconds[known], hours)
        good = known & (faults_of(name, seconds, values) == Fault.NONE)
        if good.any():
            values = np.clip(values[good], *CLIPPED.get(name, (-np.inf, np.inf)))
            columns[name], lows[name], highs[name] = _summary(
                name, values, ends[good] - hours[0], needed
            )
    columns[LOWEST] = np.fmin(lows[LOWEST], lows[TEMPERATURE])
    columns[HIGHEST] = np.fmax(highs[HIGHEST], highs[TEMPERATURE])
    derived_c = dew_point_c(columns[TEMPERATURE], columns["relative_humidity"])
    columns["dew_point"] = np.where(np.isnan(columns["dew_point"]), derived_c, columns["dew_point"])
    for name in WITH_EXTREMES if extremes else ():
        columns |= {f"{name}_min": lows[name], f"{name}_max": highs[name]}
    index = pd.DatetimeIndex(hours.astype("M8[h]").astype("M8[us]"), tz="UTC", name="time")
    return pd.DataFrame(np.array(list(columns.values())).T, index, list(columns))


def _readings_needed(seconds: Floats, hours: NDArray[np.int64]) -> Floats:
    """Half of what each hour should hold, at the median of the latest steps up to its end."""
    steps_s = np.concatenate([np.full(STEPS_REMEMBERED + 1, np.inf), np.diff(seconds)])
    seen = np.searchsorted(seconds, hours * HOUR_S, "right")
    latest_s = np.sort(steps_s[seen[:, None] + np.arange(STEPS_REMEMBERED)])
    middle = np.clip(seen - 2, 0, STEPS_REMEMBERED - 1) // 2
    return np.maximum(np.round(HOUR_S / latest_s[np.arange(len(hours)), middle]) / 2, 1)


def _summary(name: str, values: Floats, slots: NDArray[np.int64], needed: Floats) -> Floats:
    """Rows of the hour's value, its lowest reading and its highest."""
    starts = np.flatnonzero(np.diff(slots, prepend=-1))
    counts = np.diff(starts, append=len(slots))
    if name == "wind_direction":
        arrows = np.add.reduceat(np.exp(1j * np.radians(values)), starts)
        value = np.where(abs(arrows) > 1e-9, np.angle(arrows, deg=True).round(9) % 360, np.nan)
    else:
        value = np.add.reduceat(values, starts) / (1 if name == "precipitation" else counts)
    summary = np.full((3, len(needed)), np.nan)
    figures = value, np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    summary[:, slots[starts]] = np.where(counts >= needed[slots[starts]], figures, np.nan)
    return summary

"""The night that each hour of issue looks ahead to, and its lowest temperature."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.frost.blend import Path
from parcelwatch.frost.features import Floats, later
from parcelwatch.frost.forecast import LEADS
from parcelwatch.weather.station import Station
from parcelwatch.weather.sun import night_of
from parcelwatch.weather.variables import TEMPERATURE

HOUR = pd.Timedelta(hours=1)
EVENING_HOUR = 18
# Errors of the minimum are kept apart by how many hours remain until the night ends.
STAGE_FROM_HOURS = (3, 7, 12, 18)
STAGES = len(STAGE_FROM_HOURS) + 1
LEAST_OBSERVED_SHARE = 0.8


class Lowest(NamedTuple):
    lead: NDArray[np.int64]
    temperature_c: Floats
    spread_c: Floats
    stage: NDArray[np.int64]


def night_leads(times: pd.DatetimeIndex, station: Station) -> NDArray[np.bool_]:
    """For each of these consecutive hours, the leads whose hour overlaps its night."""
    within = np.zeros((len(times), len(LEADS)), bool)
    row = 0
    while row < len(times):
        now = times[row]
        start, end = ((at - now) / HOUR for at in night_of(now.to_pydatetime(), station))
        ahead = np.arange(min(max(int(np.ceil(end)), 1), len(times) - row))[:, None] + LEADS
        within[row : row + len(ahead)] = (ahead > start) & (ahead - 1 < end)
        row += len(ahead)
    return within


def foreseen_lowest(path: Path, within: NDArray[np.bool_]) -> Lowest:
    rows = np.arange(len(within))
    at = np.where(within & np.isfinite(path.temperature_c), path.temperature_c, np.inf).argmin(1)
    stage = np.digitize((within * LEADS).max(axis=1), STAGE_FROM_HOURS)
    return Lowest(LEADS[at], path.temperature_c[rows, at], path.spread_c[rows, at], stage)


def observed_lowest(hours: pd.DataFrame, within: NDArray[np.bool_]) -> Floats:
    """The lowest reading that came, or NaN if too much of the night is missing."""
    lowest_c = later(np.fmin(hours["air_temperature_min"], hours[TEMPERATURE]).to_numpy(float))
    seen = within & np.isfinite(lowest_c)
    enough = seen.sum(axis=1) > LEAST_OBSERVED_SHARE * within.sum(axis=1)
    return np.where(enough, np.where(seen, lowest_c, np.inf).min(axis=1), np.nan)


def is_evening(times: pd.DatetimeIndex, station: Station) -> NDArray[np.bool_]:
    return np.asarray(times.tz_convert(station.timezone).hour == EVENING_HOUR)

"""What a plot's attributes and a scouting visit can plausibly be."""

from datetime import datetime

import numpy as np
from numpy.typing import ArrayLike, NDArray

# No plantation is thinner than 100 plants/ha, and "7.000" must not pass as 7.
SITE_RANGES = {"density": (100.0, 30_000.0), "shade": (0.0, 100.0), "ph": (2.0, 11.0)}
MAX_LEAVES = 30_000
ROUNDING_POINTS = 0.51  # an incidence may have been rounded to a whole percent
CLOCK_AHEAD_H = 3  # of the sun, at most
DATE_LINE = -168  # Samoa and Tonga keep the date of Asia


def site_range(key: str) -> tuple[float, float]:
    return SITE_RANGES.get(key, (-1e9, 1e9))


def latest_day(now: datetime, longitude: ArrayLike) -> NDArray[np.datetime64]:
    """The latest date that it can now be there, since a parcel has no time zone."""
    east = (np.asarray(longitude) - DATE_LINE) % 360 + DATE_LINE
    hours = now.timestamp() / 3600 + east / 15 + CLOCK_AHEAD_H
    return (hours // 24).astype(int).astype("datetime64[D]")

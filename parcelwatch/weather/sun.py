"""The sun's height and the night's limits, from the Astronomical Almanac's short formulas."""

from datetime import UTC, datetime

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parcelwatch.weather.station import Station
from parcelwatch.weather.times import DAY_S, HOUR_S, epoch_seconds

NOON_2000_S = 946_728_000
HORIZON = np.radians(-0.833)  # the upper rim, with refraction
# Polar days keep two hours of night, and polar nights four hours of day.
HALF_DAY_LIMITS_S = 2 * HOUR_S, 11 * HOUR_S


def sun_elevation(times: ArrayLike, latitude: float, longitude: float) -> NDArray[np.float64]:
    """Degrees above the horizon."""
    declination, hour_angle = _position(epoch_seconds(times), longitude)
    north = np.radians(latitude)
    sine = np.sin(north) * np.sin(declination)
    sine += np.cos(north) * np.cos(declination) * np.cos(hour_angle)
    return np.degrees(np.arcsin(np.clip(sine, -1, 1)))


def night_of(moment: datetime, station: Station) -> tuple[datetime, datetime]:
    """Sunset and an hour after sunrise, in UTC, of the night under way or else the coming one."""
    now_s = moment.timestamp()
    noons_s = (now_s // DAY_S + np.arange(-2, 4) + 0.5 - station.longitude / 360) * DAY_S
    declination, hour_angle = _position(noons_s, station.longitude)
    noons_s -= hour_angle / (2 * np.pi) * DAY_S
    north = np.radians(station.latitude)
    cosine = np.sin(HORIZON) - np.sin(north) * np.sin(declination)
    cosine /= np.cos(north) * np.cos(declination)
    half_day_s = np.arccos(np.clip(cosine, -1, 1)) / (2 * np.pi) * DAY_S
    half_day_s = np.clip(half_day_s, *HALF_DAY_LIMITS_S)
    nights_s = np.array([(noons_s + half_day_s)[:-1], (noons_s - half_day_s)[1:] + HOUR_S])
    nights_s = np.round(nights_s / 60) * 60
    start_s, end_s = nights_s[:, np.argmax(nights_s[1] > now_s)]
    return datetime.fromtimestamp(start_s, UTC), datetime.fromtimestamp(end_s, UTC)


def _position(
    seconds: NDArray[np.float64], longitude: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Declination, and hour angle from -pi to pi."""
    days = (seconds - NOON_2000_S) / DAY_S
    anomaly = np.radians(357.529 + 0.98560028 * days)
    along = 280.459 + 0.98564736 * days + 1.915 * np.sin(anomaly) + 0.02 * np.sin(2 * anomaly)
    along, tilt = np.radians(along), np.radians(23.436)
    ascension = np.arctan2(np.cos(tilt) * np.sin(along), np.cos(along))
    hour_angle = np.radians(280.46062 + 360.98564737 * days + longitude) - ascension
    return np.arcsin(np.sin(tilt) * np.sin(along)), (hour_angle + np.pi) % (2 * np.pi) - np.pi

"""Invented weather. A moment's values do not depend on when, or with which others, it is asked."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from parcelwatch.frost.levels import LAPSE_C_PER_M
from parcelwatch.weather.humidity import relative_humidity
from parcelwatch.weather.station import Station
from parcelwatch.weather.sun import sun_elevation

STEP = pd.Timedelta(minutes=10)
STEPS_PER_DAY = 144
SPIN_UP = pd.Timedelta(days=3)  # longer than everything that the air remembers
WAVES = 24

# From times to how far a clear, calm spell has replaced the usual weather: 0 to 1.
Spell = Callable[[pd.DatetimeIndex], np.ndarray]


@dataclass(frozen=True)
class Climate:
    """Without seasons, except for the sun's. Places in one climate share its fronts."""

    name: str
    sea_level_c: float  # under cloud
    swing_c: float  # from one air mass to the next
    day_heating_c: float
    night_cooling_c: float
    cloudiness: float  # 0 to 1
    dryness_c: float  # from the air mass down to its dew point, under a clear sky
    wind_m_s: float
    rain_mm_h: float
    spell_c: float = 0  # how much warmer a clear spell's air is


def weather(
    place: Station,
    climate: Climate,
    times: pd.DatetimeIndex,
    *,
    pooling_c: float = 0,
    spell: Spell | None = None,
) -> pd.DataFrame:
    """A station frame, for `times` with a `freq` that is a multiple of STEP.

    `pooling_c` is how much colder the place gets on a clear, calm night.
    """
    grid = pd.date_range(times[0] - SPIN_UP, times[-1], freq=STEP)
    hours = ((grid - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(hours=1)).to_numpy()
    usual = 1 - spell(grid) if spell else np.ones(len(grid))

    def regional(what: str, period_h: float) -> np.ndarray:
        return _waves(f"{climate.name} {what}", period_h, hours)

    def local(what: str, period_h: float) -> np.ndarray:
        return _waves(f"{place.name} {what}", period_h, hours)

    fronts = regional("fronts", 170)
    moist = fronts + 0.3 * regional("cloud", 14) + 4 * (climate.cloudiness - 0.5)
    cloud = usual * (1 + np.tanh(1.3 * moist + 0.15 * local("cloud", 1.5))) / 2
    showers = np.maximum(moist - 1 + 0.5 * regional("showers", 3), 0) * cloud**4

    sun = np.maximum(np.sin(np.radians(sun_elevation(grid, place.latitude, place.longitude))), 0)
    noon_sun = pd.Series(sun).rolling(STEPS_PER_DAY, min_periods=1).max().to_numpy()
    daylight, let_through = sun / np.maximum(noon_sun, 0.05), 1 - 0.8 * cloud**2
    breeze = usual * climate.wind_m_s * np.exp(0.35 * fronts + 0.35 * regional("wind", 20))
    wind = (0.35 + breeze * (0.6 + 0.4 * cloud) + daylight) * np.exp(0.2 * local("gusts", 0.8))
    radiating = (1 - cloud) * np.exp(-breeze / 9) * np.maximum(1 - 2.5 * daylight, 0)

    air_mass = climate.sea_level_c - LAPSE_C_PER_M * (place.altitude_m or 0)
    air_mass += usual * climate.swing_c * regional("air", 260) + (1 - usual) * climate.spell_c
    temperature = (
        air_mass
        + climate.day_heating_c * _lagged(daylight * let_through, 2.2)
        - (climate.night_cooling_c + pooling_c) * _lagged(radiating, 3)
        - _lagged(np.minimum(showers, 1.5), 1)
        + 0.2 * local("eddies", 2)
        + 0.2 * local("drift", 15)
    )
    dew_point = air_mass - climate.dryness_c * _lagged(
        1 - 0.8 * cloud - np.minimum(showers, 0.2), 2
    )
    dew_point += 0.5 * regional("vapour", 30)
    # Dew takes water out of the air as the two meet.
    dew_point = temperature - np.logaddexp(temperature - dew_point, 0) - 0.2
    rain_steps = pd.Timedelta(times.freq) // STEP
    rain_mm = np.convolve(showers, np.ones(rain_steps))[: len(grid)] * climate.rain_mm_h / 6
    frame = pd.DataFrame(
        {
            "air_temperature": temperature.round(1),
            "relative_humidity": np.round(relative_humidity(temperature, dew_point)),
            "wind_speed": wind.round(1),
            "solar_radiation": (1000 * sun**1.15 * let_through).round(),
            "precipitation": rain_mm.round(1),
        },
        index=grid,
    )
    return frame.loc[times].rename_axis("time").reset_index()


def _waves(seed: str, period_h: float, hours: np.ndarray) -> np.ndarray:
    """Smooth noise with mean 0 and standard deviation 1."""
    rng = np.random.default_rng(zlib.crc32(seed.encode()))
    speeds = 2 * np.pi / (period_h * rng.lognormal(0, 0.5, WAVES))
    phases = rng.uniform(0, 2 * np.pi, WAVES)
    return np.cos(np.outer(hours, speeds) + phases).sum(axis=1) * np.sqrt(2 / WAVES)


def _lagged(values: np.ndarray, lag_h: float) -> np.ndarray:
    weights = np.exp(-np.arange(STEPS_PER_DAY) / (6 * lag_h))
    return np.convolve(values, weights / weights.sum())[: len(values)]

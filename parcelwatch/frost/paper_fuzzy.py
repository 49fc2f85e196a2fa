"""The paper's 17 hourly attributes as nine trapezoids, scaled for measuring distances."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.weather.hourly import WITH_EXTREMES
from parcelwatch.weather.humidity import saturation_kpa, vapour_kpa
from parcelwatch.weather.times import HOUR_S
from parcelwatch.weather.variables import TEMPERATURE

Floats = NDArray[np.float64]

CORE_SHARE = 0.05


def trapezoids(lowest: Floats, mean: Floats, highest: Floats) -> Floats:
    """Four corners on a new last axis. An unknown extreme is the mean."""
    lowest, highest = np.fmin(lowest, mean), np.fmax(highest, mean)
    half_core = CORE_SHARE * np.abs(mean)
    corners = np.stack([lowest, mean - half_core, mean + half_core, highest], -1)
    return np.clip(corners, lowest[..., None], highest[..., None])


def attributes(hours: pd.DataFrame) -> Floats:
    """Hours by attributes by corners. The ninth attribute, wind direction, is an angle."""
    air_c, humidity = hours[TEMPERATURE], hours["relative_humidity"]
    fuzzy = [
        trapezoids(*hours.reindex(columns=[f"{name}_min", name, f"{name}_max"]).to_numpy(float).T)
        for name in (TEMPERATURE, *WITH_EXTREMES)
    ]
    crisp = [
        hours["solar_radiation"] * HOUR_S,  # accumulated
        hours["precipitation"],
        hours["dew_point"],
        saturation_kpa(air_c) - vapour_kpa(air_c, humidity),
    ]
    return np.stack([*fuzzy, *(np.tile(np.asarray(v, float)[:, None], 4) for v in crisp)], 1)


def scaled(corners: Floats, training: Floats) -> Floats:
    """From 0 to 1 over the training range, which a missing value spans. Constants are dropped."""
    lowest = np.fmin.reduce(training, axis=(0, 2), initial=np.inf)
    span = np.fmax.reduce(training, axis=(0, 2), initial=-np.inf) - lowest
    varies = span > 0
    shares = (corners[:, varies] - lowest[varies, None]) / span[varies, None]
    return np.where(np.isnan(shares).any(-1, keepdims=True), [0.0, 0, 1, 1], shares)


def imprecision(shares: Floats, directions: Floats) -> Floats:
    """Each row's mean trapezoid area: 0 for crisp values, 1 for missing ones."""
    areas = (shares[..., 2:].sum(-1) - shares[..., :2].sum(-1)) / 2
    return np.hstack([areas, np.isnan(directions)]).mean(axis=1)

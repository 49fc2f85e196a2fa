"""Moist air, by the formulas of FAO-56 (Allen et al. 1998). Humidity is in percent."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAGNUS_KPA, MAGNUS_SLOPE, MAGNUS_C = 0.6108, 17.27, 237.3
PSYCHROMETER_PER_C = 0.000665
NEWTON_STEPS = 6


def saturation_kpa(temperature_c: ArrayLike) -> NDArray[np.float64]:
    air_c = np.asarray(temperature_c, float)
    return MAGNUS_KPA * np.exp(MAGNUS_SLOPE * air_c / (air_c + MAGNUS_C))


def vapour_kpa(temperature_c: ArrayLike, humidity: ArrayLike) -> NDArray[np.float64]:
    """Unknown at zero humidity, which only a broken sensor reports."""
    percent = np.asarray(humidity, float)
    share = np.where(percent > 0, np.minimum(percent, 100) / 100, np.nan)
    return saturation_kpa(temperature_c) * share


def dew_point_c(temperature_c: ArrayLike, humidity: ArrayLike) -> NDArray[np.float64]:
    exponent = np.log(vapour_kpa(temperature_c, humidity) / MAGNUS_KPA)
    return MAGNUS_C * exponent / (MAGNUS_SLOPE - exponent)


def relative_humidity(temperature_c: ArrayLike, dew_c: ArrayLike) -> NDArray[np.float64]:
    return np.minimum(100 * saturation_kpa(dew_c) / saturation_kpa(temperature_c), 100)


def wet_bulb_c(
    temperature_c: ArrayLike, humidity: ArrayLike, altitude_m: float | None = None
) -> NDArray[np.float64]:
    """What a wetted bud can cool to. An unknown altitude counts as sea level."""
    air_c, vapour = np.asarray(temperature_c, float), vapour_kpa(temperature_c, humidity)
    kpa_per_c = PSYCHROMETER_PER_C * 101.3 * (1 - 0.0065 * (altitude_m or 0) / 293) ** 5.26
    wet_c = air_c
    for _ in range(NEWTON_STEPS):  # the curve is convex, so this falls straight to the root
        saturated = saturation_kpa(wet_c)
        slope = saturated * MAGNUS_SLOPE * MAGNUS_C / (wet_c + MAGNUS_C) ** 2 + kpa_per_c
        wet_c = wet_c - (saturated - kpa_per_c * (air_c - wet_c) - vapour) / slope
    return wet_c

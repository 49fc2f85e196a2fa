"""Davis WeatherLink states no units and lets each be set apart, so each needs its own proof."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from parcelwatch.weather.humidity import dew_point_c
from parcelwatch.weather.units import to_clean_unit

Values = NDArray[np.float64]

TEMPERATURES = ("air_temperature", "air_temperature_min", "air_temperature_max", "dew_point")
DEW_POINT_TOLERANCE_C = 0.3
SEA_LEVEL_HPA = 870, 1090
# The console stores whole miles an hour, and whole tips of the rain gauge.
ONE_MPH = {"mph": 1, "km/h": 1.609344, "m/s": 0.44704, "knots": 0.868976}
TIPS = {"mm": (0.2, 0.254), "in": (0.01, 0.2 / 25.4)}
MIN_WET_READINGS = 3


def proven_units(values: Mapping[str, Values]) -> dict[str, str]:
    """By variable, the unit that alone explains the file's values."""
    fitting = {"solar_radiation": ["W/m²"]}
    if {"air_temperature", "relative_humidity", "dew_point"} <= set(values):
        scales = [unit for unit in "CF" if _dew_point_agrees(values, unit)]
        fitting |= dict.fromkeys(TEMPERATURES, scales)
    for variable, column in values.items():
        seen = column[column > 0]
        if variable == "pressure" and len(seen):
            low, high = SEA_LEVEL_HPA
            fitting[variable] = [
                unit
                for unit in ("hPa", "mmHg", "inHg")
                if low < to_clean_unit(variable, np.median(seen), unit) < high
            ]
        elif variable == "wind_speed":
            fits = [unit for unit, step in ONE_MPH.items() if _multiples(seen, step, 0.051)]
            fitting[variable] = fits if len(seen) else ["m/s"]  # calm in any unit
        elif variable == "precipitation":
            fitting[variable] = _rain_units(seen)
    return {variable: units[0] for variable, units in fitting.items() if len(units) == 1}


def _dew_point_agrees(values: Mapping[str, Values], unit: str) -> bool:
    air, dew = (
        to_clean_unit(name, values[name], unit) for name in ("air_temperature", "dew_point")
    )
    errors = abs(dew_point_c(air, values["relative_humidity"]) - dew)
    errors = errors[np.isfinite(errors)]
    return bool(len(errors) and np.quantile(errors, 0.9) < DEW_POINT_TOLERANCE_C)


def _rain_units(wet: Values) -> list[str]:
    if not len(wet):
        return ["mm"]  # dry in any unit
    fits = [unit for unit, tips in TIPS.items() if any(_multiples(wet, t, 0.0051) for t in tips)]
    # Millimetres always pass for inches, but rain does not fall in fifths of an inch alone.
    return ["mm"] if "mm" in fits and len(wet) >= MIN_WET_READINGS else fits


def _multiples(values: Values, step: float, tolerance: float) -> bool:
    return bool((abs(values - np.maximum(np.rint(values / step), 1) * step) <= tolerance).all())

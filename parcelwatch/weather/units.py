"""Converts measurements to the units of the clean form."""

import re
import unicodedata

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parcelwatch.weather.variables import VARIABLES

MOISTURE = "moisture"
RAW_COUNT = "count"

# By clean unit: the spellings of another unit, and the factor and shift that convert it.
CONVERSIONS: dict[str, dict[str, tuple[float, float]]] = {
    "°C": {
        "c celsius centigrade cel oc": (1, 0),
        "f fahrenheit fah of": (5 / 9, -160 / 9),
        "k kelvin kel": (1, -273.15),
    },
    "%": {"% percent pct %rh p1": (1, 0), "fraction": (100, 0)},
    "m/s": {
        "m/s ms-1 m/sec mps meters/second metres/second mts": (1, 0),
        "km/h kmh kph kmh-1 km/hr kmph": (1 / 3.6, 0),
        "mph mi/h miles/hour": (0.44704, 0),
        "kn kt kts knot knots": (1852 / 3600, 0),
        "ft/s": (0.3048, 0),
    },
    "W/m²": {"w/m2 wm-2 watts/m2 d54": (1, 0), "kw/m2 kwm-2": (1000, 0)},
    "mm": {
        "mm millimeters millimetres l/m2 kg/m2 mmt": (1, 0),
        "cm": (10, 0),
        'in inch inches "': (25.4, 0),
    },
    "°": {"° deg degree degrees ø gr dd": (1, 0)},
    "hPa": {
        "hpa mb mbar millibar millibars a97": (1, 0),
        "kpa": (10, 0),
        "pa": (0.01, 0),
        "mmhg torr": (1.333224, 0),
        "inhg": (33.86389, 0),
    },
    MOISTURE: {
        f"% percent pct %vol vol% %vwc %v/v {RAW_COUNT} counts raw": (1, 0),
        "m3/m3 m3m-3 cm3/cm3 fraction v/v": (100, 0),
    },
}
JOULES_PER_M2 = {"j/m2": 1, "kj/m2": 1e3, "mj/m2": 1e6, "j/cm2": 1e4, "wh/m2": 3600, "ly": 41_840}
SCALES = {
    clean: {unit: scale for units, scale in scales.items() for unit in units.split()}
    for clean, scales in CONVERSIONS.items()
}


def to_clean_unit(
    variable: str, values: ArrayLike, unit: str, *, step_s: float | None = None
) -> NDArray[np.float64]:
    """Raises `ValueError` for an unknown unit. Energy per reading needs `step_s` to give power."""
    figures = np.asarray(values, np.float64)
    if not is_unit_of(variable, unit):
        raise ValueError(f"{unit!r} is not a known unit of {variable}")
    if spelled(unit) in JOULES_PER_M2:
        if not step_s:
            raise ValueError(f"{unit!r} needs the time between readings; give W/m²")
        return figures * JOULES_PER_M2[spelled(unit)] / step_s
    factor, shift = _scales(variable)[spelled(unit)]
    # Rounded, so that 32 °F is a frost at exactly 0 °C.
    return figures if (factor, shift) == (1, 0) else np.round(figures * factor + shift, 9) + 0.0


def is_unit_of(variable: str, unit: str) -> bool:
    is_energy = variable == "solar_radiation" and spelled(unit) in JOULES_PER_M2
    return is_energy or spelled(unit) in _scales(variable)


def spelled(unit: str) -> str:
    """One spelling for 'Deg C', '°C' and '℃', or for 'W/m^2' and 'W/m²'."""
    text = unicodedata.normalize("NFKC", re.sub("[º˚]", "°", unit)).lower().replace("\u2212", "-")
    return re.sub(r"^(°|deg(rees?)?)(?=[cfk])", "", re.sub(r"[\s^_.*·]", "", text))


def _scales(variable: str) -> dict[str, tuple[float, float]]:
    return SCALES[VARIABLES[variable].unit] if variable in VARIABLES else SCALES.get(variable, {})

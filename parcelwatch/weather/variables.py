"""What a station can measure, in the units of the clean form."""

from typing import NamedTuple


class Variable(NamedTuple):
    unit: str
    lowest: float  # beyond these a value is kept, but marked and not used
    highest: float


TEMPERATURE = "air_temperature"
VARIABLES = {
    TEMPERATURE: Variable("°C", -50, 60),
    "relative_humidity": Variable("%", 0, 105),
    "wind_speed": Variable("m/s", 0, 75),
    "solar_radiation": Variable("W/m²", -20, 1500),
    "precipitation": Variable("mm", 0, 500),  # since the reading before
    "wind_direction": Variable("°", 0, 360),
    "pressure": Variable("hPa", 500, 1100),
    "dew_point": Variable("°C", -70, 40),
    "soil_temperature": Variable("°C", -40, 70),
    "leaf_wetness": Variable("%", 0, 100),  # of the time since the reading before
    "air_temperature_min": Variable("°C", -50, 60),
    "air_temperature_max": Variable("°C", -50, 60),
}

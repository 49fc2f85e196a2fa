"""Reads a WeatherObserved entity in any of NGSI's forms."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from django.utils import timezone

from parcelwatch.weather.units import to_clean_unit
from sensors.readings import EARLIEST, MAX_AHEAD

TYPE = "WeatherObserved"
HUMIDITY_SCALES = {"fraction": 1, "percent": 100}
HUMIDITY_UNITS = {"C62": "fraction", "P1": "percent", "%": "percent"}
MEASURES = {
    "temperature": "air_temperature",
    "relativeHumidity": "relative_humidity",
    "dewPoint": "dew_point",
    "windSpeed": "wind_speed",
    "windDirection": "wind_direction",
    "precipitation": "precipitation",
    "atmosphericPressure": "pressure",
    "solarRadiation": "solar_radiation",
}
# UN/CEFACT's common codes.
UNITS = {
    "CEL": "°C", "FAH": "°F", "KEL": "K",
    "MTS": "m/s", "KMH": "km/h", "HM": "mph", "KNT": "knots",
    "MMT": "mm", "INH": "in",
    "A97": "hPa", "MBR": "hPa", "KPA": "kPa", "PAL": "Pa",
    "D54": "W/m²", "DD": "°",
}  # fmt: skip
MAX_ID_LENGTH = 256
MAX_MAGNITUDE = 1e9
LEFT_OVER_AFTER = timedelta(hours=1)
# Wide enough for an id that holds local time.
SAME_DAY = timedelta(days=1)
SPELLED_TIME = re.compile(
    r"[-_:.]?(\d{4}-\d\d-\d\d[T_ :-]\d\d([:_.-]?\d\d){0,2}|\d{8}T\d{4,6})"
    r"(\.\d+)?(Z|[+-]\d\d:?\d\d)?"
)
DIGIT_TIME = re.compile(r"[-_:.]?(?<!\d)(\d{8}[-_]\d{4,6}|\d{10,14})(?!\d)Z?")


class Rejected(ValueError):
    """An entity, or one of its values, cannot be used."""


class Attribute(NamedTuple):
    value: Any = None
    unit: Any = None
    measured_at: Any = None


@dataclass(frozen=True)
class Observation:
    station_id: str
    name: str
    location: Any
    time: datetime
    values: dict[str, float] = field(default_factory=dict)
    rejected_values: list[str] = field(default_factory=list)


def is_observation(entity: Any) -> bool:
    kind = entity.get("type") if isinstance(entity, dict) else None
    return TYPE in [_short(str(each)) for each in (kind if isinstance(kind, list) else [kind])]


def read_observation(entity: dict[str, Any], humidity_scale: str) -> Observation:
    attributes = {_short(name): _attribute(raw) for name, raw in entity.items()}

    def given(name: str) -> Any:
        return attributes.get(name, Attribute()).value

    time = _time(given("dateObserved"), "dateObserved")
    if not EARLIEST <= time <= timezone.now() + MAX_AHEAD:
        raise Rejected(f"dateObserved is {time.isoformat()}; check the station's clock.")
    station_id = given("refDevice") or _without_time(given("id"), time)
    if not _is_text(station_id) or len(station_id) > MAX_ID_LENGTH:
        raise Rejected(f"refDevice or else id must be text of 1 to {MAX_ID_LENGTH} characters.")
    name = next(filter(_is_text, [given("stationName"), given("name"), station_id]))
    observation = Observation(station_id, name, given("location"), time)
    for measure, variable in MEASURES.items():
        if given(measure) not in (None, ""):
            try:
                value = _measured(variable, attributes[measure], time, humidity_scale)
                observation.values[variable] = value
            except ValueError as error:
                observation.rejected_values.append(f"{measure}: {error}")
    if not observation.values:
        raise Rejected(" ".join(["It holds no usable measurement.", *observation.rejected_values]))
    return observation


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and value.isprintable() and bool(value.strip())


def _short(name: str) -> str:
    """A broker without the sender's @context gives names as whole IRIs."""
    return re.split("[/#:]", name)[-1]


def _attribute(raw: Any) -> Attribute:
    if isinstance(raw, list) and len(raw) == 1:
        raw = raw[0]
    if not isinstance(raw, dict) or not raw.keys() & {"value", "object"}:
        return Attribute(_plain(raw))
    metadata = raw.get("metadata")
    notes = raw | metadata if isinstance(metadata, dict) else raw
    return Attribute(
        _plain(raw.get("value", raw.get("object"))),
        _plain(notes.get("unitCode")),
        _plain(notes.get("observedAt") or notes.get("TimeInstant")),
    )


def _plain(value: Any) -> Any:
    return value.get("@value", value.get("value", value)) if isinstance(value, dict) else value


def _time(text: Any, name: str) -> datetime:
    """Of an interval, its end. The data model says that times are in UTC."""
    try:
        end = text.rpartition("/")[2]
        if len(end) > len("2000-01-01"):
            time = datetime.fromisoformat(end)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (AttributeError, ValueError, OverflowError):
        pass
    raise Rejected(f"{name} must be an ISO 8601 date and time.")


def _without_time(entity_id: Any, time: datetime) -> Any:
    if not isinstance(entity_id, str):
        return entity_id
    days = tuple(f"{time + shift * SAME_DAY:%Y%m%d}" for shift in (-1, 0, 1))

    def unless_serial_number(match: re.Match[str]) -> str:
        digits = match[1]
        is_epoch = digits.isdecimal() and len(digits) in (10, 13)
        is_epoch = is_epoch and abs(int(digits[:10]) - time.timestamp()) < SAME_DAY.total_seconds()
        return "" if is_epoch or digits.startswith(days) else match[0]

    return DIGIT_TIME.sub(unless_serial_number, SPELLED_TIME.sub("", entity_id))


def _measured(variable: str, attribute: Attribute, time: datetime, humidity_scale: str) -> float:
    try:
        value = float(str(attribute.value))  # as text, so that true is not 1
    except ValueError:
        value = np.nan
    if not abs(value) < MAX_MAGNITUDE:
        raise Rejected("not a number.")
    # A broker keeps a dead sensor's last value, and repeats it beside each new dateObserved.
    measured_at = _time(attribute.measured_at, "its time") if attribute.measured_at else time
    if time - measured_at > LEFT_OVER_AFTER:
        raise Rejected("left over from an earlier observation.")
    unit = str(attribute.unit or "")
    if variable == "relative_humidity":
        if unit and unit not in HUMIDITY_UNITS:
            raise Rejected(f"unknown unit {unit!r}.")
        return _percent(value, HUMIDITY_UNITS.get(unit, humidity_scale))
    if unit:
        value = float(to_clean_unit(variable, np.array([value]), UNITS.get(unit, unit))[0])
    return value + 360 if variable == "wind_direction" and -180 <= value < 0 else value


def _percent(value: float, scale: str) -> float:
    full = HUMIDITY_SCALES[scale]
    if not 0 <= value <= full:
        raise Rejected(f"{value:g} is outside the {scale} scale, 0 to {full}.")
    if scale == "percent" and 0 < value <= 1:
        raise Rejected(f"{value:g} looks like a fraction, but the scale is percent.")
    return round(value * 100 / full, 4)

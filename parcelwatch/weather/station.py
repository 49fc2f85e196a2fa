"""Where a station stands, and the file that says so."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from parcelwatch.errors import InputError

MAX_FILE_BYTES = 100_000
LIMITS = {"latitude": (-90, 90), "longitude": (-180, 180), "altitude": (-500, 9000)}


@dataclass(frozen=True)
class Station:
    name: str
    latitude: float
    longitude: float
    altitude_m: float | None
    timezone: str


def read_station(path: Path | str) -> Station:
    """From JSON with `latitude`, `longitude`, `timezone`, and maybe `name` and `altitude`."""
    try:
        fields = _fields(Path(path))
        return Station(
            str(fields.get("name") or Path(path).stem),
            _number(fields, "latitude"),
            _number(fields, "longitude"),
            None if fields.get("altitude") in (None, "") else _number(fields, "altitude"),
            _timezone(fields.get("timezone")),
        )
    except OSError as error:
        raise InputError(str(path), f"the file cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise InputError(str(path), str(error)) from None


def _fields(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise ValueError(f"a station file has at most {MAX_FILE_BYTES:,} bytes")
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"this is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise ValueError("expected one JSON object with latitude, longitude and timezone")
    return {key.strip().lower(): value for key, value in fields.items()}


def _number(fields: dict[str, Any], key: str) -> float:
    lowest, highest = LIMITS[key]
    if key not in fields:
        raise ValueError(f"{key} is missing")
    try:
        if lowest <= (number := float(str(fields[key]))) <= highest:
            return number
    except ValueError:
        pass
    raise ValueError(f"{key} must be a number from {lowest} to {highest}, not {fields[key]!r:.40}")


def _timezone(name: object) -> str:
    try:
        return ZoneInfo(str(name)).key
    except (KeyError, ValueError, OSError):
        found = "is missing" if name is None else f"{name!r:.40} is unknown"
        raise ValueError(f"timezone {found}; give a name such as Europe/Madrid") from None

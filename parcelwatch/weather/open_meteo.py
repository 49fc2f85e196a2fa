"""Open-Meteo's forecast and recent past for a station's place. Its data is CC BY 4.0."""

import json
import time
from datetime import UTC, date, datetime
from typing import Any

import httpx
import numpy as np
import pandas as pd

from parcelwatch.weather.hourly import hourly
from parcelwatch.weather.station import Station
from parcelwatch.weather.times import DAY_S, HOUR_S

FREE_URL = "https://api.open-meteo.com/v1/forecast"
TIMEOUT_S, MAX_REPLY_BYTES = 10, 1_000_000
PAST_DAYS, FORECAST_DAYS = 2, 3  # the days ahead include today
MAX_PAST_DAYS = 92
ASKED = {
    "temperature_2m": ("air_temperature", "°C"),
    "dew_point_2m": ("dew_point", "°C"),
    "relative_humidity_2m": ("relative_humidity", "%"),
    "wind_speed_10m": ("wind_speed", "m/s"),
    "precipitation": ("precipitation", "mm"),
}


class OpenMeteoError(Exception):
    """Its message never holds the API key."""


def fetch_outlook(
    station: Station, *, url: str = FREE_URL, api_key: str | None = None
) -> pd.DataFrame:
    """A frame like `hourly`'s, of the past two days and at least the next two."""
    return _fetch(station, PAST_DAYS, FORECAST_DAYS, url, api_key)


def fetch_history(
    station: Station, start: date, end: date, *, url: str = FREE_URL, api_key: str | None = None
) -> pd.DataFrame:
    """The finished hours of the local days `start` to `end`, as far as the last 92 days reach."""
    now = datetime.now(UTC)
    # Two more days cover any time zone and the first stamp, which only opens an hour.
    past_days = (now.date() - pd.Timestamp(start).date()).days + 2
    hours = _fetch(station, min(max(past_days, 0), MAX_PAST_DAYS), 1, url, api_key)
    ends = pd.DatetimeIndex(hours.index)
    days = (ends - pd.Timedelta(hours=1)).tz_convert(station.timezone).date
    wanted = (days >= pd.Timestamp(start).date()) & (days <= pd.Timestamp(end).date())
    return hours[wanted & (ends <= now)]


def _fetch(
    station: Station, past_days: int, forecast_days: int, url: str, api_key: str | None
) -> pd.DataFrame:
    query: dict[str, str | float] = {
        "latitude": station.latitude,
        "longitude": station.longitude,
        "hourly": ",".join(ASKED),
        "past_days": past_days,
        "forecast_days": forecast_days,
        "timezone": "GMT",
        "timeformat": "unixtime",
        "wind_speed_unit": "ms",
    }
    if station.altitude_m is not None:
        query["elevation"] = station.altitude_m
    if api_key:
        query["apikey"] = api_key
    status, body = _get(url, query)
    try:
        reply = json.loads(body)
        if status == httpx.codes.OK:
            return _hours(reply)
        reason = str(reply["reason"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        reason = "the reply is not an hourly forecast in the units asked for"
    reason = reason.replace(api_key, "***") if api_key else reason
    raise OpenMeteoError(f"Open-Meteo answered {status}: {reason:.200}")


def _get(url: str, query: dict[str, str | float]) -> tuple[int, bytes]:
    body, deadline = b"", time.monotonic() + TIMEOUT_S
    try:
        with httpx.stream("GET", url, params=query, timeout=TIMEOUT_S) as response:
            for part in response.iter_bytes():
                body += part
                if len(body) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                    raise OpenMeteoError("Open-Meteo's reply is too long or too slow")
            return response.status_code, body
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise OpenMeteoError(f"Open-Meteo cannot be reached ({type(error).__name__})") from None


def _hours(reply: dict[str, Any]) -> pd.DataFrame:
    seconds = np.array(reply["hourly"]["time"], np.int64)
    longest_s = (MAX_PAST_DAYS + FORECAST_DAYS) * DAY_S
    if not 1 < len(seconds) * HOUR_S <= longest_s or (np.diff(seconds) != HOUR_S).any():
        raise ValueError("not hourly")
    readings = pd.DataFrame({"time": pd.to_datetime(seconds, unit="s", utc=True)})
    for asked, (name, unit) in ASKED.items():
        if reply["hourly_units"][asked] != unit:
            raise ValueError("another unit")
        values = pd.Series(np.array(reply["hourly"][asked], float))
        # Rain covers the hour before its stamp. The rest are instants at the hour's two ends.
        readings[name] = (
            values if name == "precipitation" else (values + values.shift()) / 2
        ).array
    return hourly(readings.iloc[1:])

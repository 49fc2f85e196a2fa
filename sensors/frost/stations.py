"""Brings stations up to date: their health, their forecast, and what both mean for tonight."""

import json
import logging
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd
from django.utils import timezone

from core import bulk, pending
from parcelwatch.frost.model import RECENT, Model, issue
from parcelwatch.frost.warning import Conditions, next_noon
from parcelwatch.weather import quality
from parcelwatch.weather.hourly import hourly
from parcelwatch.weather.humidity import wet_bulb_c
from parcelwatch.weather.sun import night_of
from parcelwatch.weather.variables import TEMPERATURE
from sensors.devices import STALE_AFTER, as_station
from sensors.frost.forecasts import as_row, save_forecasts
from sensors.frost.outlooks import stored_outlooks
from sensors.models import Device, FrostForecast, FrostModel
from sensors.readings import load_readings
from sensors.topics import MODEL_DUE

logger = logging.getLogger(__name__)

# Clocks run a little fast.
CLOCK_SLACK = timedelta(minutes=15)
RETRAIN_AFTER, YOUNG_RETRAIN_AFTER = timedelta(days=7), timedelta(days=1)
YOUNG_HOURS = 90 * 24
LATE = timedelta(days=2)


def update_stations(stations: list[Device]) -> None:
    """The caller has locked them."""
    now = timezone.now()
    issued = now.replace(minute=0, second=0, microsecond=0)
    ids = [station.pk for station in stations]
    models = FrostModel.objects.defer("condensed", "track_record").in_bulk(ids)
    readings = load_readings(ids, start=issued - RECENT - quality.LOOK_BACK, end=now + CLOCK_SLACK)
    outlooks = stored_outlooks(stations)
    forecasts, untrained = [], []
    for station in stations:
        frame, model = readings[station.pk], models.get(station.pk)
        if _needs_training(station, model, now):
            untrained.append(station.pk)
        before = station.health
        station.health = _health(station, frame, now) | {"memory": before.get("memory")}
        station.health["outlook"] = before.get("outlook")
        assessed_at = station.assessed_at
        is_current = (
            assessed_at
            and assessed_at >= issued
            and not (station.changed_from and station.changed_from <= issued)
            and not (model and model.trained_at > assessed_at)
        )
        if station.health["state"] == "ok" and not is_current:
            try:
                row = _forecast(station, model, frame, issued, outlooks.get(station.pk))
            except Exception:  # The live alarm needs no forecast, and must not fail with one.
                logger.exception("Station %s goes without a forecast", station.pk)
                row = None
            if row:
                forecasts.append(row)
                station.health["outlook"] = _outlook(row)
        station.assessed_at, station.changed_from = now, None
    save_forecasts(forecasts)
    bulk.update_rows(stations, ["health", "assessed_at", "changed_from"])
    pending.note_once(MODEL_DUE, untrained)


def measured_at(station: Device) -> datetime | None:
    """Of the latest temperature that can be trusted."""
    moment = station.health.get("measured_at")
    return moment and datetime.fromisoformat(moment)


def is_fit(station: Device, now: datetime) -> bool:
    moment = measured_at(station)
    return station.active and moment is not None and now - moment <= STALE_AFTER


def conditions(station: Device, now: datetime) -> Conditions:
    health, ends_at = station.health, next_noon(now, station.timezone)
    if not is_fit(station, now):
        return Conditions(ends_at)
    night_start, night_end = night_of(now, as_station(station))
    outlook = health.get("outlook") or {}
    issued = outlook and datetime.fromisoformat(outlook["issued"])
    holds = (
        issued
        and now - issued <= STALE_AFTER
        and abs(datetime.fromisoformat(outlook["end"]) - night_end) < timedelta(hours=12)
    )
    return Conditions(
        ends_at,
        reading_c=health["temperature_c"],
        jump_c=health.get("jump_c"),
        issued=issued or None,
        minimum_c=outlook["quantiles_c"] if holds else None,
        is_morning=night_start >= ends_at,
    )


def _forecast(
    station: Device,
    model: FrostModel | None,
    frame: pd.DataFrame,
    issued: datetime,
    outlook: pd.DataFrame | None,
) -> FrostForecast | None:
    forecast = issue(
        Model.from_bytes(bytes(model.parameters)) if model else None,
        hourly(frame[frame["time"] <= issued]),
        as_station(station),
        issued,
        outlook,
    )
    if forecast is None:
        return None
    row = as_row(station, forecast)
    json.dumps([row.hours, row.night], allow_nan=False)  # or PostgreSQL would refuse the batch
    return row


def _needs_training(station: Device, model: FrostModel | None, now: datetime) -> bool:
    if station.last_reading_at is None:
        return False
    if model is None or (station.changed_from and station.changed_from < model.trained_at - LATE):
        return True
    every = YOUNG_RETRAIN_AFTER if model.hours < YOUNG_HOURS else RETRAIN_AFTER
    return station.last_reading_at - model.trained_at > every


def _health(station: Device, frame: pd.DataFrame, now: datetime) -> dict[str, Any]:
    if station.last_reading_at is None:
        return {"state": "new"}
    health: dict[str, Any] = {
        "state": "silent" if now - station.last_reading_at > STALE_AFTER else "faulty"
    }
    if TEMPERATURE not in frame:
        return health
    latest = frame[frame["time"] > now - STALE_AFTER - quality.LOOK_BACK]
    if latest.empty:
        return health
    faults = quality.faults(latest)
    fault, temperature = faults[TEMPERATURE].to_numpy(), latest[TEMPERATURE].to_numpy()
    fresh = (latest["time"] > now - STALE_AFTER).to_numpy() & ~np.isnan(temperature)
    trusted = np.flatnonzero(fresh & (fault == quality.Fault.NONE))
    if not len(trusted):
        return health
    at, last = trusted[-1], np.flatnonzero(fresh)[-1]
    wet_bulb = np.nan
    if "relative_humidity" in latest and not faults["relative_humidity"].iloc[at]:
        humidity = min(latest["relative_humidity"].iloc[at], 100)
        wet_bulb = float(wet_bulb_c(temperature[at], humidity, station.altitude_m or 0))
    return {
        "state": "ok",
        "measured_at": latest["time"].iloc[at].isoformat(),
        "temperature_c": round(float(temperature[at]), 2),
        "wet_bulb_c": None if np.isnan(wet_bulb) else round(wet_bulb, 1),
        "jump_c": float(temperature[last]) if fault[last] == quality.Fault.SPIKE else None,
    }


def _outlook(forecast: FrostForecast) -> dict[str, Any] | None:
    return forecast.night and forecast.night | {"issued": forecast.issued.isoformat()}

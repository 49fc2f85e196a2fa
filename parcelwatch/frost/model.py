"""The default forecaster: `train` now and then, `issue` every hour."""

import io
import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from parcelwatch.frost import blend, nights, track_record, uncertainty
from parcelwatch.frost.blend import Blend, Path
from parcelwatch.frost.cold_start import first_days
from parcelwatch.frost.features import Floats, bridged, features, later
from parcelwatch.frost.forecast import Forecast, Night
from parcelwatch.frost.outlook import with_outlook
from parcelwatch.frost.uncertainty import ASSUMED_ERRORS, HIGH, LOW, Errors
from parcelwatch.weather.humidity import relative_humidity, wet_bulb_c
from parcelwatch.weather.station import Station
from parcelwatch.weather.sun import night_of
from parcelwatch.weather.variables import TEMPERATURE

RECENT = timedelta(days=15)
LEAST_HOURS = 60 * 24
MOST_HOURS = 5 * 365 * 24


@dataclass(frozen=True)
class Model:
    blend: Blend | None = None  # None while the station is too new
    errors: Errors = ASSUMED_ERRORS
    track_record: dict[str, Any] | None = None

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = self.errors._asdict()
        if self.blend:
            arrays |= self.blend._asdict()
        np.savez(
            file := io.BytesIO(), track_record=json.dumps(self.track_record).encode(), **arrays
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        with np.load(io.BytesIO(stored)) as arrays:
            return cls(
                Blend(*(arrays[name] for name in Blend._fields)) if "ridges" in arrays else None,
                Errors(*(arrays[name] for name in Errors._fields)),
                json.loads(arrays["track_record"].item()),
            )


def train(hours: pd.DataFrame, station: Station) -> Model:
    hours = hours.iloc[-MOST_HOURS:]
    now_c = hours[TEMPERATURE].to_numpy(float)
    came_c = later(now_c)
    if np.isfinite(came_c - now_c[:, None]).sum(axis=0).min() < LEAST_HOURS:
        return Model()
    with threadpool_limits(1):  # the matrices are too small to share out
        fitted, path, trial = blend.fit(features(hours, station), now_c)
    simple, _ = first_days(now_c)
    wins = (
        np.nanmean(np.abs(came_c - path.temperature_c) - np.abs(came_c - simple.temperature_c)) < 0
    )
    path, trial = (_adjusted(own if wins else simple, now_c, wins) for own in (path, trial))
    times = pd.DatetimeIndex(hours.index)
    within = nights.night_leads(times, station)
    lowest = nights.foreseen_lowest(path, within)
    lowest_came_c = nights.observed_lowest(hours, within)
    errors = uncertainty.calibrate(path, came_c, lowest, lowest_came_c)
    evening = nights.is_evening(times, station)
    chance = track_record.frost_chances(uncertainty.minimum_quantiles_c(lowest, errors)[evening])
    record = {
        "hours": int(np.isfinite(now_c).sum()),
        "leads": track_record.lead_scores(trial, now_c),
        "nights": track_record.count_nights(chance, lowest_came_c[evening]),
    }
    return Model(fitted if wins else None, errors, record)


def foresee(model: Model, hours: pd.DataFrame, station: Station) -> tuple[Path, NDArray[np.bool_]]:
    """The forecast from every hour, and whether it knows enough to speak of the night."""
    now_c = hours[TEMPERATURE].to_numpy(float)
    path, knows_day = first_days(now_c)
    if model.blend:
        own = blend.predict(model.blend, features(hours, station), now_c)
        # After a long silence the features are mostly blank, and the blend would be overconfident.
        path = Path(*(np.where(knows_day[:, None], *pair) for pair in zip(own, path, strict=True)))
    path = _adjusted(path, now_c, knows_day[:, None] & bool(model.blend))
    # An hour without a temperature takes the forecast of the hour before, one lead on.
    missed = np.flatnonzero(np.isnan(now_c[1:])) + 1
    for values in path:
        values[missed, :-1], values[missed, -1] = values[missed - 1, 1:], np.nan
    knows_day[missed] = knows_day[missed - 1]
    return path, knows_day


def issue(
    model: Model | None,
    hours: pd.DataFrame,
    station: Station,
    issued: datetime,
    outlook: pd.DataFrame | None = None,
) -> Forecast | None:
    """None without a temperature in the last two hours. Hours after `issued` are ignored."""
    model = model or Model()
    last = pd.Timestamp(issued).tz_convert("UTC").floor("h")
    times = pd.date_range(end=last, periods=RECENT // timedelta(hours=1), freq="h")
    hours = hours.reindex(times)
    if hours[TEMPERATURE].iloc[-2:].isna().all():
        return None
    paths, knows_day = foresee(model, hours, station)
    path = Path(*(values[-1:] for values in paths))
    if outlook is not None:
        leaning_c = with_outlook(path.temperature_c[0], hours[TEMPERATURE], outlook)
        path = path._replace(temperature_c=leaning_c[None])
    is_own = bool(model.blend and knows_day[-1])
    method = "blend" if is_own else "diurnal" if knows_day[-1] else "persistence"
    return Forecast(
        issued=last.to_pydatetime(),
        method=method if outlook is None else f"{method}+outlook",
        provisional=not is_own,
        temperature_c=path.temperature_c[0].astype(float),
        low_c=uncertainty.bound_c(path, model.errors, LOW)[0].astype(float),
        high_c=uncertainty.bound_c(path, model.errors, HIGH)[0].astype(float),
        frost_probability=uncertainty.frost_probability(path, model.errors)[0].astype(float),
        wet_bulb_c=_wet_bulb_c(path.temperature_c[0], hours, station).astype(float),
        night=_night(path, model.errors, times[-1:], station) if knows_day[-1] else None,
    )


def _adjusted(path: Path, now_c: Floats, is_own: NDArray[np.bool_] | np.bool_) -> Path:
    """Learns from the last days' errors. The provisional forecast already follows those days."""
    bias_c = is_own * blend.recent_bias_c(path.temperature_c, now_c)
    return uncertainty.adapted(path, now_c)._replace(temperature_c=path.temperature_c + bias_c)


def _wet_bulb_c(temperature_c: Floats, hours: pd.DataFrame, station: Station) -> Floats:
    """The dew point is taken to hold, until the air cools to it and pulls it down."""
    dew_c = np.minimum(bridged(hours["dew_point"].to_numpy(float))[-1], temperature_c)
    humidity = relative_humidity(temperature_c, dew_c)
    return np.asarray(wet_bulb_c(temperature_c, humidity, station.altitude_m or 0))


def _night(path: Path, errors: Errors, now: pd.DatetimeIndex, station: Station) -> Night:
    issued = now[0].to_pydatetime()
    start, end = night_of(issued, station)
    lowest = nights.foreseen_lowest(path, nights.night_leads(now, station))
    coldest_at = min(max(issued + timedelta(hours=int(lowest.lead[0])), start), end)
    minimum_c = uncertainty.minimum_quantiles_c(lowest, errors)[0].astype(float)
    return Night(start, end, coldest_at, minimum_c)

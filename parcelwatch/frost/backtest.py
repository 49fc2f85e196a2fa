"""Replays the default forecaster over a station's history."""

from datetime import datetime

import numpy as np
import pandas as pd

from parcelwatch.frost import nights, uncertainty
from parcelwatch.frost.features import later
from parcelwatch.frost.forecast import LEADS
from parcelwatch.frost.model import Model, foresee, train
from parcelwatch.frost.track_record import frost_chances
from parcelwatch.frost.uncertainty import HIGH, LOW, MEDIAN
from parcelwatch.weather.station import Station
from parcelwatch.weather.variables import TEMPERATURE


def backtest(
    hours: pd.DataFrame, station: Station, test_from: datetime, model: Model | None = None
) -> pd.DataFrame:
    """A row per hour of issue and lead, by `model` or else one trained before `test_from`.

    `observed` and `night_observed` are what came, for scoring. `night_` columns repeat by lead.
    """
    times = pd.DatetimeIndex(hours.index)
    model = model or train(hours[times < test_from], station)
    path, knows_day = foresee(model, hours, station)
    within = nights.night_leads(times, station)
    minimum_c = uncertainty.minimum_quantiles_c(nights.foreseen_lowest(path, within), model.errors)
    minimum_c[~knows_day] = np.nan
    by_lead = {
        "temperature": path.temperature_c,
        "low": uncertainty.bound_c(path, model.errors, LOW),
        "high": uncertainty.bound_c(path, model.errors, HIGH),
        "frost_probability": uncertainty.frost_probability(path, model.errors),
        "observed": later(hours[TEMPERATURE].to_numpy(float)),
    }
    by_hour = {
        "night_minimum": minimum_c[:, MEDIAN],
        "night_low": minimum_c[:, LOW],
        "night_high": minimum_c[:, HIGH],
        "night_frost_probability": frost_chances(minimum_c),
        "night_observed": nights.observed_lowest(hours, within),
    }
    rows = (times >= test_from) & np.isfinite(path.temperature_c[:, 0])
    return pd.DataFrame(
        {"issued": times[rows].repeat(len(LEADS)), "lead_hours": np.tile(LEADS, rows.sum())}
        | {name: values[rows].ravel() for name, values in by_lead.items()}
        | {name: values[rows].repeat(len(LEADS)) for name, values in by_hour.items()}
    )

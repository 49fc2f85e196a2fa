"""How a station's stored forecasts compare with what it then measured."""

from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from django.utils import timezone

from parcelwatch.weather.hourly import hourly
from parcelwatch.weather.variables import TEMPERATURE
from sensors.frost.forecasts import KEPT_FOR
from sensors.models import Device
from sensors.readings import load_readings

SHOWN_LEADS = (1, 3, 6, 12, 24)


def live_record(station: Device) -> list[dict[str, Any]]:
    forecasts = list(station.forecasts.values_list("issued", "hours"))
    start = timezone.now() - KEPT_FOR - timedelta(hours=2)
    readings = load_readings([station.pk], start=start)[station.pk]
    if not forecasts or readings.empty:
        return []
    measured = hourly(readings)[TEMPERATURE][: timezone.now()]  # not the hour under way
    issued = pd.DatetimeIndex([moment for moment, _ in forecasts])
    then = measured.reindex(issued).to_numpy()
    record = []
    for lead in SHOWN_LEADS:
        said, low, high = (
            np.array([hours[name][lead - 1] for _, hours in forecasts], float)
            for name in ("temperature", "low", "high")
        )
        actual = measured.reindex(issued + timedelta(hours=lead)).to_numpy()
        known = np.isfinite(said + actual + then)
        banded = known & np.isfinite(low + high)
        if known.any():
            inside = ((low <= actual) & (actual <= high))[banded]
            record.append(
                {
                    "lead_hours": lead,
                    "forecasts": int(known.sum()),
                    "error_c": abs(said - actual)[known].mean().round(2),
                    "persistence_error_c": abs(then - actual)[known].mean().round(2),
                    "coverage": inside.mean().round(2) if banded.any() else None,
                }
            )
    return record

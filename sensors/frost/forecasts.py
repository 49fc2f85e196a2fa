"""Issues, stores and presents each station's hourly forecast."""

from datetime import timedelta
from typing import Any

import numpy as np
from django.utils import timezone

from parcelwatch.frost.forecast import LEADS, Forecast
from parcelwatch.frost.levels import chance_at_or_below
from sensors.devices import STALE_AFTER
from sensors.models import Device, FrostForecast

KEPT_FOR = timedelta(days=30)
QUANTITIES = {
    "temperature": "temperature_c",
    "low": "low_c",
    "high": "high_c",
    "frost_probability": "frost_probability",
    "wet_bulb": "wet_bulb_c",
}


def as_row(station: Device, forecast: Forecast) -> FrostForecast:
    night = forecast.night and {
        "start": forecast.night.start.isoformat(),
        "end": forecast.night.end.isoformat(),
        "coldest_at": forecast.night.coldest_at.isoformat(),
        "quantiles_c": forecast.night.minimum_c.round(2).tolist(),
    }
    return FrostForecast(
        station=station,
        issued=forecast.issued,
        method=forecast.method,
        provisional=forecast.provisional,
        hours={name: _figures(getattr(forecast, field)) for name, field in QUANTITIES.items()},
        night=night,
    )


def save_forecasts(forecasts: list[FrostForecast]) -> None:
    FrostForecast.objects.bulk_create(
        forecasts,
        update_conflicts=True,
        unique_fields=["station", "issued"],
        update_fields=["method", "provisional", "hours", "night"],
    )
    stations = [forecast.station_id for forecast in forecasts]
    FrostForecast.objects.filter(
        station__in=stations, issued__lt=timezone.now() - KEPT_FOR
    ).delete()


def forecast_json(forecast: FrostForecast) -> dict[str, Any]:
    hours = [
        {"time": (forecast.issued + timedelta(hours=lead)).isoformat(), "lead_hours": lead}
        | {name: values[lead - 1] for name, values in forecast.hours.items()}
        for lead in LEADS.tolist()
    ]
    night = forecast.night and dict(forecast.night)
    if night:
        quantiles_c = night.pop("quantiles_c")
        night["low"], night["minimum"], night["high"] = (quantiles_c[at] for at in (9, 49, 89))
        night["frost_probability"] = chance_at_or_below(quantiles_c, 0)
    return {
        "issued": forecast.issued.isoformat(),
        "method": forecast.method,
        "provisional": forecast.provisional,
        "stale": timezone.now() - forecast.issued > STALE_AFTER,
        "hours": hours,
        "night": night,
    }


def _figures(values: np.ndarray) -> list[float | None]:
    return [None if value != value else value for value in values.round(3).tolist()]

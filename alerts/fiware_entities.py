"""Forecasts and alerts as entities of the Smart Data Models."""

from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.contrib.gis.geos import Point

from alerts.kinds import Kind, Severity
from alerts.models import Alert
from alerts.models.episodes import State
from alerts.payloads import alert_json
from sensors.fiware.client import MODELS
from sensors.frost.forecasts import forecast_json
from sensors.models import Broker, FrostForecast

CATEGORIES = {
    Kind.FROST.value: {"category": "weather", "subCategory": "lowTemperature"},
    Kind.SENSOR.value: {"category": "agriculture"},
}
SEVERITIES = {Severity.INFO: "informational", Severity.ALERT: "high", Severity.ALARM: "critical"}
SUBJECTS = {"Alert": "dataModel.Alert", "WeatherForecast": "dataModel.Weather"}
# Orion refuses these in any value. Their look-alikes need no decoding by whoever reads them.
LOOK_ALIKES = str.maketrans("<>\"'=;()", "\u2039\u203a\u201d\u2019\uff1d,[]")
V2_TYPES: dict[type, str] = {str: "Text", dict: "StructuredValue"}


def forecast_entity(broker: Broker, forecast: FrostForecast) -> dict[str, Any]:
    shown = forecast_json(forecast)
    station, hours = forecast.station, shown["hours"]
    known = [hour["temperature"] for hour in hours if hour["temperature"] is not None]
    attributes = {
        "name": station.name,
        "location": station.location,
        "dateIssued": forecast.issued,
        "validFrom": forecast.issued,
        "validTo": datetime.fromisoformat(hours[-1]["time"]),
        "dayMinimum": {"temperature": min(known, default=None)},
        "dayMaximum": {"temperature": max(known, default=None)},
        "data": {"station": station.pk, "device": station.external_id or None}
        | {name: shown[name] for name in ("method", "provisional", "hours", "night")},
    }
    return _entity(broker, "WeatherForecast", station.pk, attributes)


def alert_entity(broker: Broker, alert: Alert) -> dict[str, Any]:
    shown = alert_json(alert)
    attributes = CATEGORIES[alert.kind] | {
        "name": alert.name,
        "description": shown["headline"],
        "location": alert.place,
        "severity": SEVERITIES[Severity(alert.severity)],
        "alertSource": settings.PUBLIC_URL,
        "dateIssued": alert.updated_at,
        "validFrom": alert.raised_at,
        "validTo": alert.updated_at if alert.state == State.CLEARED else alert.expires_at,
        "data": {name: shown[name] for name in ("kind", "state", "expired", "advice")},
    }
    return _entity(broker, "Alert", alert.pk, attributes)


def _entity(broker: Broker, kind: str, number: int, attributes: dict[str, Any]) -> dict[str, Any]:
    entity: dict[str, Any] = {
        "id": f"urn:ngsi-ld:{kind}:parcelwatch:{broker.organisation.slug}:{number}",
        "type": kind,
    }
    for name, value in _acceptable(attributes).items():
        entity[name] = _ld_attribute(name, value) if broker.ld else _v2_attribute(value)
    if broker.ld:
        # Inline, so that the broker need fetch nothing. The others are NGSI-LD's own terms.
        terms = sorted({kind, *attributes} - {"location", "description", "name", "data"})
        entity["@context"] = {term: f"{MODELS}/{SUBJECTS[kind]}/{term}" for term in terms}
    return entity


def _acceptable(value: Any) -> Any:
    """Without forbidden characters, and without null, which NGSI-LD refuses."""
    if isinstance(value, dict):
        return {name: _acceptable(each) for name, each in value.items() if each is not None}
    if isinstance(value, list):
        return [_acceptable(each) for each in value]
    return value.translate(LOOK_ALIKES) if isinstance(value, str) else value


def _v2_attribute(value: Any) -> dict[str, Any]:
    if isinstance(value, Point):
        return {"type": "geo:json", "value": _geojson(value)}
    if isinstance(value, datetime):
        return {"type": "DateTime", "value": _utc(value)}
    return {"type": V2_TYPES[type(value)], "value": value}


def _ld_attribute(name: str, value: Any) -> dict[str, Any]:
    if name == "alertSource":
        return {"type": "Relationship", "object": value}
    if isinstance(value, Point):
        return {"type": "GeoProperty", "value": _geojson(value)}
    if isinstance(value, datetime):
        value = {"@type": "DateTime", "@value": _utc(value)}
    return {"type": "Property", "value": value}


def _geojson(point: Point) -> dict[str, Any]:
    return {"type": "Point", "coordinates": [point.x, point.y]}


def _utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"

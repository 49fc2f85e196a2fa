"""The collections: the REST list behind each, its time, and its flat properties."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import Func, Q
from rest_framework import serializers
from rest_framework.utils.encoders import JSONEncoder

from alerts.api.episodes import AlertViewSet
from alerts.models.episodes import PLACE, State
from parcels.api.claims import ClaimViewSet
from parcels.api.register import ParcelViewSet
from parcels.models import Season
from sensors.api.devices import HealthSerializer, ProbeViewSet, StationViewSet
from sensors.api.risks import RiskViewSet

During = Callable[[datetime, datetime], Q]

FIELD_SCHEMAS: dict[type, dict[str, str]] = {
    serializers.BooleanField: {"type": "boolean"},
    serializers.IntegerField: {"type": "integer"},
    serializers.PrimaryKeyRelatedField: {"type": "integer"},
    serializers.FloatField: {"type": "number"},
    serializers.DateTimeField: {"type": "string", "format": "date-time"},
    serializers.Field: {"type": "string"},
}


@dataclass(frozen=True)
class Collection:
    title: str
    description: str
    viewset: Any
    geometry_field: str | Func
    during: During
    # Clients turn `property = value` into such a parameter, so it must mean just that.
    filters: tuple[str, ...]
    nested: dict[str, type[serializers.Serializer]] = field(default_factory=dict)
    season_field: str | None = None  # if its features are parcels' outlines
    is_every_parcel: bool = False

    @cached_property
    def property_schemas(self) -> dict[str, dict[str, str]]:
        fields = dict(self.viewset.serializer_class().fields)
        for name, shape in self.nested.items():
            del fields[name]
            fields |= {f"{name}_{part}": inner for part, inner in shape().fields.items()}
        return {
            name: next(schema for kind, schema in FIELD_SCHEMAS.items() if isinstance(each, kind))
            for name, each in fields.items()
            if name != "id" and not each.write_only
        }

    def feature(self, row: dict[str, Any]) -> dict[str, Any]:
        """Every property is present, and lists and objects are JSON text."""
        for name in self.nested:
            row |= {f"{name}_{part}": value for part, value in row[name].items()}
        return {
            "type": "Feature",
            "id": row["id"],
            "geometry": row["geometry"],
            "properties": {name: _flat(row.get(name)) for name in self.property_schemas},
        }


def _flat(value: Any) -> Any:
    if isinstance(value, dict | list):
        return json.dumps(value, cls=JSONEncoder, ensure_ascii=False)
    return value


def _in_harvest_years(year: str) -> During:
    return lambda start, end: (
        Q(**{f"{year}__range": (start.year, end.year)}) | Q(**{year: Season.UNDATED})
    )


def _while_reporting(start: datetime, end: datetime) -> Q:
    return Q(first_reading_at__lte=end, last_reading_at__gte=start) | Q(first_reading_at=None)


def _while_open(start: datetime, end: datetime) -> Q:
    return Q(raised_at__lte=end) & (~Q(state=State.CLEARED) | Q(updated_at__gte=start))


COLLECTIONS = {
    "claims": Collection(
        "Claims",
        "Declared crops, with the current run's findings.",
        ClaimViewSet,
        "parcel__geometry",
        _in_harvest_years("parcel__season__year"),
        ("season", "holding", "parcel_id", "crop", "verdict", "status"),
        season_field="parcel__season",
        is_every_parcel=True,
    ),
    "parcels": Collection(
        "Parcels",
        "Each parcel in each season.",
        ParcelViewSet,
        "geometry",
        _in_harvest_years("season__year"),
        ("season", "holding", "parcel_id"),
        season_field="season",
        is_every_parcel=True,
    ),
    "risks": Collection(
        "Risks",
        "Each parcel's present risks of frost, drought and rust.",
        RiskViewSet,
        "parcel__geometry",
        lambda _start, end: Q(since__lte=end),
        ("kind", "level", "holding"),
        season_field="parcel__season",
    ),
    "stations": Collection(
        "Stations",
        "Weather stations and their health.",
        StationViewSet,
        "location",
        _while_reporting,
        ("name",),
        {"health": HealthSerializer},
    ),
    "probes": Collection(
        "Probes",
        "Soil probes and their health.",
        ProbeViewSet,
        "location",
        _while_reporting,
        ("name",),
        {"health": HealthSerializer},
    ),
    "alerts": Collection(
        "Alerts",
        "Alerts as they are now, open and cleared.",
        AlertViewSet,
        PLACE,
        _while_open,
        ("kind", "state", "holding"),
    ),
}

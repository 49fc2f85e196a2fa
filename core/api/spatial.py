"""What makes a list spatial: `?bbox=` and `?format=geojson`."""

import json
from typing import Any

import django_filters
from django import forms
from django.contrib.gis.db.models.functions import AsGeoJSON, ForcePolygonCW, Reverse
from django.contrib.gis.geos import Polygon
from django.db.models import Q, QuerySet

from core.api.rendering import JSONRenderer
from core.api.scoped import ScopedViewSet
from core.places import Box, split_at_antimeridian


class BoxField(forms.CharField):
    def clean(self, value: Any) -> list[Box] | None:
        if not (text := super().clean(value)):
            return None
        try:
            west, south, east, north = map(float, text.split(","))
            is_on_earth = abs(west) <= 180 and abs(east) <= 180 and -90 <= south <= north <= 90
        except ValueError:
            is_on_earth = False
        if not is_on_earth:
            raise forms.ValidationError("Give west,south,east,north in degrees.")
        return split_at_antimeridian(west, south, east, north)


class BoxFilter(django_filters.CharFilter):
    field_class = BoxField

    def __init__(self, field_name: str) -> None:
        super().__init__(field_name, help_text="west,south,east,north in degrees")

    def filter(self, rows: QuerySet, boxes: list[Box] | None) -> QuerySet:
        touching = Q()
        for box in boxes or []:
            touching |= Q(**{f"{self.field_name}__intersects": Polygon.from_bbox(box)})
        return rows.filter(touching)


class GeoJsonRenderer(JSONRenderer):
    media_type = "application/geo+json"
    format = "geojson"

    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        if "results" in data:
            features = [_feature(row) for row in data["results"]]
            data = {"type": "FeatureCollection", "features": features, "next": data["next"]}
        elif "geometry" in data:
            data = _feature(data)
        return super().render(data, *args, **kwargs)


def _feature(row: dict[str, Any]) -> dict[str, Any]:
    properties = {name: value for name, value in row.items() if name != "geometry"}
    return {
        "type": "Feature",
        "id": row["id"],
        "geometry": row["geometry"],
        "properties": properties,
    }


class SpatialViewSet(ScopedViewSet):
    """Its serializer is a `WithGeometry`. Outlines are fetched only when they are asked for."""

    geometry_field = "geometry"
    renderer_classes = [JSONRenderer, GeoJsonRenderer]

    @property
    def wants_geometry(self) -> bool:
        return isinstance(self.request.accepted_renderer, GeoJsonRenderer)

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        rows = super().filter_queryset(queryset).defer(self.geometry_field)
        if not self.wants_geometry:
            return rows
        # GeoJSON's outer rings run anticlockwise.
        return rows.annotate(geojson=AsGeoJSON(Reverse(ForcePolygonCW(self.geometry_field))))


class WithGeometry:
    def to_representation(self, instance: Any) -> dict[str, Any]:
        row = super().to_representation(instance)  # type: ignore[misc]
        if hasattr(instance, "geojson"):
            row["geometry"] = json.loads(instance.geojson)
        return row

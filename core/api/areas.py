"""An area that someone drew or pasted, as GeoJSON."""

import json
from typing import Any

from django.contrib.gis.geos import GEOSGeometry, MultiPolygon, Polygon
from django.utils.translation import gettext_lazy as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

MAX_VERTICES = 2000


@extend_schema_field(OpenApiTypes.OBJECT)
class AreaField(serializers.Field):
    """A Polygon or MultiPolygon: bare, as a feature, or as a collection's only feature."""

    default_error_messages = {
        "shape": _("Give one GeoJSON Polygon or MultiPolygon."),
        "size": _("An area can have {limit} vertices at most."),
        "degrees": _("Give each vertex as longitude and latitude, in degrees."),
        "ring": _("An outline needs three corners, and must end where it starts."),
        "invalid": _("The outline crosses itself or encloses nothing: {reason}."),
    }

    def to_representation(self, area: GEOSGeometry) -> dict[str, Any]:
        return {"type": area.geom_type, "coordinates": json.loads(area.json)["coordinates"]}

    def to_internal_value(self, given: Any) -> GEOSGeometry:
        match given:
            case {"type": "FeatureCollection", "features": [{"geometry": inner}]}:
                given = inner
            case {"type": "Feature", "geometry": inner}:
                given = inner
        match given:
            case {"type": "Polygon", "coordinates": rings}:
                parts = [rings]
            case {"type": "MultiPolygon", "coordinates": [_first, *_rest] as parts}:
                pass
            case _:
                self.fail("shape")
        if not all(_is_filled(part) and all(map(_is_filled, part)) for part in parts):
            self.fail("shape")
        if sum(len(ring) for part in parts for ring in part) > MAX_VERTICES:
            self.fail("size", limit=MAX_VERTICES)
        polygons = [Polygon(*map(self._ring, part), srid=4326) for part in parts]
        area = polygons[0] if len(polygons) == 1 else MultiPolygon(polygons, srid=4326)
        if (reason := area.valid_reason) != "Valid Geometry":
            self.fail("invalid", reason=reason)
        return area

    def _ring(self, vertices: list[Any]) -> list[tuple[float, float]]:
        ring = []
        for vertex in vertices:
            match vertex:
                case [int(x) | float(x), int(y) | float(y), *_height] if (
                    abs(x) <= 180 and abs(y) <= 90
                ):
                    ring.append((float(x), float(y)))
                case _:
                    self.fail("degrees")
        if len(ring) < 4 or ring[0] != ring[-1]:
            self.fail("ring")
        return ring


def _is_filled(value: Any) -> bool:
    return isinstance(value, list) and bool(value)

"""Filters of alerts and their events. A mistake is refused, since it would look like silence."""

from typing import Any

import django_filters
from django import forms
from django.contrib.gis.geos import GEOSException, GEOSGeometry, WKTReader
from django.db.models import Q, QuerySet

from alerts.kinds import Kind, Severity
from alerts.models.episodes import PLACE, State
from core.api.filters import GivenFilters
from core.api.spatial import BoxFilter
from core.places import Box
from parcels.api.filters import ChoicesFilter, IntegerFilter

SEVERITIES = [(severity.word, severity.label) for severity in Severity]


class AnyOfFilter(ChoicesFilter):
    def filter(self, rows: QuerySet, words: list[str] | None) -> QuerySet:
        return super().filter(rows, [word for word in words or [] if word])


class AtLeastFilter(django_filters.ChoiceFilter):
    def __init__(self, field_name: str, help_text: str) -> None:
        super().__init__(field_name, lookup_expr="gte", choices=SEVERITIES, help_text=help_text)

    def filter(self, rows: QuerySet, word: str) -> QuerySet:
        return super().filter(rows, word and Severity[word.upper()])


class PolygonField(forms.CharField):
    def clean(self, value: Any) -> GEOSGeometry | None:
        if not (text := super().clean(value)):
            return None
        refusal = forms.ValidationError(
            "Give a valid POLYGON or MULTIPOLYGON as WKT, in degrees, longitude first."
        )
        try:
            area = WKTReader().read(text)
        except GEOSException:
            raise refusal from None
        if area.geom_type not in ("Polygon", "MultiPolygon") or area.empty or not area.valid:
            raise refusal
        west, south, east, north = area.extent
        if not (west >= -180 and east <= 180 and south >= -90 and north <= 90):
            raise refusal
        area.srid = 4326
        return area


class PlaceBoxFilter(BoxFilter):
    def filter(self, rows: QuerySet, boxes: list[Box] | None) -> QuerySet:
        return rows.filter(Q(*map(_inside, boxes or []), _connector=Q.OR))


class PolygonFilter(django_filters.CharFilter):
    field_class = PolygonField

    def __init__(self) -> None:
        super().__init__(help_text="WKT in degrees, longitude first")

    def filter(self, rows: QuerySet, area: GEOSGeometry | None) -> QuerySet:
        if area is None:
            return rows
        return rows.alias(place=PLACE).filter(_inside(area.extent), place__intersects=area)


def _inside(box: Box) -> Q:
    west, south, east, north = box
    return Q(longitude__range=(west, east), latitude__range=(south, north))


class AlertFilter(GivenFilters):
    kind = AnyOfFilter(choices=Kind.choices)
    severity = AtLeastFilter("severity", "This or worse.")
    state = AnyOfFilter(choices=State.choices)
    parcel = IntegerFilter("parcel_id")
    holding = IntegerFilter("parcel__holding_id")
    bbox = PlaceBoxFilter("longitude")
    polygon = PolygonFilter()


class EventFilter(GivenFilters):
    kind = AnyOfFilter(choices=Kind.choices)
    severity = AtLeastFilter("peak_severity", "The episode has been this or worse.")
    bbox = PlaceBoxFilter("longitude")
    polygon = PolygonFilter()

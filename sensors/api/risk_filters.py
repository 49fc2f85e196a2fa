"""The filters that the list of risks, their tiles and the attention list share."""

import json
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from typing import Any, cast
from zoneinfo import ZoneInfo

import django_filters
from django import forms
from django.contrib.gis.geos import GEOSGeometry
from django.db.models import Exists, OuterRef, QuerySet, Value
from django.utils import timezone
from django.utils.translation import gettext as _
from django_filters.utils import translate_validation
from rest_framework import serializers
from rest_framework.request import Request

from core.actors import STAFF, Actor
from core.api.areas import AreaField
from core.api.filters import GivenFilters
from core.api.spatial import BoxFilter
from parcels.api.filters import ChoicesFilter, IntegerFilter
from parcels.models import Claim, Season
from sensors.areas import Area, Boxes, Circle, Outline
from sensors.devices import require_zone
from sensors.index.selection import Question
from sensors.models import Level, Risk

LEVEL_WORDS = [level.word for level in Level]
MAX_RADIUS_M = 500_000
FIRST_YEAR = 1970


class RiskForm(forms.Form):
    def clean_polygon(self) -> GEOSGeometry | None:
        if not (text := self.cleaned_data["polygon"]):
            return None
        try:
            return AreaField().run_validation(json.loads(text))
        except (ValueError, RecursionError):
            raise forms.ValidationError(AreaField.default_error_messages["shape"]) from None
        except serializers.ValidationError as error:
            raise forms.ValidationError(list(error.detail)) from None

    def clean_near(self) -> tuple[float, float] | None:
        if not (text := self.cleaned_data["near"]):
            return None
        try:
            longitude, latitude = map(float, text.split(","))
            if abs(longitude) <= 180 and abs(latitude) <= 90:
                return longitude, latitude
        except ValueError:
            pass
        raise forms.ValidationError(_("Give the longitude and the latitude in degrees."))

    def clean(self) -> None:
        asked = self.cleaned_data = dict.fromkeys(RiskFilter.declared_filters) | self.cleaned_data
        if self.errors:
            return
        if (asked["near"] is None) != (asked["radius_m"] is None):
            raise forms.ValidationError(_("Give near and radius_m together."))
        require_zone(asked["timezone"] or "UTC")
        zone = ZoneInfo(asked["timezone"] or "UTC")
        if day := asked["date"]:
            if day.year < FIRST_YEAR or day > timezone.localdate(timezone=zone):
                raise forms.ValidationError({"date": _("Choose today or a past day.")})
            days = day, day + timedelta(days=1)
            starts = (datetime.combine(each, time(), zone) for each in days)
            asked["span"] = tuple(start.astimezone(UTC) for start in starts)


class RiskFilter(GivenFilters):
    kind = django_filters.ChoiceFilter(choices=Risk.Kind.choices)
    level = ChoicesFilter(choices=[(word, word) for word in LEVEL_WORDS])
    parcel = IntegerFilter()
    device = IntegerFilter()
    no_device = django_filters.BooleanFilter("device", "isnull")
    holding = IntegerFilter("parcel__holding")
    crop = django_filters.CharFilter("parcel__claim__crop", "iexact")
    bbox = BoxFilter("parcel__geometry")
    polygon = django_filters.CharFilter(help_text="A GeoJSON Polygon or MultiPolygon.")
    near = django_filters.CharFilter(help_text="longitude,latitude, with `radius_m`.")
    radius_m = django_filters.NumberFilter(min_value=0, max_value=MAX_RADIUS_M)
    date = django_filters.DateFilter(
        input_formats=["%Y-%m-%d"], help_text="The worst level on that day, not the present one."
    )
    timezone = django_filters.CharFilter(help_text="Of `date`, such as Europe/Rome. Default: UTC.")

    class Meta:
        form = RiskForm

    @property
    def asked(self) -> dict[str, Any]:
        return self.form.cleaned_data

    @property
    def levels(self) -> list[Level]:
        return [Level[word.upper()] for word in self.asked["level"] or [] if word]

    @cached_property
    def question(self) -> Question:
        """All but `parcel` and `holding`."""
        asked, areas = self.asked, list[Area]()
        if asked["bbox"]:
            areas.append(Boxes(asked["bbox"]))
        if asked["polygon"]:
            areas.append(Outline(asked["polygon"]))
        if asked["near"]:
            areas.append(Circle(asked["near"], float(asked["radius_m"])))
        return Question(
            span=asked.get("span"),
            kind=asked["kind"] or "",
            levels=self.levels,
            crop=asked["crop"] or "",
            device=asked["device"],
            no_device=asked["no_device"],
            areas=areas,
        )

    def is_narrow(self, actor: Actor) -> bool:
        """Kept to one parcel or holding. Any other question goes to the organisation's index."""
        named = (self.asked[name] is not None for name in ("parcel", "holding"))
        return actor.role not in STAFF or any(named)

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        risks = self._on_parcels(self._by(self._in_time(queryset), "kind", "device", "no_device"))
        if self.levels and Level.UNKNOWN not in self.levels:
            risks = risks.filter(level__in=self.levels)  # the stored level has an index
        return risks.filter(shown_level__in=self.levels) if self.levels else risks

    def unrated(self, actor: Actor) -> QuerySet:
        """The claims of the latest season's parcels that have no risk row, and so are unknown."""
        claims = Claim.objects.visible_to(actor)
        if not self.question.admits_unrated:
            return claims.none()
        rated = self._by(Risk.objects.filter(parcel=OuterRef("parcel")), "kind")
        rated = rated.lasting(*self.asked["span"]) if self.asked["date"] else rated.current()
        latest = Season.objects.visible_to(actor).first()
        return self._on_parcels(claims.filter(~Exists(rated), parcel__season=latest))

    def in_area(self, rows: QuerySet, field: str) -> QuerySet:
        return rows.filter(*(area.touching(field) for area in self.question.areas))

    def _in_time(self, risks: Any) -> QuerySet:
        if not (span := self.question.span):
            return risks.current()
        return risks.during(*span).worst_of_each("parcel", "kind").annotate(span_end=Value(span[1]))

    def _on_parcels(self, rows: QuerySet) -> QuerySet:
        return self.in_area(self._by(rows, "parcel", "holding", "crop"), "parcel__geometry")

    def _by(self, rows: QuerySet, *names: str) -> Any:
        for name in self.filters.keys() & names:
            rows = self.filters[name].filter(rows, self.asked[name])
        return rows


def risk_filter(request: Request) -> RiskFilter:
    """For views that are not lists of risks but take their filters."""
    chosen = RiskFilter(request.query_params, Risk.objects.visible_to(cast(Actor, request.auth)))
    if not chosen.is_valid():
        raise translate_validation(chosen.errors)
    return chosen

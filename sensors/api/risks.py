"""Risks per parcel."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from django.utils import timezone
from rest_framework import serializers

from core.api.spatial import BoxFilter, SpatialViewSet, WithGeometry
from core.wordings import words
from sensors.models import Level, Risk
from sensors.risks import public_details
from sensors.wordings import WORDINGS

LEVEL_WORDS = [level.name.lower() for level in Level]


class RiskSerializer(WithGeometry, serializers.Serializer):
    id = serializers.IntegerField()
    parcel = serializers.IntegerField(source="parcel_id")
    parcel_id = serializers.CharField(source="parcel.parcel_id")
    crop = serializers.CharField(source="parcel.claim.crop")
    holding = serializers.IntegerField(source="parcel.holding_id", allow_null=True)
    longitude = serializers.FloatField(source="parcel.longitude")
    latitude = serializers.FloatField(source="parcel.latitude")
    kind = serializers.ChoiceField(Risk.Kind.choices)
    level = serializers.ChoiceField(LEVEL_WORDS, source="level_word")
    since = serializers.DateTimeField()
    summary = serializers.CharField()
    advice = serializers.CharField()
    device = serializers.IntegerField(source="device_id", allow_null=True)
    device_name = serializers.CharField(source="device.name", allow_null=True)
    distance_m = serializers.FloatField(allow_null=True)
    data_at = serializers.DateTimeField(allow_null=True)
    data_age_s = serializers.IntegerField(allow_null=True)
    details = serializers.DictField(source="figures")

    def to_representation(self, instance: Any) -> dict[str, Any]:
        is_stale = instance.shown_level != instance.level
        wording = WORDINGS["stale" if is_stale else instance.wording]
        with timezone.override(instance.device.timezone if instance.device else "UTC"):
            sentences = words(wording, instance.facts, instance.parcel.parcel_id)
        instance.summary, instance.advice = sentences
        instance.level_word = Level(instance.shown_level).name.lower()
        instance.figures = {} if is_stale else public_details(instance.details)
        age = instance.data_at and timezone.now() - instance.data_at
        instance.data_age_s = None if age is None else max(int(age.total_seconds()), 0)
        return super().to_representation(instance)


class LevelFilter(django_filters.BaseInFilter, django_filters.ChoiceFilter):
    def filter(self, rows: QuerySet, value: list[str] | None) -> QuerySet:
        return (
            rows.filter(shown_level__in=[Level[each.upper()] for each in value]) if value else rows
        )


class RiskFilter(django_filters.FilterSet):
    kind = django_filters.ChoiceFilter(choices=Risk.Kind.choices)
    level = LevelFilter(choices=[(word, word) for word in LEVEL_WORDS])
    parcel = django_filters.NumberFilter()
    device = django_filters.NumberFilter()
    holding = django_filters.NumberFilter("parcel__holding")
    bbox = BoxFilter("parcel__geometry")


class RiskViewSet(SpatialViewSet):
    """Each parcel's present risks, worst first. Stale data reads as `unknown`."""

    queryset = Risk.objects.select_related("parcel__claim", "device").defer("device__health")
    serializer_class = RiskSerializer
    filterset_class = RiskFilter
    geometry_field = "parcel__geometry"
    ordering = ("-level", "pk")

    def get_queryset(self) -> QuerySet:
        return super().get_queryset().current()  # type: ignore[attr-defined]

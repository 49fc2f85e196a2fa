"""Risks per parcel."""

from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.spatial import SpatialViewSet, WithGeometry
from core.wordings import Wording, words
from sensors.api.devices import DeviceSerializer
from sensors.api.risk_filters import LEVEL_WORDS, RiskFilter, risk_filter
from sensors.attention import ailing_devices, risk_groups
from sensors.models import Device, Level, Risk
from sensors.risks import public_details
from sensors.wordings import WORDINGS

OUTLASTED = Wording(_("This level of %(name)s lasted beyond that day."), "")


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
    until = serializers.DateTimeField(allow_null=True)
    summary = serializers.CharField()
    advice = serializers.CharField()
    device = serializers.IntegerField(source="device_id", allow_null=True)
    device_name = serializers.CharField(source="device.name", allow_null=True)
    device_kind = serializers.CharField(source="device.kind", allow_null=True)
    distance_m = serializers.FloatField(allow_null=True)
    data_at = serializers.DateTimeField(allow_null=True)
    data_age_s = serializers.IntegerField(allow_null=True)
    details = serializers.DictField(source="figures")

    def to_representation(self, instance: Any) -> dict[str, Any]:
        is_stale = instance.shown_level != instance.level
        wording = WORDINGS["stale" if is_stale else instance.wording]
        # A row keeps only its last figures, which must not pass for those of an earlier day.
        span_end = getattr(instance, "span_end", None)
        is_later = bool(span_end and span_end < (instance.until or timezone.now()))
        if is_later and not is_stale:
            wording, instance.data_at = OUTLASTED, None
        with timezone.override(instance.device.timezone if instance.device else "UTC"):
            sentences = words(wording, instance.facts, instance.parcel.parcel_id)
        instance.summary, instance.advice = sentences
        instance.level_word = Level(instance.shown_level).name.lower()
        instance.figures = {} if is_stale or is_later else public_details(instance.details)
        age = instance.data_at and timezone.now() - instance.data_at
        instance.data_age_s = None if age is None else max(int(age.total_seconds()), 0)
        return super().to_representation(instance)


class RiskGroupSerializer(serializers.Serializer):
    parcels = serializers.IntegerField()
    bounds = serializers.ListField(child=serializers.FloatField())
    example = RiskSerializer(help_text="The whole group has its kind, level and device.")


class AilingDeviceSerializer(DeviceSerializer):
    kind = serializers.ChoiceField(Device.Kind.values)


class AttentionSerializer(serializers.Serializer):
    groups = RiskGroupSerializer(many=True)
    has_more = serializers.BooleanField(help_text="Less urgent groups were left out.")
    sensors = AilingDeviceSerializer(many=True, help_text="Silent, faulty or new at present.")
    unrated = serializers.IntegerField(help_text="Parcels with no risk row, which are unknown.")


class RiskViewSet(SpatialViewSet):
    """Each parcel's present risks, worst first. Stale data reads as `unknown`."""

    queryset = Risk.objects.select_related("parcel__claim", "device").defer("device__health")
    serializer_class = RiskSerializer
    filterset_class = RiskFilter
    geometry_field = "parcel__geometry"
    ordering = ("-level", "pk")

    @extend_schema(filters=True, responses=AttentionSerializer)
    @action(detail=False, renderer_classes=[JSONRenderer])
    def attention(self, request: Request) -> Response:
        """Risks grouped by kind, level and sensor. Level `none` is left out unless asked for."""
        chosen = risk_filter(request)
        risks = chosen.qs if chosen.levels else chosen.qs.exclude(shown_level=Level.NONE)
        groups, has_more = risk_groups(risks)
        devices = chosen.in_area(Device.objects.visible_to(self.actor), "location")
        found = {
            "groups": groups,
            "has_more": has_more,
            "sensors": ailing_devices(devices),
            "unrated": chosen.unrated(self.actor).count(),
        }
        return Response(AttentionSerializer(found).data)

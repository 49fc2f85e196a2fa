"""Stations and probes, each with its readings."""

from datetime import timedelta
from typing import Any

import django_filters
from django.core import signing
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse
from rest_framework.utils.urls import replace_query_param

from core.actors import STAFF
from core.api.paging import MAX_PAGE_SIZE
from core.api.rendering import JSONRenderer
from core.api.scoped import VisibleRelation
from core.api.spatial import BoxFilter, SpatialViewSet, WithGeometry
from core.errors import ConflictError
from parcels.models import Parcel
from sensors import readings_history
from sensors.api import reading_shapes as shapes
from sensors.devices import change_device, create_device, health_of
from sensors.models import Device
from sensors.readings import EARLIEST
from sensors.readings_batches import MAX_ROWS, store_batch

MAX_GAPS_SPAN = timedelta(days=366)


class HealthSerializer(serializers.Serializer):
    state = serializers.CharField(help_text="`new`, `ok`, `faulty` or `silent`.")
    temperature_c = serializers.FloatField(allow_null=True)
    wet_bulb_c = serializers.FloatField(allow_null=True)
    measured_at = serializers.DateTimeField(allow_null=True)


class DeviceSerializer(WithGeometry, serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=200)
    longitude = serializers.FloatField(min_value=-180, max_value=180)
    latitude = serializers.FloatField(min_value=-90, max_value=90)
    altitude = serializers.FloatField(
        source="altitude_m", min_value=-500, max_value=9000, required=False, allow_null=True
    )
    altitude_m = serializers.FloatField(
        min_value=-500, max_value=9000, required=False, allow_null=True, help_text="The same."
    )
    timezone = serializers.CharField(max_length=64)
    external_id = serializers.CharField(max_length=256, required=False, allow_blank=True)
    active = serializers.BooleanField(default=True, help_text="False retires it.")
    first_reading_at = serializers.DateTimeField(read_only=True, allow_null=True)
    last_reading_at = serializers.DateTimeField(read_only=True, allow_null=True)
    health = serializers.SerializerMethodField()

    @extend_schema_field(HealthSerializer)
    def get_health(self, device: Device) -> dict[str, Any]:
        return health_of(device)

    def to_representation(self, instance: Any) -> dict[str, Any]:
        instance.longitude, instance.latitude = instance.location.coords
        return super().to_representation(instance)


class StationSerializer(DeviceSerializer):
    uses_open_meteo = serializers.BooleanField(default=False)


class ProbeSerializer(DeviceSerializer):
    parcel = VisibleRelation(queryset=Parcel.objects.all(), required=False, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "parcel" in attrs:
            parcel = attrs.pop("parcel")
            attrs["parcel_id"] = parcel and parcel.pk
        return attrs


class DeviceFilter(django_filters.FilterSet):
    name = django_filters.CharFilter()
    active = django_filters.BooleanFilter()
    bbox = BoxFilter("location")


class DeviceViewSet(SpatialViewSet):
    kind: Device.Kind
    serializer_class: type[DeviceSerializer]
    writers = STAFF
    filterset_class = DeviceFilter
    geometry_field = "location"

    def filter_queryset(self, queryset: Any) -> Any:
        return super().filter_queryset(queryset).defer(None)  # A point is small, and always shown.

    def create(self, request: Request) -> Response:
        device = create_device(self.actor, self.kind, **self.validated(self.serializer_class))
        location = reverse(f"{self.basename}-detail", [device.pk], request=request)
        body = self.get_serializer(device).data
        return Response(body, status.HTTP_201_CREATED, headers={"Location": location})

    def partial_update(self, request: Request, pk: str) -> Response:
        device, given = self.get_object(), self.get_serializer(data=request.data, partial=True)
        given.is_valid(raise_exception=True)
        device = change_device(self.actor, device, **given.validated_data)
        return Response(self.get_serializer(device).data)

    @extend_schema(parameters=[shapes.ReadingsRequest], responses=shapes.ReadingPageSerializer)
    @action(detail=True, renderer_classes=[JSONRenderer])
    def readings(self, request: Request, pk: str) -> Response:
        """Oldest first, as they came, with marks on the values that are not trusted."""
        device, asked = self.get_object(), self._asked(shapes.ReadingsRequest)
        read = readings_history.hours_page if asked.get("step") else readings_history.readings_page
        page = read(
            device,
            asked.get("cursor") or asked.get("since", EARLIEST),
            asked.get("until", shapes.LATEST),
            min(asked["page_size"], MAX_PAGE_SIZE),
        )
        link = None
        if page.next_since:
            cursor = signing.dumps(page.next_since.isoformat(), salt=shapes.CURSOR_SALT)
            link = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
        return Response({"results": page.rows, "next": link})

    @extend_schema(request=shapes.BatchSerializer, responses=shapes.BatchResultSerializer)
    @readings.mapping.post
    def add_readings(self, request: Request, pk: str) -> Response:
        """Store a batch, which may also be a bare list. A refused row holds no other back."""
        device, body = self.get_object(), request.data
        rows = body.get("readings") if isinstance(body, dict) else body
        if not isinstance(rows, list) or len(rows) > MAX_ROWS:
            raise serializers.ValidationError(
                {"readings": f"Send a JSON list of at most {MAX_ROWS:,} readings."}
            )
        if not device.active:
            raise ConflictError("This device is retired. Set `active` to true first.")
        return Response(store_batch(device, rows))

    @extend_schema(parameters=[shapes.SpanRequest], responses=shapes.GapsSerializer)
    @action(detail=True, renderer_classes=[JSONRenderer])
    def gaps(self, request: Request, pk: str) -> Response:
        """Where readings are missing, within a year: by default the one up to the last reading."""
        device, asked = self.get_object(), self._asked(shapes.SpanRequest)
        until = asked.get("until") or device.last_reading_at or timezone.now()
        since = asked.get("since", until - MAX_GAPS_SPAN)
        if until - since > MAX_GAPS_SPAN:
            raise serializers.ValidationError(f"Ask for {MAX_GAPS_SPAN.days} days at most.")
        gaps = readings_history.gaps_between(device, since, until)
        return Response({"since": since, "until": until, "results": gaps})

    def _asked(self, shape: type[serializers.Serializer]) -> dict[str, Any]:
        asked = shape(data=self.request.query_params)
        asked.is_valid(raise_exception=True)
        return dict(asked.validated_data)


class StationViewSet(DeviceViewSet):
    """Weather stations."""

    kind = Device.Kind.STATION
    queryset = Device.objects.filter(kind=kind)
    serializer_class = StationSerializer


class ProbeViewSet(DeviceViewSet):
    """Soil probes."""

    kind = Device.Kind.PROBE
    queryset = Device.objects.filter(kind=kind)
    serializer_class = ProbeSerializer

"""A station's forecast and track record, and what a parcel's frost risk is measured against."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from parcelwatch.frost.critical import STAGES, critical_c
from sensors.frost.forecasts import forecast_json
from sensors.models import Device, FrostModel


def _figure() -> serializers.FloatField:
    return serializers.FloatField(allow_null=True)


class HourSerializer(serializers.Serializer):
    time = serializers.DateTimeField()
    lead_hours = serializers.IntegerField()
    temperature, low, high = _figure(), _figure(), _figure()
    frost_probability, wet_bulb = _figure(), _figure()


class NightSerializer(serializers.Serializer):
    start = serializers.DateTimeField()
    end = serializers.DateTimeField()
    coldest_at = serializers.DateTimeField()
    minimum, low, high, frost_probability = _figure(), _figure(), _figure(), _figure()


class ForecastSerializer(serializers.Serializer):
    issued = serializers.DateTimeField()
    method = serializers.CharField()
    provisional = serializers.BooleanField()
    stale = serializers.BooleanField()
    hours = HourSerializer(many=True)
    night = NightSerializer(allow_null=True)


class TrackRecordSerializer(serializers.Serializer):
    trained_at = serializers.DateTimeField(allow_null=True)
    held_out = serializers.DictField(allow_null=True)
    live = serializers.ListField(child=serializers.DictField())


class CondensedModelSerializer(serializers.Serializer):
    trained_at = serializers.DateTimeField()
    model = serializers.DictField(source="condensed")


class StageSerializer(serializers.Serializer):
    crop = serializers.CharField()
    stage = serializers.CharField()
    critical_c = _figure()


def _station(request: Any, pk: int) -> Device:
    return get_object_or_404(Device.objects.visible_to(request.auth), pk=pk, kind="station")


class ForecastView(APIView):
    @extend_schema(responses=ForecastSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The latest forecast, in °C. `low` and `high` bound the 80 % interval."""
        forecast = _station(request, pk).forecasts.order_by("issued").last()
        if forecast is None:
            raise NotFound(
                "This station has no forecast. It needs a temperature of the last hours."
            )
        return Response(forecast_json(forecast))


class CondensedModelView(APIView):
    @extend_schema(responses=CondensedModelSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The few rows from which a phone forecasts without a signal."""
        models = FrostModel.objects.filter(station=_station(request, pk), condensed__isnull=False)
        if (model := models.only("condensed", "trained_at").first()) is None:
            raise NotFound("This station has no condensed model. It needs more readings.")
        return Response(CondensedModelSerializer(model).data)


class TrackRecordView(APIView):
    @extend_schema(responses=TrackRecordSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """Errors on hours held out of training, and of the last 30 days' live forecasts."""
        from sensors.frost.track_record import live_record  # pandas, which few requests need

        station = _station(request, pk)
        trained = FrostModel.objects.filter(station=station).values_list(
            "trained_at", "track_record"
        )
        trained_at, held_out = trained.first() or (None, None)
        return Response(
            {"trained_at": trained_at, "held_out": held_out, "live": live_record(station)}
        )


class GrowthStagesView(APIView):
    @extend_schema(responses=StageSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Each crop's stages in order, with the temperature at which damage begins."""
        return Response(
            [
                {"crop": crop, "stage": stage, "critical_c": critical_c(crop, stage)}
                for crop, stages in STAGES.items()
                for stage in stages
            ]
        )

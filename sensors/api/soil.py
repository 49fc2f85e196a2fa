"""A probe's cycles, schedule, settings and irrigation log.

The reports are imported on first use: they load numba, which few requests need.
"""

from datetime import UTC, timedelta
from typing import Any

from django.db.models import FloatField
from django.db.models.functions import Cast, Extract
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.response import Response

from core.actors import STAFF
from sensors.api import soil_shapes as shapes
from sensors.api.reading_shapes import LATEST, SpanRequest
from sensors.models import Device
from sensors.readings import EARLIEST
from sensors.soil import edits

USUAL_SPAN, MAX_SPAN = timedelta(days=30), timedelta(days=5 * 366)


class ProbeView(generics.GenericAPIView):
    queryset = Device.objects.filter(kind=Device.Kind.PROBE)
    filter_backends = []
    writers = STAFF

    def get_queryset(self) -> Any:
        return self.queryset.visible_to(self.request.auth)  # type: ignore[arg-type]

    def given(self, shape: type[serializers.Serializer], data: Any, **options: Any) -> Any:
        given = shape(data=data, **options)
        given.is_valid(raise_exception=True)
        return given.validated_data

    def within_span(self, rows: Any) -> Response:
        asked = self.given(SpanRequest, self.request.query_params)
        rows = rows.filter(start__lte=asked.get("until", LATEST))
        rows = rows.exclude(end__lt=asked.get("since", EARLIEST))
        rows = rows.annotate(start_s=Cast(Extract("start", "epoch", UTC), FloatField()))  # for JSON
        page = self.paginate_queryset(rows.order_by("start_s", "pk"))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class CyclesView(ProbeView):
    serializer_class = shapes.CycleSerializer

    @extend_schema(parameters=[SpanRequest], responses=shapes.CycleSerializer(many=True))
    def get(self, request: Any, pk: int) -> Response:
        """Those that reach into the span, oldest first."""
        return self.within_span(self.get_object().cycles.select_related("correction"))


class CorrectionView(ProbeView):
    @extend_schema(request=shapes.CorrectionSerializer, responses=shapes.CycleSerializer)
    def post(self, request: Any, pk: int, cycle: int) -> Response:
        """Overrule a cycle's verdict."""
        probe, given = self.get_object(), self.given(shapes.CorrectionSerializer, request.data)
        corrected = edits.correct_cycle(request.auth, probe, cycle, **given)
        return Response(shapes.CycleSerializer(corrected).data)


class ScheduleView(ProbeView):
    @extend_schema(responses=shapes.ScheduleSerializer)
    def get(self, request: Any, pk: int) -> Response:
        """The lines, 72 hourly values from `issued` on, and when to water next."""
        from sensors.soil.reports import schedule_of

        return Response(schedule_of(self.get_object()))


class SeriesView(ProbeView):
    @extend_schema(parameters=[SpanRequest], responses=shapes.ProbeSeriesSerializer)
    def get(self, request: Any, pk: int) -> Response:
        """At most 2,000 points: by default of the 30 days up to the last reading."""
        from sensors.soil.reports import series_of

        probe, asked = self.get_object(), self.given(SpanRequest, request.query_params)
        last = probe.last_reading_at or timezone.now()
        until = min(asked.get("until", last), last)
        since = max(asked.get("since", until - USUAL_SPAN), probe.first_reading_at or until)
        if until - since > MAX_SPAN:
            raise serializers.ValidationError(f"Ask for {MAX_SPAN.days} days at most.")
        return Response(series_of(probe, since, until))


class SoilSettingsView(ProbeView):
    """Lines are in the probe's own unit. Null means learnt."""

    serializer_class = shapes.SoilSettingsSerializer

    def get(self, request: Any, pk: int) -> Response:
        return Response(self.get_serializer(edits.profile_of(self.get_object())).data)

    def patch(self, request: Any, pk: int) -> Response:
        probe = self.get_object()
        given = self.given(self.serializer_class, request.data, partial=True)
        profile = edits.change_settings(request.auth, probe, **given)
        return Response(self.get_serializer(profile).data)


class IrrigationsView(ProbeView):
    serializer_class = shapes.IrrigationSerializer

    @extend_schema(parameters=[SpanRequest], responses=shapes.IrrigationSerializer(many=True))
    def get(self, request: Any, pk: int) -> Response:
        """The log, oldest first."""
        return self.within_span(self.get_object().irrigations)

    @extend_schema(responses={201: shapes.IrrigationSerializer})
    def post(self, request: Any, pk: int) -> Response:
        """Log an irrigation. The same start again replaces its end."""
        probe, given = self.get_object(), self.given(self.serializer_class, request.data)
        logged = edits.log_irrigation(request.auth, probe, **given)
        return Response(self.get_serializer(logged).data, status.HTTP_201_CREATED)


class IrrigationView(ProbeView):
    @extend_schema(responses={204: None})
    def delete(self, request: Any, pk: int, irrigation: int) -> Response:
        """Take a mistaken entry out of the log."""
        edits.remove_irrigation(request.auth, self.get_object(), irrigation)
        return Response(status=status.HTTP_204_NO_CONTENT)


class ConfusionView(ProbeView):
    @extend_schema(responses=shapes.ConfusionSerializer)
    def get(self, request: Any, pk: int) -> Response:
        """The method's verdicts against the corrections."""
        from sensors.soil.reports import confusion_of

        return Response(shapes.ConfusionSerializer(confusion_of(self.get_object())).data)

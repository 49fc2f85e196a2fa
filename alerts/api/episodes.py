"""Alerts, their history and their acknowledgement."""

from drf_spectacular.utils import extend_schema
from rest_framework import exceptions
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from alerts import episodes
from alerts.api.alert_filters import AlertFilter
from alerts.api.alert_shapes import (
    AcknowledgedSerializer,
    AlertIdsSerializer,
    AlertSerializer,
    EventSerializer,
    placed,
)
from alerts.models import Alert
from alerts.payloads import events_json
from core.actors import EVERYONE
from core.api.rendering import JSONRenderer
from core.api.scoped import ScopedViewSet
from core.api.spatial import GeoJsonRenderer


class AlertViewSet(ScopedViewSet):
    """Episodes as they are now, newest first. To follow changes, use the feed."""

    queryset = Alert.objects.with_holding()
    serializer_class = AlertSerializer
    filterset_class = AlertFilter
    renderer_classes = [JSONRenderer, GeoJsonRenderer]
    ordering = ("-pk",)
    writers = EVERYONE

    @extend_schema(responses=EventSerializer(many=True), filters=False)
    @action(detail=True, serializer_class=EventSerializer)
    def events(self, request: Request, pk: str) -> Response:
        """Every change to the alert, oldest first."""
        events = self.paginate_queryset(self.get_object().events.order_by("pk")) or []
        return self.get_paginated_response(placed(events_json(events), request))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], renderer_classes=[JSONRenderer])
    def acknowledge(self, request: Request, pk: str) -> Response:
        """Stop the alert's escalation. Doing so again changes nothing."""
        episodes.acknowledge(self.actor, Alert.objects.filter(pk=self.get_object().pk))
        return self.retrieve(request, pk)

    @extend_schema(
        operation_id="alerts_acknowledge_many",
        request=AlertIdsSerializer,
        responses=AcknowledgedSerializer,
    )
    @action(detail=False, methods=["post"], url_path="acknowledge", renderer_classes=[JSONRenderer])
    def acknowledge_many(self, request: Request) -> Response:
        """Acknowledge all of these alerts or, if one is unknown, none."""
        ids = self.validated(AlertIdsSerializer)["ids"]
        alerts = self.get_queryset().filter(pk__in=ids)
        if unknown := set(ids) - set(alerts.values_list("pk", flat=True)):
            raise exceptions.ValidationError({"ids": f"There is no alert {min(unknown)}."})
        return Response({"acknowledged": episodes.acknowledge(self.actor, alerts)})

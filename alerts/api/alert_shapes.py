"""What the alerts API takes and gives. `alerts.payloads` writes the answers; these declare them."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from alerts.api.alert_filters import SEVERITIES
from alerts.kinds import Kind
from alerts.models import Alert
from alerts.models.episodes import Change, State
from alerts.payloads import alert_json
from core.api.paging import MAX_PAGE_SIZE, PAGE_SIZE
from core.api.spatial import GeoJsonRenderer

MAX_WAIT_S = 30
EVENT_TYPES = [f"alert.{change}" for change in Change]


def placed(rows: list[dict[str, Any]], request: Request) -> list[dict[str, Any]]:
    """Gives alerts or events their geometry, if GeoJSON is asked for."""
    if isinstance(request.accepted_renderer, GeoJsonRenderer):
        for row in rows:
            alert = row.get("alert", row)
            coordinates = alert["longitude"], alert["latitude"]
            row["geometry"] = {"type": "Point", "coordinates": coordinates}
    return rows


class AlertSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Kind.choices)
    subject = serializers.CharField(help_text="Such as claim:12.")
    state = serializers.ChoiceField(State.choices)
    severity = serializers.ChoiceField(SEVERITIES)
    headline = serializers.CharField()
    advice = serializers.CharField()
    name = serializers.CharField(help_text="Of the parcel or sensor.")
    parcel = serializers.IntegerField(allow_null=True)
    holding = serializers.IntegerField(allow_null=True)
    longitude = serializers.FloatField()
    latitude = serializers.FloatField()
    evidence = serializers.DictField()
    raised_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)
    expired = serializers.BooleanField(help_text="It ended with no all-clear.")
    acknowledged_by = serializers.CharField(allow_null=True)

    def to_representation(self, instance: Alert) -> dict[str, Any]:
        return placed([alert_json(instance)], self.context["request"])[0]


class EventSerializer(serializers.Serializer):
    id = serializers.UUIDField(help_text="The same in webhooks and in CAP.")
    type = serializers.ChoiceField(EVENT_TYPES)
    at = serializers.DateTimeField()
    alert = AlertSerializer(help_text="As it was then.")


class FeedQuerySerializer(serializers.Serializer):
    cursor = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="From the last answer. Leave it out to start at the beginning, or give `now`.",
    )
    wait = serializers.IntegerField(
        min_value=0, max_value=MAX_WAIT_S, default=0, help_text="Seconds to wait for an event."
    )
    page_size = serializers.IntegerField(
        min_value=1, default=PAGE_SIZE, help_text=f"A page holds {MAX_PAGE_SIZE} events at most."
    )


class FeedPageSerializer(serializers.Serializer):
    results = EventSerializer(many=True)
    cursor = serializers.CharField()


class AlertIdsSerializer(serializers.Serializer):
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**63 - 1), max_length=10_000
    )


class AcknowledgedSerializer(serializers.Serializer):
    acknowledged = serializers.IntegerField(help_text="How many were still active.")

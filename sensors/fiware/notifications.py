"""The endpoint that brokers notify."""

from functools import cache
from typing import Any
from zoneinfo import available_timezones

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.actors import STAFF
from core.api.access import KeyAuthentication
from core.api.negotiation import AnyAccept
from sensors.fiware.brokers import actor_of
from sensors.fiware.entities import HUMIDITY_SCALES
from sensors.fiware.ingest import ingest
from sensors.fiware.keys import broker_for_key
from sensors.models import Broker

MAX_ENTITIES = 1_000

_zones = cache(available_timezones)


class BrokerAuthentication(KeyAuthentication):
    """A broker's own key makes it the request's user. Any other is tried as an API key."""

    def authenticate_credentials(self, key: str) -> tuple[Any, Any]:
        broker = broker_for_key(key)
        return (broker, actor_of(broker)) if broker else super().authenticate_credentials(key)


class JsonLdParser(JSONParser):
    media_type = "application/ld+json"


class SourceSerializer(serializers.Serializer):
    timezone = serializers.CharField(default=None, help_text="Of stations that are created.")
    humidity_scale = serializers.ChoiceField(list(HUMIDITY_SCALES), default="fraction")

    def validate_timezone(self, zone: str | None) -> str | None:
        if zone and zone not in _zones():
            raise serializers.ValidationError("Not a time zone such as Europe/Madrid.")
        return zone


class NotificationSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        # As an attribute, this name is the serializer's own.
        return {"data": serializers.ListField(max_length=MAX_ENTITIES)}


class EntityResultSerializer(serializers.Serializer):
    id = serializers.CharField(allow_null=True)
    status = serializers.CharField(help_text="stored, rejected, or ignored for another type.")
    station = serializers.IntegerField(allow_null=True)
    problems = serializers.ListField(child=serializers.CharField())


class NotifiedSerializer(serializers.Serializer):
    results = EntityResultSerializer(many=True)


class NotifyView(APIView):
    authentication_classes = [BrokerAuthentication]
    parser_classes = [JSONParser, JsonLdParser]
    content_negotiation_class = AnyAccept
    writers = STAFF

    @extend_schema(
        parameters=[SourceSerializer], request=NotificationSerializer, responses=NotifiedSerializer
    )
    def post(self, request: Request) -> Response:
        """Store the WeatherObserved entities of an NGSI v2 or NGSI-LD notification."""
        notification = NotificationSerializer(data=request.data)
        notification.is_valid(raise_exception=True)
        caller: Any = request.user
        if isinstance(caller, Broker):
            source = {"humidity_scale": caller.humidity_scale, "timezone": caller.timezone}
        else:
            query = SourceSerializer(data=request.query_params)
            query.is_valid(raise_exception=True)
            source = query.validated_data
        actor: Any = request.auth
        return Response({"results": ingest(actor, notification.validated_data["data"], **source)})

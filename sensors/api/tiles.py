"""Risks as vector tiles."""

from django.db.models import Case, F, IntegerField, QuerySet, Value, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from core.api.negotiation import AnyAccept
from parcels.api.tiles import MEDIA_TYPE, tile_response
from parcels.tiles import parcels_tile
from sensors.models import Level, Risk

PROPERTIES = "parcel, word AS level, level_low, level_high"


class RiskTileRequest(serializers.Serializer):
    kind = serializers.ChoiceField(Risk.Kind.choices)


class RiskTileView(APIView):
    content_negotiation_class = AnyAccept

    @extend_schema(
        operation_id="risks_tile",
        tags=["tiles"],
        parameters=[RiskTileRequest],
        responses={(200, MEDIA_TYPE): bytes},
    )
    def get(self, request: Request, z: int, x: int, y: int) -> HttpResponse:
        """An XYZ tile with the layer `risks`: `parcel`, `parcel_id`, `level` and `count`.

        Stale data reads as `unknown`. Fresh rust ratings add `level_low` and `level_high`.
        """
        asked = RiskTileRequest(data=request.query_params)
        asked.is_valid(raise_exception=True)
        risks = Risk.objects.visible_to(request.auth).current()  # type: ignore[arg-type]
        return tile_response(risks_tile, risks.filter(**asked.validated_data), z, x, y)


def risks_tile(risks: QuerySet, zoom: int, x: int, y: int) -> bytes:
    def if_fresh(key: str) -> Case:
        figure = Cast(KT(f"details__{key}"), IntegerField())
        return Case(
            When(valid_until__lt=timezone.now(), then=None),
            default=figure,
            output_field=IntegerField(),
        )

    rows = risks.values(
        "id",
        "parcel",
        word=Case(*(When(shown_level=level, then=Value(level.name.lower())) for level in Level)),
        level_low=if_fresh("level_low"),
        level_high=if_fresh("level_high"),
        # A cell with an unknown parcel must not look safe.
        pressing=Case(
            When(shown_level=Level.NONE, then=2),
            default=-F("shown_level"),
            output_field=IntegerField(),
        ),
        priority=F("level_high"),
    )
    return parcels_tile(rows, "risks", PROPERTIES, zoom, x, y)

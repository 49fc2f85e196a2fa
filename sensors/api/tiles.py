"""Risks as vector tiles."""

from typing import Any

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
from sensors.api.risk_filters import risk_filter
from sensors.models import Level

PROPERTIES = "parcel, word AS level, level_low, level_high"


class RiskTileRequest(serializers.Serializer):
    unrated = serializers.BooleanField(
        default=False, help_text="Adds the layer `unrated`: parcels that have no risk row."
    )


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

        Takes the filters of risks. Without `kind`, each parcel has its worst level of all kinds.
        Stale data reads as `unknown`. Present rust ratings add `level_low` and `level_high`.
        """
        asked = RiskTileRequest(data=request.query_params)
        asked.is_valid(raise_exception=True)
        chosen: Any = risk_filter(request)
        risks = chosen.qs if chosen.asked["kind"] else chosen.qs.worst_of_each("parcel")
        response = tile_response(risks_tile, risks, z, x, y)
        if asked.validated_data["unrated"]:
            response.write(unrated_tile(chosen.unrated(request.auth), z, x, y))  # layers add up
        return response


def risks_tile(risks: QuerySet, zoom: int, x: int, y: int) -> bytes:
    def if_fresh(key: str) -> Case:
        figure = Cast(KT(f"details__{key}"), IntegerField())
        return Case(
            When(valid_until__lt=timezone.now(), then=None),
            # A row's figures are its latest, which may not be those of the day asked for.
            default=None if "span_end" in risks.query.annotations else figure,
            output_field=IntegerField(),
        )

    rows = risks.values(
        "id",
        "parcel",
        word=Case(*(When(shown_level=level, then=Value(level.name.lower())) for level in Level)),
        level_low=if_fresh("level_low"),
        level_high=if_fresh("level_high"),
        pressing=-F("urgency"),
        priority=F("level_high"),
    )
    return parcels_tile(rows, "risks", PROPERTIES, zoom, x, y)


def unrated_tile(claims: QuerySet, zoom: int, x: int, y: int) -> bytes:
    rows = claims.values("parcel", id=F("pk"), pressing=Value(0), priority=Value(0))
    return parcels_tile(rows, "unrated", "parcel, 'unknown' AS level", zoom, x, y)

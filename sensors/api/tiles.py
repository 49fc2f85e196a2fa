"""Risks as vector tiles."""

from typing import Any, cast

from django.db.models import Case, F, QuerySet, Value, When
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from core.actors import Actor
from core.api.negotiation import AnyAccept
from core.tile_grid import Tile
from parcels.api.tiles import MEDIA_TYPE, tile_response
from parcels.tiles import parcels_tile
from sensors.api.risk_filters import risk_filter
from sensors.index.levels import Span, rust_level
from sensors.index.tiles import index_tile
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
        return tile_response(_draw, request, z, x, y)


def _draw(request: Request, zoom: int, x: int, y: int) -> bytes:
    asked = RiskTileRequest(data=request.query_params)
    asked.is_valid(raise_exception=True)
    actor, unrated = cast(Actor, request.auth), asked.validated_data["unrated"]
    chosen: Any = risk_filter(request)
    if not chosen.is_narrow(actor):
        return index_tile(actor.organisation.pk, chosen.question, Tile(zoom, x, y), unrated=unrated)
    risks = chosen.qs if chosen.asked["kind"] else chosen.qs.worst_of_each("parcel")
    tile = risks_tile(risks, chosen.question.span, zoom, x, y)
    return tile + unrated_tile(chosen.unrated(actor), zoom, x, y) if unrated else tile


def risks_tile(risks: QuerySet, span: Span | None, zoom: int, x: int, y: int) -> bytes:
    rows = risks.values(
        "id",
        "parcel",
        word=Case(*(When(shown_level=level, then=Value(level.word)) for level in Level)),
        level_low=rust_level("level_low", span),
        level_high=rust_level("level_high", span),
        pressing=-F("urgency"),
        priority=F("level_high"),
    )
    return parcels_tile(rows, "risks", PROPERTIES, zoom, x, y)


def unrated_tile(claims: QuerySet, zoom: int, x: int, y: int) -> bytes:
    rows = claims.values("parcel", id=F("pk"), pressing=Value(0), priority=Value(0))
    return parcels_tile(rows, "unrated", "parcel, 'unknown' AS level", zoom, x, y)

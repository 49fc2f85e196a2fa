"""Risks per parcel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.paging import KeysetPagination, page_size
from core.api.rendering import JSONRenderer
from core.api.spatial import SpatialViewSet
from sensors.api.devices import DeviceSerializer
from sensors.api.risk_filters import RiskFilter, risk_filter
from sensors.api.risk_shapes import RiskSerializer, risks_by_id
from sensors.attention import MAX_GROUPS, ailing_devices, risk_groups, urgent_first
from sensors.index.groups import source_groups
from sensors.index.keeping import current_index
from sensors.index.levels import id_at, level_at, position_of
from sensors.index.selection import Question, Selection
from sensors.models import Device, Level, Risk
from sensors.models.risks import URGENCY

NOTEWORTHY = [level for level in Level if level != Level.NONE]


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


class IndexWalk:
    """Through the index, in the order of `RiskViewSet`. It notes the levels that it passes."""

    def __init__(self, organisation_id: int, question: Question, size: int) -> None:
        self.organisation_id, self.question, self.size = organisation_id, question, size
        self.levels: dict[int, int] = {}

    def keys_after(self, last: Sequence[Any] | None) -> list[tuple[Any, ...]]:
        with current_index(self.organisation_id) as index:
            chosen = Selection(index, self.question, rough=True)
            page = chosen.page(position_of(*last) if last else 0, self.size + 1)
        self.levels = {id_at(position): URGENCY[urgency].value for position, urgency in page}
        return [(level_at(position), id_at(position)) for position, _urgency in page]


class RiskViewSet(SpatialViewSet):
    """Each parcel's present risks, worst first. Stale data reads as `unknown`."""

    queryset = Risk.objects.select_related("parcel__claim", "device").defer("device__health")
    serializer_class = RiskSerializer
    filterset_class = RiskFilter
    geometry_field = "parcel__geometry"
    ordering = ("-level", "pk")

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        chosen = risk_filter(request)
        if chosen.is_narrow(self.actor):
            return super().list(request)
        walk = IndexWalk(self.actor.organisation.pk, chosen.question, page_size(request))
        paginator = cast(KeysetPagination, self.paginator)
        ids = paginator.paginate_ids(Risk, self.ordering, [walk], request)
        levels = {pk: walk.levels[pk] for pk in ids}
        page = risks_by_id(levels, chosen.question.span, geometry=self.wants_geometry)
        return self.get_paginated_response(page)

    @extend_schema(filters=True, responses=AttentionSerializer)
    @action(detail=False, renderer_classes=[JSONRenderer])
    def attention(self, request: Request) -> Response:
        """Risks grouped by kind, level and sensor. Level `none` is left out unless asked for."""
        chosen = risk_filter(request)
        levels = chosen.levels or NOTEWORTHY
        if chosen.is_narrow(self.actor):
            groups = risk_groups(chosen.qs.filter(shown_level__in=levels))
            unrated = chosen.unrated(self.actor).count()
        else:
            with current_index(self.actor.organisation.pk) as index:
                selection = Selection(index, replace(chosen.question, levels=levels))
                groups, unrated = source_groups(selection), int(selection.unrated().sum())
        shown = {group["first"]: group for group in sorted(groups, key=urgent_first)[:MAX_GROUPS]}
        firsts = {pk: URGENCY[group["urgency"]].value for pk, group in shown.items()}
        devices = chosen.in_area(Device.objects.visible_to(self.actor), "location")
        found = {
            "groups": [
                {name: shown[risk["id"]][name] for name in ("parcels", "bounds")}
                | {"example": risk}
                for risk in risks_by_id(firsts, chosen.question.span)
            ],
            "has_more": len(groups) > MAX_GROUPS,
            "sensors": AilingDeviceSerializer(ailing_devices(devices), many=True).data,
            "unrated": unrated,
        }
        return Response(found)

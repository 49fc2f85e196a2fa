"""Which crops can be told apart, and how far a claim lies from its neighbours."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import STAFF, Actor
from core.api.rendering import JSONRenderer
from core.api.scoped import ScopedViewSet
from parcels.insight import distances_for, insight_for


def _numbers(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(), **options)


def _matrix(cell: serializers.Field, help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.ListField(child=cell), help_text=help_text)


class ViolinSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    quartiles = _numbers()
    span = _numbers(help_text="The lowest and highest value drawn.")
    density = serializers.ListField(
        child=serializers.IntegerField(),
        help_text="At even steps across `span`, on a log scale for scores. It peaks at 99.",
    )
    points = _numbers(help_text="The values, in place of `density`, if there are under 10.")


class ScoreViolinSerializer(ViolinSerializer):
    claim = serializers.IntegerField(help_text="A position in `crops`.")
    hypothesis = serializers.IntegerField(help_text="A position in `crops`.")
    roc = _numbers(help_text="The share flagged at each of `false_alarm_rates`. Empty if unknown.")


class AlikePairSerializer(serializers.Serializer):
    crop = serializers.CharField()
    other = serializers.CharField()
    auc = serializers.FloatField()
    reverse_auc = serializers.FloatField()


class SuggestedGroupSerializer(serializers.Serializer):
    name = serializers.CharField()
    crops = serializers.ListField(child=serializers.CharField())
    claim_count = serializers.IntegerField()
    pairs = AlikePairSerializer(many=True, help_text="The best separated pairs of the group.")


class SeparabilitySerializer(serializers.Serializer):
    run = serializers.IntegerField()
    until = serializers.DateField(allow_null=True)
    crops = serializers.ListField(child=serializers.CharField())
    claim_counts = serializers.ListField(child=serializers.IntegerField())
    crops_left_out = serializers.IntegerField(help_text="The rarest, in a register of very many.")
    auc = _matrix(
        serializers.FloatField(allow_null=True),
        "A row per claimed crop and a column per hypothesis. Null is unknown.",
    )
    counts = _matrix(
        serializers.IntegerField(), "Scored parcels. A cell's other side is its column's diagonal."
    )
    violins = ScoreViolinSerializer(many=True)
    groups = SuggestedGroupSerializer(many=True)
    false_alarm_rates = _numbers()
    min_parcels = serializers.IntegerField()
    alike_below_auc = serializers.FloatField()


class DistanceViolinSerializer(ViolinSerializer):
    crop = serializers.CharField(help_text="What the neighbours claim.")


class DistancesSerializer(serializers.Serializer):
    crop = serializers.CharField(help_text="The claim's own crop, or its group.")
    euclidean = DistanceViolinSerializer(many=True)
    dtw = DistanceViolinSerializer(many=True)


def _require_staff(actor: Actor) -> None:
    if actor.role not in STAFF:
        raise PermissionDenied("This describes other farms, so a farmer cannot read it.")


class WithSeparability(ScopedViewSet):
    @action(detail=True, serializer_class=SeparabilitySerializer)
    def separability(self, request: Request, year: str) -> Response:
        """The current run's ROC AUC matrix, score distributions and suggested crop groups."""
        _require_staff(self.actor)
        insight = insight_for(self.actor, self.get_object())
        if insight is None:
            raise NotFound("This season has not been scored yet.")
        return Response(SeparabilitySerializer(insight).data)


class WithDistances(ScopedViewSet):
    @extend_schema(responses=DistancesSerializer)
    @action(detail=True, renderer_classes=[JSONRenderer])
    def distances(self, request: Request, pk: str) -> Response:
        """Distances to the 500 nearest parcels' curves, by their crop, the closest crop first."""
        _require_staff(self.actor)
        return Response(DistancesSerializer(distances_for(self.actor, self.get_object())).data)

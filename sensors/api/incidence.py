"""The incidence of rust that a parcel may reach after its last scouting."""

from typing import Any

from rest_framework import generics, serializers
from rest_framework.response import Response

from parcels.models import Parcel
from sensors.models import ScoutingRecord
from sensors.rust.incidence import outlook


class IncidenceCountSerializer(serializers.Serializer):
    date = serializers.DateField()
    incidence = serializers.FloatField(help_text="In percent of leaves.")


class IncidenceAheadSerializer(IncidenceCountSerializer):
    days = serializers.IntegerField(help_text="After the last visit.")


class IncidenceSerializer(serializers.Serializer):
    last = IncidenceCountSerializer(allow_null=True)
    forecast = IncidenceAheadSerializer(many=True)
    outdated = serializers.BooleanField(help_text="Every forecast date has passed: scout again.")
    method = serializers.CharField(help_text="`model`, or `persistence`: the last count, repeated.")
    why_not = serializers.CharField(allow_null=True, help_text="Why the model is not used.")
    comparison = serializers.DictField(
        allow_null=True, help_text="Model and persistence, in a test in time order."
    )
    trained_at = serializers.DateTimeField(allow_null=True)


class IncidenceView(generics.GenericAPIView):
    """The local model is used only while it beats repeating the last count."""

    serializer_class = IncidenceSerializer
    queryset = Parcel.objects.all()
    filter_backends = []

    def get_queryset(self) -> Any:
        return Parcel.objects.visible_to(self.request.auth).select_related("season")  # type: ignore[arg-type]

    def get(self, request: Any, pk: int) -> Response:
        records = ScoutingRecord.objects.visible_to(request.auth)
        return Response(self.get_serializer(outlook(self.get_object(), records)).data)

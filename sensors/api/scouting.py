"""Scouting records of coffee rust, and growers' answers about the weather."""

import math
from typing import Any

import django_filters
from django.contrib.gis.geos import Point
from django.core.validators import MinValueValidator
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import EVERYONE
from core.api.scoped import ScopedViewSet, VisibleRelation
from parcels.models import Parcel
from parcelwatch.readers.dates import EPOCH
from parcelwatch.rust.records import MAX_LEAVES
from sensors.models import RustAnswer, ScoutingRecord
from sensors.models.rust import VISIT_DAY
from sensors.rust.records import answer, answers_of, delete_visit, record_visit


def _number(low: float, high: float, **options: Any) -> serializers.FloatField:
    return serializers.FloatField(
        min_value=low, max_value=high, required=False, allow_null=True, **options
    )


def _count(low: int) -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=low, max_value=MAX_LEAVES, required=False, allow_null=True
    )


class ScoutingSerializer(serializers.ModelSerializer):
    parcel = VisibleRelation(queryset=Parcel.objects.all())
    parcel_id = serializers.CharField(source="parcel.parcel_id", read_only=True)
    date = serializers.DateField(validators=[MinValueValidator(EPOCH)])
    leaves_inspected = _count(1)
    leaves_with_rust = _count(0)
    incidence = _number(0, 100, help_text="In percent. The counts give it, if they are sent.")
    longitude = _number(-180, 180, source="location.x")
    latitude = _number(-90, 90, source="location.y")
    client_id = serializers.UUIDField(
        required=False, allow_null=True, help_text="Makes it harmless to send a record again."
    )

    class Meta:
        model = ScoutingRecord
        fields = [
            *("id", "parcel", "parcel_id", "date", "leaves_inspected", "leaves_with_rust"),
            *("incidence", "longitude", "latitude", "client_id", "recorded_by"),
        ]
        read_only_fields = ["recorded_by"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        place = [value for value in attrs.get("location", {}).values() if value is not None]
        if any(math.isnan(value) for value in [*place, attrs.get("incidence") or 0]):
            raise serializers.ValidationError("NaN is not a number.")
        if len(place) == 1:
            raise serializers.ValidationError("Give both longitude and latitude, or neither.")
        return attrs | {"location": Point(place, srid=4326) if place else None}


class ScoutingFilter(django_filters.FilterSet):
    parcel = django_filters.NumberFilter(
        method="of_parcel", min_value=0, max_value=10**18, help_text="With its other seasons."
    )
    since = django_filters.DateFilter("date", "gte")

    def of_parcel(self, records: QuerySet, name: str, pk: int) -> QuerySet:
        parcel = Parcel.objects.visible_to(self.request.auth).filter(pk=pk)
        return records.filter(parcel__parcel_id__in=parcel.values("parcel_id"))


class ScoutingViewSet(ScopedViewSet):
    """Scouting records, latest visit first."""

    queryset = (
        ScoutingRecord.objects.select_related("parcel")
        .defer("parcel__geometry")
        .annotate(day=VISIT_DAY)
    )
    serializer_class = ScoutingSerializer
    filterset_class = ScoutingFilter
    ordering = ("-day", "-pk")
    writers = EVERYONE

    @extend_schema(responses={200: ScoutingSerializer, 201: ScoutingSerializer})
    def create(self, request: Request) -> Response:
        """Answers 200 if the `client_id` has brought this record before."""
        record, is_new = record_visit(self.actor, **self.validated(ScoutingSerializer))
        code = status.HTTP_201_CREATED if is_new else status.HTTP_200_OK
        return Response(self.get_serializer(record).data, code)

    def destroy(self, request: Request, pk: str) -> Response:
        delete_visit(self.actor, self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)


class RustAnswerSerializer(serializers.ModelSerializer):
    bit = serializers.IntegerField(min_value=0, max_value=1, help_text="1 for yes, 0 for no.")
    answered_on = serializers.DateField(required=False, help_text="Today, if left out.")

    class Meta:
        model = RustAnswer
        fields = ["id", "key", "bit", "answered_on", "answered_by"]
        read_only_fields = ["answered_by"]


class AnswersView(generics.ListCreateAPIView):
    """A grower's yes or no on a weather attribute. The last one sent comes first."""

    serializer_class = RustAnswerSerializer
    queryset = RustAnswer.objects.none()
    filter_backends = []
    ordering = ("-pk",)
    writers = EVERYONE

    def parcel(self) -> Parcel:
        visible = Parcel.objects.visible_to(self.request.auth)  # type: ignore[arg-type]
        return get_object_or_404(visible, pk=self.kwargs["pk"])

    def get_queryset(self) -> QuerySet:
        return answers_of(self.parcel())

    def create(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        parcel, given = self.parcel(), self.get_serializer(data=request.data)
        given.is_valid(raise_exception=True)
        stored = answer(request.auth, parcel, **given.validated_data)
        return Response(self.get_serializer(stored).data, status.HTTP_201_CREATED)

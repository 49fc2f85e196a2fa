"""Seasons and parcels."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.scoped import ScopedViewSet
from core.api.spatial import SpatialViewSet, WithGeometry
from core.api.views import WorkSerializer
from parcels.api.filters import ParcelFilter, filtered_claims
from parcels.evidence import observed_series
from parcels.models import Parcel, Season
from parcels.summary import summarise


class SeasonSerializer(serializers.ModelSerializer):
    class Meta:
        model = Season
        fields = ["year", "first_observed", "last_observed", "current_run"]


class CropCountSerializer(serializers.Serializer):
    crop = serializers.CharField()
    count = serializers.IntegerField()


class SummarySerializer(serializers.Serializer):
    bounds = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    statuses = serializers.DictField(child=serializers.IntegerField())
    crops = CropCountSerializer(many=True)
    current_run = serializers.IntegerField(allow_null=True)
    work = WorkSerializer(allow_null=True)


class SeasonViewSet(ScopedViewSet):
    """Seasons by harvest year, latest first. Year 0 holds parcels whose file named no season."""

    queryset = Season.objects.all()
    serializer_class = SeasonSerializer
    lookup_field = "year"
    ordering = ("-year",)

    @action(detail=True, serializer_class=SummarySerializer)
    def summary(self, request: Request, year: str) -> Response:
        """Counts by status and crop, bounds and work in progress. Takes the filters of claims."""
        summary = summarise(self.actor, self.get_object(), filtered_claims(request))
        return Response(SummarySerializer(summary).data)


class ParcelSerializer(WithGeometry, serializers.ModelSerializer):
    season = serializers.IntegerField(source="season.year")
    crop = serializers.CharField(source="claim.crop")

    class Meta:
        model = Parcel
        fields = [
            "id",
            "parcel_id",
            "season",
            "holding",
            "crop",
            "area_ha",
            "altitude_m",
            "longitude",
            "latitude",
        ]


class SeriesSerializer(serializers.Serializer):
    dates = serializers.ListField(child=serializers.DateField())
    ndvi = serializers.ListField(child=serializers.FloatField())


class ParcelViewSet(SpatialViewSet):
    """A parcel in one season. Its claim has the same id."""

    queryset = Parcel.objects.select_related("season", "claim")
    serializer_class = ParcelSerializer
    filterset_class = ParcelFilter

    @extend_schema(responses=SeriesSerializer)
    @action(detail=True, renderer_classes=[JSONRenderer])
    def signals(self, request: Request, pk: str) -> Response:
        """Every stored observation of the parcel."""
        return Response(SeriesSerializer(observed_series(self.get_object())).data)

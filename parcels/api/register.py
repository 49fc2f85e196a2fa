"""Seasons and parcels."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import ADMINS
from core.api.negotiation import AnyAccept
from core.api.rendering import JSONRenderer
from core.api.scoped import ScopedViewSet
from core.api.spatial import SpatialViewSet
from core.api.views import WorkSerializer
from parcels.api.casework import WithCasework
from parcels.api.drawing import WithDrawing
from parcels.api.filters import ParcelFilter, filtered_claims, given_filters
from parcels.api.imagery import WithChips
from parcels.api.insight import WithSeparability
from parcels.api.parcel_shapes import (
    MeasurementsSerializer,
    ObservedParcelSerializer,
    ParcelSerializer,
    observed_parcel,
)
from parcels.decisions import set_lock_date
from parcels.models import Parcel, Run, Season
from parcels.summary import summarise


class SeasonSerializer(serializers.ModelSerializer):
    class Meta:
        model = Season
        fields = ["year", "first_observed", "last_observed", "current_run", "lock_date", "locked"]


class LockDateSerializer(serializers.Serializer):
    lock_date = serializers.DateField(allow_null=True)


class CropCountSerializer(serializers.Serializer):
    crop = serializers.CharField()
    count = serializers.IntegerField()


class SummarySerializer(serializers.Serializer):
    bounds = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    statuses = serializers.DictField(child=serializers.IntegerField())
    crops = CropCountSerializer(many=True)
    current_run = serializers.IntegerField(allow_null=True)
    work = WorkSerializer(allow_null=True)


class SeasonViewSet(WithCasework, WithSeparability, ScopedViewSet):
    """Seasons by harvest year, latest first. Year 0 holds parcels whose file named no season."""

    queryset = Season.objects.all()
    serializer_class = SeasonSerializer
    lookup_field = "year"
    ordering = ("-year",)
    writers = ADMINS

    @extend_schema(request=LockDateSerializer)
    def partial_update(self, request: Request, year: str) -> Response:
        """Set the last day on which claims can be amended or withdrawn. Null lifts the lock."""
        set_lock_date(self.actor, self.get_object(), **self.validated(LockDateSerializer))
        return self.retrieve(request, year)

    @action(detail=True, serializer_class=SummarySerializer)
    def summary(self, request: Request, year: str) -> Response:
        """Counts by status and crop, bounds and work in progress. Takes the filters of claims."""
        season, chosen = self.get_object(), filtered_claims(request)
        summary = summarise(self.actor, season, chosen, given_filters(request))
        return Response(SummarySerializer(summary).data)

    @extend_schema(
        parameters=[OpenApiParameter("dropped", bool, description="What is left out, and why.")],
        responses={(200, "text/csv"): str},
    )
    @action(detail=True, url_path="training-set", content_negotiation_class=AnyAccept)
    def training_set(self, request: Request, year: str) -> StreamingHttpResponse:
        """The claims that are fit to train a classifier on, with their NDVI on each date."""
        from parcels.training_set import training_csv  # pandas, which few requests need

        run = Run.objects.visible_to(self.actor).filter(pk=self.get_object().current_run_id).first()
        if run is None:
            raise NotFound("This season has no run that you can see.")
        dropped = serializers.BooleanField().run_validation(request.GET.get("dropped", False))
        name = f"{'dropped' if dropped else 'training-set'}-{run.season.year}.csv"
        return StreamingHttpResponse(
            training_csv(self.actor, run, dropped=dropped),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{name}"'},
        )


class ParcelViewSet(WithDrawing, WithChips, SpatialViewSet):
    """A parcel in one season. Its claim has the same id."""

    queryset = Parcel.objects.select_related("season", "claim")
    serializer_class = ParcelSerializer
    filterset_class = ParcelFilter

    @extend_schema(responses=ObservedParcelSerializer)
    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """The parcel with its series."""
        parcel = observed_parcel(self.actor, int(kwargs["pk"]))
        if self.wants_geometry:
            parcel |= super().retrieve(request).data
        return Response(parcel)

    @extend_schema(responses=MeasurementsSerializer)
    @action(detail=True, renderer_classes=[JSONRenderer])
    def signals(self, request: Request, pk: str) -> Response:
        """Every stored observation of the parcel."""
        return Response(observed_parcel(self.actor, int(pk))["signals"])

"""Extractions and image chips."""

import logging
from datetime import date

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.negotiation import AnyAccept
from core.api.views import JOB_FIELDS
from core.errors import ConflictError
from parcels.api.jobs import FindingSerializer, JobViewSet
from parcels.imagery.chips import chip_png
from parcels.imagery.requests import request_extraction
from parcels.models import Extraction
from parcelwatch.errors import InputError

logger = logging.getLogger(__name__)


class ExtractionSerializer(serializers.ModelSerializer):
    report = FindingSerializer(many=True)

    class Meta:
        model = Extraction
        fields = [*JOB_FIELDS, "counts", "report"]


class ExtractionViewSet(JobViewSet):
    """Searches for new satellite scenes, newest first. One starts by itself every six hours."""

    queryset = Extraction.objects.all()
    serializer_class = ExtractionSerializer

    @extend_schema(request=None, responses={202: ExtractionSerializer})
    def create(self, request: Request) -> Response:
        """Search now. New observations are then scored."""
        extraction = request_extraction(self.actor)
        if extraction is None:
            raise ConflictError("There is no source of scenes. The operator adds one by command.")
        return self.accepted(extraction)


class WithChips:
    @extend_schema(
        parameters=[OpenApiParameter("day", date, OpenApiParameter.PATH)],
        responses={(200, "image/png"): bytes},
    )
    @action(
        detail=True, url_path=r"chips/(?P<day>\d{4}-\d\d-\d\d)", content_negotiation_class=AnyAccept
    )
    def chip(self, request: Request, pk: str, day: str) -> HttpResponse:
        """The parcel as the satellite saw it. A claim's evidence lists the days."""
        parcel = self.get_object()  # type: ignore[attr-defined]
        try:
            png = chip_png(parcel, serializers.DateField().run_validation(day))
        except InputError as error:
            logger.warning("A chip cannot be drawn: %s", error)
            raise NotFound("The scene of this day cannot be read any more.") from None
        if png is None:
            raise NotFound("No scene shows this parcel on this day.")
        return HttpResponse(png, "image/png", headers={"Cache-Control": "private, max-age=300"})

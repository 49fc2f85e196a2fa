"""The case report as JSON."""

import json
from base64 import b64encode
from typing import Any, cast

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from alerts.models import Notice
from core.actors import Actor
from monitoring.reports.replay import replay
from parcels.api.attachments import AttachmentSerializer
from parcels.api.claim_shapes import MarkerSerializer
from parcels.api.claims import BandSerializer, ClaimVersionSerializer
from parcels.api.parcel_shapes import SeriesSerializer
from parcels.api.reviews import ReviewSerializer
from parcels.models import Assessment, Chip, Review, Run


class ReportAssessmentSerializer(serializers.ModelSerializer):
    markers = MarkerSerializer(many=True, source="marker_list")

    class Meta:
        model = Assessment
        exclude = ["claim", "claim_version", "run", "priority", "curves", "outliers", "marker_bits"]


class ReportRunSerializer(serializers.ModelSerializer):
    class Meta:
        model = Run
        fields = ["id", "finished_at", "preset", "until", "settings", "code_version", "inputs"]


class ReportCurveSerializer(SeriesSerializer):
    outliers = SeriesSerializer(help_text="Left out by the cloud filter.")
    claimed = BandSerializer(allow_null=True)
    suggested = BandSerializer(allow_null=True)


class ReportChipSerializer(serializers.ModelSerializer):
    png = serializers.SerializerMethodField(help_text="In base64.")

    class Meta:
        model = Chip
        fields = ["day", "png"]

    def get_png(self, chip: Chip) -> str:
        return b64encode(chip.png).decode()


class ReportNoticeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Notice
        exclude = ["alert", "claim"]


class ReportSerializer(serializers.Serializer):
    review = ReviewSerializer()
    parcel_id = serializers.CharField()
    season = serializers.IntegerField()
    crop = serializers.CharField()
    outline = serializers.SerializerMethodField(help_text="A GeoJSON geometry.")
    versions = ClaimVersionSerializer(many=True)
    assessment = ReportAssessmentSerializer(allow_null=True)
    run = ReportRunSerializer(allow_null=True)
    curve = ReportCurveSerializer(allow_null=True)
    chips = ReportChipSerializer(many=True)
    attachments = AttachmentSerializer(many=True)
    notices = ReportNoticeSerializer(many=True)
    earlier_reviews = ReviewSerializer(many=True)

    def get_outline(self, case: dict[str, Any]) -> dict[str, Any]:
        return json.loads(case["outline"].json)


class ReportView(APIView):
    @extend_schema(operation_id="reviews_report", responses=ReportSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """What was known at the decision, whatever was rescored, amended or redrawn since."""
        review = get_object_or_404(Review.objects.visible_to(cast(Actor, request.auth)), pk=pk)
        return Response(ReportSerializer(replay(review), context={"request": request}).data)

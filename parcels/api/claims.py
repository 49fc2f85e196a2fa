"""Claims, their evidence and their versions."""

from typing import Any, cast

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import INSPECTORS
from core.api.paging import KeysetPagination
from core.api.rendering import JSONRenderer
from core.api.spatial import SpatialViewSet
from parcels.api.claim_pages import page_of_claims
from parcels.api.claim_shapes import ClaimSerializer
from parcels.api.filters import ClaimFilter
from parcels.api.insight import WithDistances
from parcels.api.parcel_shapes import SeriesSerializer
from parcels.assignment import assign
from parcels.decisions import DECLARANTS, amend, withdraw
from parcels.evidence import evidence_for
from parcels.models import Claim, ClaimVersion


class AmendmentSerializer(serializers.Serializer):
    crop = serializers.CharField(max_length=200)
    claim_version = serializers.IntegerField(default=None, allow_null=True)


class WithdrawalSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=5000, allow_blank=True, default="")
    claim_version = serializers.IntegerField(default=None, allow_null=True)


class AssignmentSerializer(serializers.Serializer):
    claims = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**63 - 1),
        max_length=1000,
        write_only=True,
    )
    assignee = serializers.IntegerField(allow_null=True)
    changed = serializers.IntegerField(read_only=True)


class BandSerializer(serializers.Serializer):
    crop = serializers.CharField()
    mean = serializers.ListField(child=serializers.FloatField(allow_null=True))
    std = serializers.ListField(child=serializers.FloatField(allow_null=True))


class PeerSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    longitude = serializers.FloatField()
    latitude = serializers.FloatField()


class NearestPeerSerializer(PeerSerializer, SeriesSerializer):
    parcel_id = serializers.CharField()
    crop = serializers.CharField()


class EvidenceSerializer(SeriesSerializer):
    assessment = serializers.IntegerField(allow_null=True, help_text="The one that it belongs to.")
    outliers = SeriesSerializer(help_text="Left out by the cloud filter.")
    claimed = BandSerializer(allow_null=True)
    suggested = BandSerializer(allow_null=True)
    nearest_peers = NearestPeerSerializer(many=True)
    peers = PeerSerializer(many=True)
    chips = serializers.ListField(child=serializers.DateField(), help_text="Days with a picture.")


class ClaimVersionSerializer(serializers.ModelSerializer):
    class Meta:
        model = ClaimVersion
        fields = ["number", "crop", "withdrawn", "reason", "declared_by", "declared_at"]


class ClaimViewSet(WithDistances, SpatialViewSet):
    """Claims with the current run's findings. `?verdict=doubtful` is the queue, worst first."""

    queryset = Claim.objects.all()
    serializer_class = ClaimSerializer
    filterset_class = ClaimFilter
    geometry_field = "parcel__geometry"
    writers = DECLARANTS

    def get_queryset(self) -> QuerySet:
        claims: QuerySet = Claim.objects.assessed_for(self.actor)
        return claims.select_related("current", "parcel__season", "parcel__holding", "assignee")

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        if self.wants_geometry:
            return super().list(request)
        page = page_of_claims(request, cast(KeysetPagination, self.paginator))
        return self.get_paginated_response(page)

    @extend_schema(request=AmendmentSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Amend the declared crop. This adds a version, which is then scored."""
        amend(self.actor, self.get_object(), **self.validated(AmendmentSerializer))
        return self.retrieve(request, pk)

    @extend_schema(request=WithdrawalSerializer)
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: str) -> Response:
        """Withdraw the claim. This adds a version, and the next run leaves the claim out."""
        withdraw(self.actor, self.get_object(), **self.validated(WithdrawalSerializer))
        return self.retrieve(request, pk)

    @extend_schema(request=AssignmentSerializer, responses=AssignmentSerializer)
    @action(detail=False, methods=["post"], writers=INSPECTORS, renderer_classes=[JSONRenderer])
    def assign(self, request: Request) -> Response:
        """Give claims to an inspector, or to nobody."""
        given = self.validated(AssignmentSerializer)
        return Response({"assignee": given["assignee"], "changed": assign(self.actor, **given)})

    @extend_schema(responses=EvidenceSerializer)
    @action(detail=True, renderer_classes=[JSONRenderer])
    def evidence(self, request: Request, pk: str) -> Response:
        """The scored curve, its peers' mean and deviation on each date, and the peers."""
        return Response(EvidenceSerializer(evidence_for(self.actor, self.get_object())).data)

    @extend_schema(responses=ClaimVersionSerializer(many=True), filters=False)
    @action(detail=True, renderer_classes=[JSONRenderer])
    def versions(self, request: Request, pk: str) -> Response:
        """Every version of the claim, oldest first."""
        versions = self.paginate_queryset(self.get_object().versions.order_by("number"))
        return self.get_paginated_response(ClaimVersionSerializer(versions, many=True).data)

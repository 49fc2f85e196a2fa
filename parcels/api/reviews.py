"""Decisions about claims."""

from typing import Any

from django.db.models import Prefetch
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import INSPECTORS
from core.api.scoped import ScopedViewSet, VisibleRelation
from parcels.api.filters import ReviewFilter
from parcels.decisions import decide, decide_each
from parcels.models import Attachment, Claim, Decision, Review


class ReviewSerializer(serializers.ModelSerializer):
    class Meta:
        model = Review
        fields = [
            "id",
            "claim",
            "claim_version",
            "assessment",
            "decision",
            "reason",
            "attachments",
            "decided_by",
            "decided_at",
        ]


class RulingSerializer(serializers.Serializer):
    decision = serializers.ChoiceField(Decision.choices)
    reason = serializers.CharField(
        max_length=5000, allow_blank=True, default="", help_text="Required to reject."
    )


class ClaimSeenSerializer(serializers.Serializer):
    claim: serializers.Field = serializers.IntegerField(min_value=0, max_value=2**63 - 1)
    claim_version = serializers.IntegerField(
        default=None, allow_null=True, help_text="The version that was looked at."
    )
    assessment = serializers.IntegerField(
        default=None, allow_null=True, help_text="The assessment that was looked at."
    )
    replaces = serializers.IntegerField(
        default=None, allow_null=True, help_text="The review that this one overrules."
    )


class NewReviewSerializer(RulingSerializer, ClaimSeenSerializer):
    claim = VisibleRelation(queryset=Claim.objects.all())


class BulkReviewSerializer(RulingSerializer):
    claims = serializers.ListField(child=ClaimSeenSerializer(), min_length=1, max_length=500)


class BulkResultSerializer(serializers.Serializer):
    claim = serializers.IntegerField()
    status = serializers.IntegerField(help_text="201, or 409 for a conflict, or 404.")
    review = serializers.IntegerField(allow_null=True)
    detail = serializers.CharField(allow_null=True)


class BulkResultsSerializer(serializers.Serializer):
    results = BulkResultSerializer(many=True)


ATTACHMENT_IDS: Any = Prefetch("attachments", Attachment.objects.only("pk"))


class ReviewViewSet(ScopedViewSet):
    """Decisions, newest first. They are never changed or deleted."""

    queryset = Review.objects.prefetch_related(ATTACHMENT_IDS)
    serializer_class = ReviewSerializer
    filterset_class = ReviewFilter
    ordering = ("-pk",)
    writers = INSPECTORS

    @extend_schema(request=NewReviewSerializer)
    def create(self, request: Request) -> Response:
        """Confirm or reject a claim. 409 means that it was decided or amended meanwhile."""
        review = decide(self.actor, **self.validated(NewReviewSerializer))
        return Response(ReviewSerializer(review).data, status.HTTP_201_CREATED)

    @extend_schema(request=BulkReviewSerializer, responses=BulkResultsSerializer)
    @action(detail=False, methods=["post"])
    def bulk(self, request: Request) -> Response:
        """One decision for many claims, with a result for each."""
        results = decide_each(self.actor, **self.validated(BulkReviewSerializer))
        return Response({"results": results})

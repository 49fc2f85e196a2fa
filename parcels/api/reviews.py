"""Decisions about claims."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import INSPECTORS
from core.api.scoped import ScopedViewSet, VisibleRelation
from parcels.api.filters import ReviewFilter
from parcels.decisions import decide
from parcels.models import Claim, Decision, Review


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
            "decided_by",
            "decided_at",
        ]


class NewReviewSerializer(serializers.Serializer):
    claim = VisibleRelation(queryset=Claim.objects.all())
    decision = serializers.ChoiceField(Decision.choices)
    reason = serializers.CharField(
        max_length=5000, allow_blank=True, default="", help_text="Required to reject."
    )
    claim_version = serializers.IntegerField(
        default=None, allow_null=True, help_text="The version that was looked at."
    )
    assessment = serializers.IntegerField(
        default=None, allow_null=True, help_text="The assessment that was looked at."
    )
    replaces = serializers.IntegerField(
        default=None, allow_null=True, help_text="The review that this one overrules."
    )


class ReviewViewSet(ScopedViewSet):
    """Decisions, newest first. They are never changed or deleted."""

    queryset = Review.objects.all()
    serializer_class = ReviewSerializer
    filterset_class = ReviewFilter
    ordering = ("-pk",)
    writers = INSPECTORS

    @extend_schema(request=NewReviewSerializer)
    def create(self, request: Request) -> Response:
        """Confirm or reject a claim. 409 means that it was decided or amended meanwhile."""
        review = decide(self.actor, **self.validated(NewReviewSerializer))
        return Response(ReviewSerializer(review).data, status.HTTP_201_CREATED)

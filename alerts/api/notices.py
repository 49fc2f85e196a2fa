"""Notices to farmers: release, answer, and the letter to print."""

from typing import Any

import django_filters
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import translation
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from alerts import notices, outreach
from alerts.models import Notice
from alerts.models.episodes import State
from alerts.wordings import words
from core.actors import INSPECTORS, Role
from core.api.negotiation import AnyAccept
from core.api.scoped import ScopedViewSet, VisibleRelation
from parcels.api.filters import IntegerFilter
from parcels.models import Claim


class NoticeMessageSerializer(serializers.Serializer):
    to = serializers.CharField()
    channel = serializers.CharField()
    state = serializers.CharField()
    finished_at = serializers.DateTimeField(allow_null=True)


class OutreachSerializer(serializers.Serializer):
    state = serializers.CharField(help_text="`sent`, `waiting` or `not_sent`.")
    detail = serializers.CharField()
    messages = NoticeMessageSerializer(many=True)


class NoticeSerializer(serializers.ModelSerializer):
    state = serializers.SerializerMethodField(help_text="`open`, `amended`, `decided`, `expired`.")
    acknowledged_by = serializers.CharField(source="alert.acknowledged_by")
    outreach = serializers.SerializerMethodField()

    class Meta:
        model = Notice
        fields = [
            "id",
            "alert",
            "claim",
            "claim_version",
            "state",
            "deadline",
            "note",
            "released_by",
            "released_at",
            "outreach",
            "acknowledged_by",
            "answer",
            "answered_by",
            "answered_at",
        ]

    def get_state(self, notice: Notice) -> str:
        if notice.alert.expired:
            return "expired"
        if notice.claim.version != notice.claim_version:
            decided = any(
                review.claim_version == notice.claim_version
                for review in notice.claim.reviews.all()
            )
            return "decided" if decided else "amended"
        return "decided" if notice.claim.decision or notice.alert.state == State.CLEARED else "open"

    @extend_schema_field(OutreachSerializer)
    def get_outreach(self, notice: Notice) -> dict[str, Any]:
        described = self.context.get("outreach") or outreach.describe([notice])
        return described[notice.pk]


class LanguageSerializer(serializers.Serializer):
    language = serializers.ChoiceField(
        settings.LANGUAGES, default="en", help_text="Of the letter, or of a farmer's first notice."
    )


class NewNoticeSerializer(LanguageSerializer):
    claim = VisibleRelation(queryset=Claim.objects.all())
    claim_version = serializers.IntegerField(
        default=None, allow_null=True, help_text="The version that was looked at."
    )
    deadline = serializers.DateField()
    note = serializers.CharField(max_length=2000, allow_blank=True, default="")


class NoticeAnswerSerializer(serializers.Serializer):
    answer = serializers.CharField(max_length=5000)


class NoticeFilter(django_filters.FilterSet):
    claim = IntegerFilter("claim_id")


class NoticeViewSet(ScopedViewSet):
    """Early warnings about doubtful claims, newest first."""

    queryset = (
        Notice.objects.select_related("alert__parcel", "claim")
        .defer("alert__parcel__geometry")
        .prefetch_related("claim__reviews")
    )
    serializer_class = NoticeSerializer
    filterset_class = NoticeFilter
    ordering = ("-pk",)
    writers = INSPECTORS

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset())) or []
        rows = NoticeSerializer(page, many=True, context={"outreach": outreach.describe(page)})
        return self.get_paginated_response(rows.data)

    @extend_schema(request=NewNoticeSerializer)
    def create(self, request: Request) -> Response:
        """Release a notice. Read `outreach`: it may be that nobody can be reached."""
        notice = notices.release(self.actor, **self.validated(NewNoticeSerializer))
        return Response(NoticeSerializer(notice).data, status.HTTP_201_CREATED)

    @extend_schema(request=NoticeAnswerSerializer)
    @action(detail=True, methods=["post"], writers=INSPECTORS | {Role.FARMER})
    def answer(self, request: Request, pk: str) -> Response:
        """Answer, once. An inspector may enter an answer that came by post."""
        text = self.validated(NoticeAnswerSerializer)["answer"]
        notices.answer(self.actor, self.get_object(), text)
        return self.retrieve(request, pk)

    @extend_schema(parameters=[LanguageSerializer], responses={(200, "text/html"): str})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def letter(self, request: Request, pk: str) -> HttpResponse:
        """The notice as a page to print."""
        notice, asked = self.get_object(), LanguageSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        with translation.override(asked.validated_data["language"]):
            context = {"notice": notice, "words": words(notice.alert, notice.alert.name)}
            return render(request._request, "alerts/letter.html", context)

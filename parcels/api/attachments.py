"""Photos and documents about claims."""

import io

import django_filters
from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.negotiation import AnyAccept
from core.api.scoped import ScopedViewSet, VisibleRelation
from parcels.api.filters import IntegerFilter
from parcels.attachments import attach
from parcels.decisions import DECLARANTS
from parcels.models import Attachment, Claim
from parcels.photos import PDF


class AttachmentSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()
    taken_at = serializers.SerializerMethodField()

    class Meta:
        model = Attachment
        exclude = ["content"]

    def get_url(self, attachment: Attachment) -> str:
        return f"/api/v1/attachments/{attachment.pk}/file/"

    def get_taken_at(self, attachment: Attachment) -> str | None:
        """The camera's clock, with its offset from UTC if it gave one."""
        return attachment.taken_at or None


class NewAttachmentSerializer(serializers.Serializer):
    claim = VisibleRelation(queryset=Claim.objects.all())
    file = serializers.FileField(help_text="JPEG, PNG, WebP or PDF.")
    caption = serializers.CharField(max_length=500, allow_blank=True, default="")


class AttachmentFilter(django_filters.FilterSet):
    claim = IntegerFilter("claim_id")


class AttachmentViewSet(ScopedViewSet):
    """Oldest first. They are never changed or deleted. A farmer sees those that the farm added."""

    queryset = Attachment.objects.defer("content")
    serializer_class = AttachmentSerializer
    filterset_class = AttachmentFilter
    parser_classes = [MultiPartParser]
    writers = DECLARANTS

    @extend_schema(request=NewAttachmentSerializer)
    def create(self, request: Request) -> Response:
        """Add a file to a claim. Its kind is told from its content."""
        attachment = attach(self.actor, **self.validated(NewAttachmentSerializer))
        return Response(AttachmentSerializer(attachment).data, status.HTTP_201_CREATED)

    @extend_schema(responses={(200, "*/*"): bytes})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def file(self, request: Request, pk: str) -> FileResponse:
        """The file, byte for byte. A PDF can hold scripts, so it comes as a download."""
        attachment = self.get_object()
        return FileResponse(
            io.BytesIO(attachment.content),
            as_attachment=attachment.content_type == PDF,
            filename=attachment.file_name,
            content_type=attachment.content_type,
            headers={"X-Content-Type-Options": "nosniff", "Cache-Control": "private, no-store"},
        )

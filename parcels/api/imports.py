"""Imports of registers, signal tables and readings, with their reports."""

from typing import Any

import pandas as pd
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.negotiation import AnyAccept
from core.api.views import JOB_FIELDS
from parcels.api.jobs import FindingSerializer, JobViewSet
from parcels.api.uploads import GONE, ReadingSerializer
from parcels.importing.drafts import Draft, find_draft
from parcels.importing.uploads import queue_upload
from parcels.models import Import
from parcelwatch.writers import csv_text


class ImportSerializer(serializers.ModelSerializer):
    report = FindingSerializer(many=True)

    class Meta:
        model = Import
        fields = [*JOB_FIELDS, "kind", "file_name", "options", "counts", "report"]


class NewImportSerializer(ReadingSerializer):
    file = serializers.FileField(required=False, max_length=255)
    upload = serializers.CharField(
        required=False, help_text="The token of an earlier upload, in place of `file`."
    )
    id_column = serializers.CharField(required=False, max_length=200)
    crop_column = serializers.CharField(required=False, max_length=200)
    season = serializers.IntegerField(required=False, min_value=1970, max_value=2100)
    device = serializers.CharField(
        required=False, max_length=200, help_text="The name or id of a station or probe."
    )
    timezone = serializers.CharField(
        required=False, max_length=64, help_text="Of times without an offset."
    )
    date_order = serializers.ChoiceField(
        ["dmy", "mdy", "ymd"], required=False, help_text="For dates such as 01/02/24."
    )
    columns = serializers.DictField(
        child=serializers.CharField(max_length=50),
        required=False,
        help_text="What each holds. In a form, send `columns.NAME=VARIABLE`.",
    )
    units = serializers.DictField(
        child=serializers.CharField(max_length=50),
        required=False,
        help_text="By column. In a form, send `units.COLUMN=UNIT`.",
    )
    parcel = serializers.CharField(
        required=False, max_length=200, help_text="The `parcel_id` on which new probes stand."
    )

    def validate_upload(self, token: str) -> Draft:
        draft = find_draft(self.context["request"].auth, token)
        if draft is None:
            raise serializers.ValidationError(GONE)
        return draft

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("file" in attrs) == ("upload" in attrs):
            raise serializers.ValidationError({"file": "Send either `file` or `upload`."})
        # A form without units reads as an empty mapping.
        return super().validate({name: value for name, value in attrs.items() if value != {}})


class ImportViewSet(JobViewSet):
    """Imported files with their per-row reports, newest first."""

    queryset = Import.objects.all()
    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser, JSONParser]

    @extend_schema(request=NewImportSerializer, responses={202: ImportSerializer})
    def create(self, request: Request) -> Response:
        """Import a file. Poll the import until its state is `done` or `failed`."""
        given = self.validated(NewImportSerializer)
        file = given.pop("file" if "file" in given else "upload")
        return self.accepted(queue_upload(self.actor, given.pop("kind"), file, given))

    @extend_schema(responses={(200, "text/csv"): str})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def report(self, request: Request, pk: str) -> HttpResponse:
        """The per-row report as CSV."""
        record = self.get_object()
        table = pd.DataFrame(record.report, columns=["row", "severity", "cause"])
        disposition = content_disposition_header(True, f"import-{record.pk}-report.csv")
        return HttpResponse(
            csv_text(table.astype({"row": "Int64"})),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": disposition},
        )

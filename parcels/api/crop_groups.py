"""A season's table of crop groups."""

import csv
import tempfile
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import INSPECTORS
from core.api.scoped import ScopedViewSet
from parcels.api.jobs import FindingSerializer
from parcels.crop_groups import copy_groups, import_groups, list_codes, set_groups
from parcels.models import Season
from parcelwatch.errors import InputError
from parcelwatch.readers.cells import MAX_LABEL_CHARACTERS
from parcelwatch.readers.crop_groups import HCAT_LEVELS, MAX_CODES, read_crop_groups
from parcelwatch.writers import spreadsheet_safe

MAX_UPLOAD_BYTES = 20_000_000


class CsvRenderer(BaseRenderer):
    """Lets a client ask for CSV. The view writes it."""

    media_type = "text/csv"
    format = "csv"


class Label(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_LABEL_CHARACTERS, **options)

    def to_internal_value(self, data: Any) -> str:
        return " ".join(super().to_internal_value(data).split())


class CodeUseSerializer(serializers.Serializer):
    crop = serializers.CharField()
    claims = serializers.IntegerField()
    group = serializers.CharField(allow_null=True, help_text="Null when the code is unmapped.")


class CodeTableSerializer(serializers.Serializer):
    results = CodeUseSerializer(many=True)
    next = serializers.URLField(allow_null=True, help_text="Always null: the table comes whole.")


class CodeFilterSerializer(serializers.Serializer):
    unmapped = serializers.BooleanField(default=None, allow_null=True)


class GroupEditSerializer(serializers.Serializer):
    groups = serializers.DictField(
        child=Label(allow_null=True), help_text="Groups by code. Null removes a code's group."
    )

    def validate_groups(self, groups: dict[str, str | None]) -> dict[str, str | None]:
        if len(groups) > MAX_CODES:
            raise serializers.ValidationError(f"Send at most {MAX_CODES:,} codes at a time.")
        code = serializers.CharField(max_length=MAX_LABEL_CHARACTERS)
        for crop in groups:
            code.run_validation(crop)
        return {crop.strip(): group for crop, group in groups.items()}


class GroupUploadSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="crop,group or a EuroCrops country mapping.")
    hcat = serializers.FileField(required=False, help_text="The taxonomy, HCAT3.csv.")
    hcat_level = serializers.IntegerField(
        required=False, min_value=HCAT_LEVELS[0], max_value=HCAT_LEVELS[-1]
    )

    def validate_file(self, upload: UploadedFile) -> UploadedFile:
        if (upload.size or 0) > MAX_UPLOAD_BYTES:
            raise serializers.ValidationError(f"The limit is {MAX_UPLOAD_BYTES / 1e6:.0f} MB.")
        return upload

    validate_hcat = validate_file


class GroupCopySerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        # Not declared as an attribute, since `source` is one of a serializer's own.
        return {"source": serializers.IntegerField(help_text="The year of the season to copy.")}

    def validate_source(self, year: int) -> Season:
        season = Season.objects.visible_to(self.context["request"].auth).filter(year=year).first()
        if season is None:
            raise serializers.ValidationError("No such season.")
        return season


class ReplacementSerializer(serializers.Serializer):
    crop = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()
    row = serializers.IntegerField(allow_null=True, help_text="The row of the uploaded file.")


class GroupChangesSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    removed = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    replaced = ReplacementSerializer(many=True)
    warnings = FindingSerializer(many=True)
    run = serializers.IntegerField(
        source="run.pk", allow_null=True, help_text="The run that scores the change, if any."
    )


@extend_schema(tags=["crop groups"])
class CropGroupViewSet(ScopedViewSet):
    queryset = Season.objects.all()
    serializer_class = GroupChangesSerializer
    lookup_field = "year"
    writers = INSPECTORS

    @extend_schema(parameters=[CodeFilterSerializer], responses=CodeTableSerializer)
    def codes(self, request: Request, year: int) -> Response:
        """Every declared or mapped code with its claims and its group, the unmapped first."""
        asked = CodeFilterSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        unmapped = asked.validated_data["unmapped"]
        uses = list_codes(self.actor, self.get_object())
        kept = [use for use in uses if unmapped in (None, use.group is None)]
        return Response(CodeTableSerializer({"results": kept, "next": None}).data)

    @extend_schema(responses={(200, "text/csv"): str})
    def download(self, request: Request, year: int) -> HttpResponse:
        """The table as CSV, which can be edited and uploaded again."""
        disposition = f'attachment; filename="crop-groups-{year}.csv"'
        response = HttpResponse(
            content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
        )
        writer = csv.writer(response)
        writer.writerow(["crop", "claims", "group"])
        writer.writerows(
            [spreadsheet_safe(use.crop), use.claims, spreadsheet_safe(use.group or "")]
            for use in list_codes(self.actor, self.get_object())
        )
        return response

    @extend_schema(request={"application/json": GroupEditSerializer})
    def edit(self, request: Request, year: int) -> Response:
        """Change the groups of the given codes. The season is then scored again."""
        changes = set_groups(self.actor, self.get_object(), **self.validated(GroupEditSerializer))
        return Response(GroupChangesSerializer(changes).data)

    @extend_schema(request=GroupCopySerializer)
    def copy(self, request: Request, year: int) -> Response:
        """Take over another season's groups. Codes that it does not map keep theirs."""
        changes = copy_groups(self.actor, self.get_object(), **self.validated(GroupCopySerializer))
        return Response(GroupChangesSerializer(changes).data)

    @extend_schema(request=GroupUploadSerializer)
    def upload(self, request: Request, year: int) -> Response:
        """Import a table at once. One error refuses the whole file."""
        season, given = self.get_object(), self.validated(GroupUploadSerializer)
        file, hcat = given["file"], given.get("hcat")
        with tempfile.TemporaryDirectory() as folder:
            try:
                table = read_crop_groups(
                    _saved(file, Path(folder, "table")),
                    name=file.name,
                    hcat=hcat and _saved(hcat, Path(folder, "taxonomy")),
                    hcat_level=given.get("hcat_level"),
                    hcat_name=hcat and hcat.name,
                )
            except InputError as error:
                raise serializers.ValidationError({"file": str(error).splitlines()}) from None
        return Response(GroupChangesSerializer(import_groups(self.actor, season, table)).data)


def _saved(upload: UploadedFile, target: Path) -> Path:
    target.write_bytes(upload.read())
    return target


urlpatterns = [
    path(
        "", CropGroupViewSet.as_view({"get": "codes", "post": "edit"}, parser_classes=[JSONParser])
    ),
    path("copy/", CropGroupViewSet.as_view({"post": "copy"})),
    path(
        "download/",
        CropGroupViewSet.as_view({"get": "download"}, renderer_classes=[CsvRenderer]),
        name="crop-groups-download",
    ),
    path("upload/", CropGroupViewSet.as_view({"post": "upload"}, parser_classes=[MultiPartParser])),
]

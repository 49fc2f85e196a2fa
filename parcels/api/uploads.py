"""Files that are sent once, looked at, and then named in one import or several."""

from dataclasses import asdict
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import INSPECTORS
from core.api.scoped import ScopedViewSet
from parcels.importing.drafts import KEPT_FOR_S, MAX_DRAFTS, Draft, find_draft, keep_draft
from parcels.models import Import
from parcelwatch.errors import InputError

GONE = "This upload is unknown or no longer kept. Upload the file again."
OPTIONS = {
    Import.Kind.PARCELS: {"id_column", "layer", "crs", "crop_column", "season"},
    Import.Kind.SIGNALS: {"id_column"},
    Import.Kind.READINGS: {"device", "timezone", "units", "parcel", "columns", "date_order"},
}


class NewUploadSerializer(serializers.Serializer):
    file = serializers.FileField(max_length=255)


class UploadSerializer(serializers.Serializer):
    token = serializers.CharField(
        help_text=f"Valid in this organisation for {KEPT_FOR_S // 3600} hours, "
        f"while the upload is among its latest {MAX_DRAFTS}."
    )
    file_name = serializers.CharField()


class ReadingSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Import.Kind.choices)
    layer = serializers.CharField(required=False, max_length=200)
    # Only codes: a free definition could name a file of the server's.
    crs = serializers.RegexField(
        r"^(?i:EPSG:[0-9]{4,6}(:xy|:yx)?)$",
        required=False,
        help_text="Overrides the file's own. End it in `:yx` if the file's axes are swapped, "
        "or in `:xy` if they only seem so.",
        error_messages={"invalid": "Give the CRS as a code, such as EPSG:25832."},
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        misplaced = {
            name: f"For {' and '.join(kinds)} only."
            for name in attrs
            if (kinds := [kind for kind, names in OPTIONS.items() if name in names])
            and attrs["kind"] not in kinds
        }
        if misplaced:
            raise serializers.ValidationError(misplaced)
        return attrs


class PreviewSerializer(serializers.Serializer):
    layers = serializers.ListField(child=serializers.CharField())
    layer = serializers.CharField(allow_null=True)
    columns = serializers.ListField(child=serializers.CharField())
    rows = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))
    feature_count = serializers.IntegerField(allow_null=True)
    crs = serializers.CharField(allow_null=True)
    id_candidates = serializers.ListField(child=serializers.CharField(), help_text="Best first.")
    crop_candidates = serializers.ListField(child=serializers.CharField(), help_text="Best first.")
    outlines = serializers.JSONField(allow_null=True, help_text="A sample, as GeoJSON.")
    problem = serializers.CharField(help_text="Why a register's outlines cannot be placed.")


class UploadViewSet(ScopedViewSet):
    writers = INSPECTORS
    parser_classes = [MultiPartParser]
    pagination_class = None
    filter_backends = []

    @extend_schema(request=NewUploadSerializer, responses={201: UploadSerializer})
    def create(self, request: Request) -> Response:
        """Keep a file for a while. Nothing is imported until an import names its token."""
        draft = keep_draft(self.actor, self.validated(NewUploadSerializer)["file"])
        return Response(UploadSerializer(draft).data, status.HTTP_201_CREATED)

    @extend_schema(parameters=[ReadingSerializer], responses=PreviewSerializer)
    def preview(self, request: Request, token: str) -> Response:
        """The start of the file, read as an import would read it."""
        # GDAL and GeoPandas stay out of web processes that never preview a file.
        from parcels.importing.previews import preview_signals
        from parcelwatch.readers.preview import preview_register

        draft = self._draft(token)
        given = ReadingSerializer(data=request.query_params)
        given.is_valid(raise_exception=True)
        options = dict(given.validated_data)
        kind = options.pop("kind")
        if kind not in (Import.Kind.PARCELS, Import.Kind.SIGNALS):
            raise serializers.ValidationError({"kind": f"{kind.capitalize()} have no preview."})
        read = preview_register if kind == Import.Kind.PARCELS else preview_signals
        try:
            return Response(asdict(read(draft.path, name=draft.file_name, **options)))
        except InputError as error:
            raise serializers.ValidationError(str(error)) from None

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, token: str) -> Response:
        """Remove the file now. Imports that have been queued from it go on."""
        self._draft(token).path.unlink(missing_ok=True)
        return Response(status=status.HTTP_204_NO_CONTENT)

    def _draft(self, token: str) -> Draft:
        if not self.actor.may_write(self.writers):
            raise exceptions.PermissionDenied
        draft = find_draft(self.actor, token)
        if draft is None:
            raise exceptions.NotFound(GONE)
        return draft


urlpatterns = [
    path("", UploadViewSet.as_view({"post": "create"})),
    path("<str:token>/", UploadViewSet.as_view({"delete": "destroy"})),
    path("<str:token>/preview/", UploadViewSet.as_view({"get": "preview"})),
]

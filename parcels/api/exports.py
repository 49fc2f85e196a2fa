"""The filtered claims as a download."""

import tempfile
from pathlib import Path

from django.http import FileResponse
from django.utils.cache import patch_cache_control
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request

from core.api.negotiation import AnyAccept
from parcels.api.filters import ClaimFilter, filtered_claims
from parcels.models import Claim

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "gpkg": "application/geopackage+sqlite3",
}


class ClaimExportView(GenericAPIView):
    content_negotiation_class = AnyAccept
    queryset = Claim.objects.none()  # with the next line, only describes the filters to OpenAPI
    filterset_class = ClaimFilter

    @extend_schema(
        operation_id="claims_export",
        filters=True,
        parameters=[OpenApiParameter("as", enum=list(MEDIA_TYPES), default="csv")],
        responses={(200, media_type): bytes for media_type in MEDIA_TYPES.values()},
    )
    def get(self, request: Request) -> FileResponse:
        """Every claim that the filters leave, as CSV, Excel or GeoPackage."""
        from parcels.exports import write_claims  # pandas and GDAL, which few requests need

        extension = request.query_params.get("as", "csv")
        if extension not in MEDIA_TYPES:
            raise ValidationError({"as": f"Choose one of {', '.join(MEDIA_TYPES)}."})
        # The file is whole before its first byte is sent, so a failure never looks like its end.
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"claims.{extension}"
            write_claims(filtered_claims(request), path)
            response = FileResponse(
                path.open("rb"), as_attachment=True, content_type=MEDIA_TYPES[extension]
            )
        patch_cache_control(response, private=True, no_store=True)
        return response

"""Vector tiles over HTTP."""

from collections.abc import Callable

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.utils.cache import patch_cache_control
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from core.api.negotiation import AnyAccept
from parcels.api.filters import filtered_claims
from parcels.tiles import MAX_ZOOM, claims_tile

MEDIA_TYPE = "application/vnd.mapbox-vector-tile"


class ClaimTileView(APIView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="claims_tile", tags=["tiles"], responses={(200, MEDIA_TYPE): bytes})
    def get(self, request: Request, z: int, x: int, y: int) -> HttpResponse:
        """An XYZ tile with the layer `claims`. Takes the filters of claims."""
        return tile_response(claims_tile, filtered_claims(request), z, x, y)


def tile_response(
    draw: Callable[..., bytes], rows: QuerySet, z: int, x: int, y: int
) -> HttpResponse:
    if z > MAX_ZOOM or max(x, y) >= 2**z:
        raise Http404("No such tile.")
    response = HttpResponse(draw(rows, z, x, y), content_type=MEDIA_TYPE)
    patch_cache_control(response, private=True, no_cache=True)
    return response

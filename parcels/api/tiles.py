"""Vector tiles over HTTP."""

from collections.abc import Callable
from typing import Any, cast

from django.http import Http404, HttpResponse
from django.utils.cache import patch_cache_control
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from core.actors import Actor
from core.api.negotiation import AnyAccept
from parcels.api.filters import filtered_claims, given_filters
from parcels.models import Season
from parcels.overview import overview_filters, overview_for
from parcels.overview_tiles import overview_tile
from parcels.tiles import MAX_ZOOM, claims_tile

MEDIA_TYPE = "application/vnd.mapbox-vector-tile"


class ClaimTileView(APIView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="claims_tile", tags=["tiles"], responses={(200, MEDIA_TYPE): bytes})
    def get(self, request: Request, z: int, x: int, y: int) -> HttpResponse:
        """An XYZ tile with the layer `claims`. Takes the filters of claims."""
        return tile_response(_draw, request, z, x, y)


def _draw(request: Request, z: int, x: int, y: int) -> bytes:
    actor, filters = cast(Actor, request.auth), given_filters(request)
    year = {"year": filters.pop("season")} if "season" in filters else {}
    seasons = list(Season.objects.visible_to(actor).filter(**year))
    wanted = overview_filters(actor, filters)
    if wanted is not None and len(seasons) == 1 and (overview := overview_for(actor, seasons[0])):
        return overview_tile(overview, wanted, z, x, y)
    return claims_tile(filtered_claims(request), z, x, y)


def tile_response(draw: Callable[..., bytes], source: Any, z: int, x: int, y: int) -> HttpResponse:
    if z > MAX_ZOOM or max(x, y) >= 2**z:
        raise Http404("No such tile.")
    response = HttpResponse(draw(source, z, x, y), content_type=MEDIA_TYPE)
    patch_cache_control(response, private=True, no_cache=True)
    return response

"""Vector tiles over HTTP."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.utils.cache import patch_cache_control
from django_filters.constants import EMPTY_VALUES
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from core.actors import Actor
from core.api.negotiation import AnyAccept
from parcels.api.filters import ClaimFilter, filtered_claims
from parcels.models import Claim, Season
from parcels.overview import FILTERS, overview_for
from parcels.overview_tiles import cells_tile
from parcels.tiles import MAX_ZOOM, claims_tile, outline_limit

MEDIA_TYPE = "application/vnd.mapbox-vector-tile"


class ClaimTileView(APIView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="claims_tile", tags=["tiles"], responses={(200, MEDIA_TYPE): bytes})
    def get(self, request: Request, z: int, x: int, y: int) -> HttpResponse:
        """An XYZ tile with the layer `claims`. Takes the filters of claims."""
        return tile_response(partial(_draw, request), filtered_claims(request), z, x, y)


def given_filters(request: Request) -> dict[str, Any]:
    """The parsed values of the filters that `filtered_claims` applies."""
    form = ClaimFilter(request.query_params, Claim.objects.none()).form
    form.full_clean()
    return {name: value for name, value in form.cleaned_data.items() if value not in EMPTY_VALUES}


def _draw(request: Request, claims: QuerySet, z: int, x: int, y: int) -> bytes:
    actor, filters, tile = cast(Actor, request.auth), given_filters(request), None
    if "season" in filters and filters.keys() <= FILTERS and outline_limit(z) is not None:
        season = Season.objects.visible_to(actor).filter(year=filters["season"]).first()
        if overview := season and overview_for(actor, season):
            tile = cells_tile(overview, overview.choose(filters), z, x, y)
    return claims_tile(claims, z, x, y) if tile is None else tile


def tile_response(
    draw: Callable[..., bytes], rows: QuerySet, z: int, x: int, y: int
) -> HttpResponse:
    if z > MAX_ZOOM or max(x, y) >= 2**z:
        raise Http404("No such tile.")
    response = HttpResponse(draw(rows, z, x, y), content_type=MEDIA_TYPE)
    patch_cache_control(response, private=True, no_cache=True)
    return response

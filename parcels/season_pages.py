"""What the staff's pages about one season share."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.middleware.csrf import get_token

from core.actors import INSPECTORS, STAFF
from core.admin.scoped import acting, visible
from core.admin.site import site
from parcels.models import Season


def season_context(request: HttpRequest) -> dict[str, Any]:
    """For the season in `?season=`, or else the latest."""
    actor = acting(request)
    if actor.role not in STAFF:
        raise PermissionDenied
    seasons = {str(season.year): season for season in visible(Season, request)}
    year = request.GET.get("season") or next(iter(seasons), "")
    if year and year not in seasons:
        raise Http404
    return site.each_context(request) | {
        "season": seasons.get(year),
        "seasons": seasons,
        "config": {
            "season": year,
            "mayEdit": actor.may_write(INSPECTORS),
            "csrfToken": get_token(request),
        },
    }

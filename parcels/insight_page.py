"""The page about which crops can be told apart. Its script uses the REST API."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from core.actors import INSPECTORS
from core.admin.scoped import acting, may_read, visible
from core.admin.site import site
from parcels.models import Run, Season


def crops_page(request: HttpRequest) -> HttpResponse:
    if not may_read(Run, request):
        raise PermissionDenied
    seasons = {str(season.year): season for season in visible(Season, request)}
    year = request.GET.get("season") or next(iter(seasons), "")
    if year and year not in seasons:
        raise Http404
    context = {
        "title": _("Crops"),
        "season": seasons.get(year),
        "seasons": seasons,
        "config": {"season": year, "mayEdit": acting(request).may_write(INSPECTORS)},
    }
    return render(request, "parcels/crops.html", site.each_context(request) | context)

"""The page on which a season's crop groups are edited. Its script uses the REST API."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from core.actors import INSPECTORS, STAFF
from core.admin.scoped import acting, may_read, visible
from core.admin.site import Page, site
from parcels.models import CropMapping, Season

TITLE = _("Crop groups")
SUMMARY = _("Which declared codes are compared as one crop.")

site.pages.append(Page("parcels", "crop-groups", TITLE, SUMMARY, STAFF))


def crop_groups_page(request: HttpRequest) -> HttpResponse:
    if not may_read(CropMapping, request):
        raise PermissionDenied
    seasons = {str(season.year): season for season in visible(Season, request)}
    year = request.GET.get("season") or next(iter(seasons), None)
    if year and year not in seasons:
        raise Http404
    may_edit = acting(request).may_write(INSPECTORS)
    context = {
        "title": TITLE,
        "summary": SUMMARY,
        "season": seasons.get(year or ""),
        "seasons": seasons.values(),
        "may_edit": may_edit,
        "config": {"season": year, "mayEdit": may_edit},
    }
    return render(request, "parcels/crop_groups.html", site.each_context(request) | context)

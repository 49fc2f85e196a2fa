"""The page on which a season's crop groups are edited. Its script uses the REST API."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from core.actors import STAFF
from core.admin.site import Page, site
from parcels.season_pages import season_context

TITLE = _("Crop groups")
SUMMARY = _("Which declared codes are compared as one crop.")

site.pages.append(Page("parcels", "crop-groups", TITLE, SUMMARY, STAFF))


def crop_groups_page(request: HttpRequest) -> HttpResponse:
    return render(
        request,
        "parcels/crop_groups.html",
        season_context(request) | {"title": TITLE, "summary": SUMMARY},
    )

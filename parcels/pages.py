"""The review map. Its script gets all data from the REST API."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import escape
from django.utils.translation import get_language_info
from django.utils.translation import gettext as _

from core.actors import INSPECTORS
from core.admin.scoped import may_read
from core.admin.site import actor_of, site
from parcels.models import Review, Status
from parcels.models.runs import MARKERS


def review_map(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if actor is None:
        return redirect("admin:index")
    languages = dict(settings.LANGUAGES)
    config = {
        "basemapUrl": settings.BASEMAP_URL,
        "basemapCredit": escape(settings.BASEMAP_CREDIT),  # MapLibre shows it as HTML
        "statuses": dict(Status.choices),
        "markers": dict(MARKERS),
        "languages": {code: get_language_info(code)["name_local"] for code in languages},
        "mayDecide": actor.may_write(INSPECTORS),
        "seesReviews": may_read(Review, request),
    }
    context = site.each_context(request) | {"title": _("Map"), "config": config}
    return render(request, "parcels/map.html", context)

"""The review map. Its script gets all data from the REST API."""

from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.utils.html import escape
from django.utils.translation import get_language_info
from django.utils.translation import gettext as _

from core.actors import INSPECTORS
from core.admin.scoped import may_read
from core.admin.site import actor_of, site
from parcels.api.casework import InspectorSerializer
from parcels.api.register import SeasonSerializer
from parcels.assignment import inspectors
from parcels.models import Review, Season, Status
from parcels.models.runs import MARKERS

# Preloaded together, since a browser would find them one level of imports at a time.
MODULES = sorted(path.name for path in Path(__file__).parent.glob("static/parcels/map/*.js"))


def review_map(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if actor is None:
        return redirect("admin:index")
    languages = dict(settings.LANGUAGES)
    seasons = Season.objects.visible_to(actor).order_by("-year")
    config = {
        "basemapUrl": settings.BASEMAP_URL,
        "basemapCredit": escape(settings.BASEMAP_CREDIT),  # MapLibre shows it as HTML
        "statuses": dict(Status.choices),
        "markers": dict(MARKERS),
        "languages": {code: get_language_info(code)["name_local"] for code in languages},
        "mayDecide": actor.may_write(INSPECTORS),
        "seesReviews": may_read(Review, request),
        "userId": request.user.pk,
        "csrfToken": get_token(request),
        # With these at hand, the queue and the counts are the page's first requests.
        "seasons": SeasonSerializer(seasons, many=True).data,
        "inspectors": InspectorSerializer(inspectors(actor).order_by("username"), many=True).data,
    }
    context = site.each_context(request) | {"title": _("Map"), "config": config, "modules": MODULES}
    return render(request, "parcels/map.html", context)

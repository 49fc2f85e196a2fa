"""Coffee rust: the map, the list and one plot's reasons. Its scripts use the REST API."""

from django.conf import settings
from django.contrib.gis.db.models import Extent
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import escape
from django.utils.translation import gettext_lazy as _

from core.actors import EVERYONE
from core.admin.site import Page, actor_of, site
from parcelwatch.rust.scheme import DEFAULT_ATTRIBUTES, LEVEL_NAMES, SITE_VARIABLES
from sensors.models import Level, Risk

TITLE = _("Coffee rust")
SUMMARY = _("Where conditions favour rust, and why.")

site.pages.append(Page("sensors", "rust", TITLE, SUMMARY, EVERYONE))


def rust_page(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if actor is None:
        return redirect("admin:index")
    rated = Risk.objects.visible_to(actor).filter(kind=Risk.Kind.RUST, until=None)
    config = {
        "levels": {level.word: level.label for level in Level},
        "rustLevels": [_(name) for name in LEVEL_NAMES],
        "variables": {key: _(label) for key, label in SITE_VARIABLES.items()},
        "attributeNames": {each.name: _(each.name) for each in DEFAULT_ATTRIBUTES},
        "bounds": rated.aggregate(box=Extent("parcel__geometry"))["box"],
        "basemapUrl": settings.BASEMAP_URL,
        "basemapCredit": escape(settings.BASEMAP_CREDIT),  # MapLibre shows it as HTML
    }
    context = {"title": TITLE, "in_sensors": True, "config": config}
    return render(request, "sensors/rust.html", site.each_context(request) | context)

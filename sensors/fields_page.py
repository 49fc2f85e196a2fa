"""One map of every risk, and what needs attention. Its scripts use the REST API."""

from zoneinfo import available_timezones

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import escape
from django.utils.translation import gettext_lazy as _

from core.actors import EVERYONE, STAFF, Actor
from core.admin.site import Page, actor_of, site
from parcels.models import Claim, Season
from sensors.api.risk_filters import MAX_RADIUS_M
from sensors.attention import EDGES
from sensors.index.groups import crops_and_bounds
from sensors.index.keeping import current_index
from sensors.models import Device, Level, Risk

TITLE = _("Fields")
SUMMARY = _("Frost, soil water and rust on one map, and what needs attention today.")

site.pages.append(Page("sensors", "fields", TITLE, SUMMARY, EVERYONE))


def fields_page(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if actor is None:
        return redirect("admin:index")
    crops, bounds = _crops_and_bounds(actor)
    config = {
        "levels": {level.word: level.label for level in Level},
        "kinds": dict(Risk.Kind.choices),
        "deviceKinds": dict(Device.Kind.choices),
        "corners": [bounds[:2], bounds[2:]] if bounds else [],
        "mayEdit": actor.may_write(STAFF),
        "basemapUrl": settings.BASEMAP_URL,
        "basemapCredit": escape(settings.BASEMAP_CREDIT),  # MapLibre shows it as HTML
    }
    context = {
        "title": TITLE,
        "config": config,
        "crops": sorted(filter(None, crops), key=str.casefold),
        "max_radius_km": str(MAX_RADIUS_M // 1000),
        "zones": sorted(available_timezones()) if config["mayEdit"] else [],
    }
    return render(request, "sensors/fields.html", site.each_context(request) | context)


def _crops_and_bounds(actor: Actor) -> tuple[list[str], list[float]]:
    """Of the latest season."""
    if actor.role in STAFF:
        with current_index(actor.organisation.pk) as index:
            return crops_and_bounds(index.land, index.latest_season_id)
    latest = Season.objects.visible_to(actor).first()
    claims = Claim.objects.visible_to(actor).filter(parcel__season=latest)
    crops = list(claims.values_list("crop", flat=True).distinct())
    return crops, list(claims.aggregate(**EDGES).values()) if crops else []

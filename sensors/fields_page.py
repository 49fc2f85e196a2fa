"""One map of every risk, and what needs attention. Its scripts use the REST API."""

from zoneinfo import available_timezones

from django.conf import settings
from django.db.models import Max, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import escape
from django.utils.translation import gettext_lazy as _

from core.actors import EVERYONE, STAFF
from core.admin.site import Page, actor_of, site
from parcels.models import Claim, Season
from sensors.api.risk_filters import MAX_RADIUS_M
from sensors.models import Device, Level, Risk

TITLE = _("Fields")
SUMMARY = _("Frost, soil water and rust on one map, and what needs attention today.")

site.pages.append(Page("sensors", "fields", TITLE, SUMMARY, EVERYONE))


def fields_page(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if actor is None:
        return redirect("admin:index")
    latest = Season.objects.visible_to(actor).first()
    crops = list(
        Claim.objects.visible_to(actor)
        .filter(parcel__season=latest)
        .values_list("crop")
        .annotate(
            *(edge(f"parcel__{axis}") for edge in (Min, Max) for axis in ("longitude", "latitude"))
        )
        .order_by("crop")
    )
    config = {
        "levels": {level.name.lower(): level.label for level in Level},
        "kinds": dict(Risk.Kind.choices),
        "deviceKinds": dict(Device.Kind.choices),
        "corners": [corner for row in crops for corner in (row[1:3], row[3:5])],
        "mayEdit": actor.may_write(STAFF),
        "basemapUrl": settings.BASEMAP_URL,
        "basemapCredit": escape(settings.BASEMAP_CREDIT),  # MapLibre shows it as HTML
    }
    context = {
        "title": TITLE,
        "config": config,
        "crops": [row[0] for row in crops if row[0]],
        "max_radius_km": str(MAX_RADIUS_M // 1000),
        "zones": sorted(available_timezones()) if config["mayEdit"] else [],
    }
    return render(request, "sensors/fields.html", site.each_context(request) | context)

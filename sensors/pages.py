"""The list of sensors and each one's page. Their scripts use the REST API."""

from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from core.actors import STAFF, Role
from core.admin.site import actor_of, site
from parcelwatch.frost.levels import ALARM_C, ALERT_C
from parcelwatch.weather.variables import VARIABLES
from sensors.frost.forecasts import STALE_AFTER
from sensors.models import Device, Level


def sensors_page(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if actor is None:
        return redirect("admin:index")
    context = {"title": _("Sensors"), "in_sensors": True, "config": _config()}
    if actor.may_write(STAFF):
        context["zones"] = sorted(available_timezones())
    return render(request, "sensors/list.html", site.each_context(request) | context)


def station_page(request: HttpRequest, pk: int) -> HttpResponse:
    actor = actor_of(request)
    if actor is None:
        return redirect("admin:index")
    station = get_object_or_404(Device.objects.visible_to(actor), pk=pk, kind=Device.Kind.STATION)
    context = {
        "title": station.name,
        "in_sensors": True,
        "station_id": str(pk),
        "is_farmer": actor.role == Role.FARMER,
        "config": _config() | {"station": pk},
    }
    return render(request, "sensors/station.html", site.each_context(request) | context)


def probe_page(request: HttpRequest, pk: int) -> HttpResponse:
    actor = actor_of(request)
    if actor is None:
        return redirect("admin:index")
    probe = get_object_or_404(Device.objects.visible_to(actor), pk=pk, kind=Device.Kind.PROBE)
    may_advise = actor.may_write(STAFF)
    context = {
        "title": probe.name,
        "in_sensors": True,
        "probe_id": str(pk),
        "parcel": probe.parcel,
        "may_advise": may_advise,
        "config": _config() | {"probe": pk, "mayAdvise": may_advise},
    }
    return render(request, "sensors/probe.html", site.each_context(request) | context)


def _config() -> dict[str, object]:
    return {
        "levels": {level.name.lower(): level.label for level in Level},
        "staleAfterS": STALE_AFTER.total_seconds(),
        "units": {name: variable.unit for name, variable in VARIABLES.items()},
        "alertC": ALERT_C,
        "alarmC": ALARM_C,
    }

"""The list of sensors and each one's page. Their scripts use the REST API."""

from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from core.actors import STAFF, Role
from core.admin.site import actor_of, site
from parcelwatch.frost.levels import ALARM_C, ALERT_C
from parcelwatch.soil.series import MAX_FROM_MIDDLE, STRAY_YEARS
from parcelwatch.weather.variables import VARIABLES
from sensors.devices import STALE_AFTER
from sensors.models import Device, Level


def sensors_page(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if actor is None:
        return redirect("admin:index")
    context = {"title": _("Sensors"), "in_sensors": True, "config": _config()}
    if actor.may_write(STAFF):
        context["zones"] = sorted(available_timezones())
    return render(request, "sensors/list.html", site.each_context(request) | context)


def _device_page(request: HttpRequest, pk: int, kind: Device.Kind) -> HttpResponse:
    actor = actor_of(request)
    if actor is None:
        return redirect("admin:index")
    device = get_object_or_404(Device.objects.visible_to(actor), pk=pk, kind=kind)
    first_at, last_at = device.first_reading_at, device.last_reading_at
    may_advise = actor.may_write(STAFF)
    context = {
        "title": device.name,
        "in_sensors": True,
        "device": device,
        "is_farmer": actor.role == Role.FARMER,
        "may_advise": may_advise,
        "has_strays": first_at and last_at and last_at - first_at > MAX_FROM_MIDDLE,
        "stray_years": STRAY_YEARS,
        "config": _config() | {kind.value: pk, "mayAdvise": may_advise},
    }
    return render(request, f"sensors/{kind}.html", site.each_context(request) | context)


def station_page(request: HttpRequest, pk: int) -> HttpResponse:
    return _device_page(request, pk, Device.Kind.STATION)


def probe_page(request: HttpRequest, pk: int) -> HttpResponse:
    return _device_page(request, pk, Device.Kind.PROBE)


def _config() -> dict[str, object]:
    return {
        "levels": {level.word: level.label for level in Level},
        "staleAfterS": STALE_AFTER.total_seconds(),
        "units": {name: variable.unit for name, variable in VARIABLES.items()},
        "alertC": ALERT_C,
        "alarmC": ALARM_C,
    }

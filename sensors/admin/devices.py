"""Stations and probes."""

from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from core.admin.scoped import ScopedAdmin
from core.admin.site import site
from sensors.devices import health_of
from sensors.models import Device

STATES = {"new": _("New"), "ok": _("Working"), "faulty": _("Faulty"), "silent": _("Silent")}


@admin.register(Device, site=site)
class DeviceAdmin(ScopedAdmin):
    summary = _("Weather stations and soil probes, and when each last reported.")
    list_display = ["name", "kind", "state", "last_reading_at", "active"]
    list_filter = ["kind", "active"]
    search_fields = ["name", "external_id"]
    ordering = ["name", "pk"]
    fields = ["name", "kind", "state", "last_reading_at", "active", "place"]
    fields += ["altitude_m", "timezone", "parcel", "external_id"]

    @admin.display(description=_("state"))
    def state(self, device: Device) -> str:
        return str(STATES[health_of(device)["state"]])

    @admin.display(description=_("longitude and latitude"))
    def place(self, device: Device) -> str:
        return "{:.5f}, {:.5f}".format(*device.location.coords)

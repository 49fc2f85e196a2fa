"""Creates, edits and retires stations and probes. None is ever deleted."""

from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib.gis.geos import Point
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from core import audit, pending
from core.actors import Actor
from parcels.topics import REGISTER_CHANGED
from parcelwatch.weather.station import Station
from sensors.models import Device
from sensors.topics import PROBE_CHANGED, STATION_CHANGED

STALE_AFTER = timedelta(hours=2)
TOPICS: dict[str, str] = {Device.Kind.STATION: STATION_CHANGED, Device.Kind.PROBE: PROBE_CHANGED}
EDITABLE = [
    "name",
    "external_id",
    "altitude_m",
    "timezone",
    "parcel_id",
    "active",
    "uses_open_meteo",
]
SHOWN_HEALTH = ["temperature_c", "wet_bulb_c", "measured_at"]


def as_station(device: Device) -> Station:
    longitude, latitude = device.location.coords
    return Station(device.name, latitude, longitude, device.altitude_m, device.timezone)


def stale_after(device: Device) -> timedelta:
    """A probe's depends on how often it reports."""
    return timedelta(seconds=device.health.get("stale_after_s", STALE_AFTER.total_seconds()))


def is_silent(device: Device) -> bool:
    last_at = device.last_reading_at
    return last_at is None or timezone.now() - last_at > stale_after(device)


def health_of(device: Device) -> dict[str, Any]:
    """As last assessed, but silent once the data is stale, even if no worker has run."""
    unknown = dict.fromkeys(SHOWN_HEALTH)
    if device.last_reading_at is None:
        return {"state": "new"} | unknown
    if is_silent(device):
        return {"state": "silent"} | unknown
    state = device.health.get("state", "new" if device.kind == Device.Kind.STATION else "ok")
    return {"state": state} | {name: device.health.get(name) for name in SHOWN_HEALTH}


def require_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValidationError({"timezone": _("Name a time zone, such as Europe/Rome.")}) from None


def create_device(actor: Actor, kind: str, **values: Any) -> Device:
    """Takes `longitude`, `latitude` and the fields in EDITABLE."""
    return _save(actor, Device(organisation=actor.organisation, kind=kind), {}, values)


@transaction.atomic
def change_device(actor: Actor, device: Device, **changes: Any) -> Device:
    device = Device.objects.select_for_update(no_key=True).get(pk=device.pk)
    return _save(actor, device, _described(device), changes)


def _described(device: Device) -> dict[str, Any]:
    longitude, latitude = device.location.coords
    place = {"longitude": longitude, "latitude": latitude}
    return place | {name: getattr(device, name) for name in EDITABLE}


@transaction.atomic
def _save(actor: Actor, device: Device, before: dict[str, Any], given: dict[str, Any]) -> Device:
    after = {name: value for name, value in given.items() if (name, value) not in before.items()}
    if not after:
        return device
    values = before | after
    longitude, latitude = values.pop("longitude"), values.pop("latitude")
    if not (abs(longitude) <= 180 and abs(latitude) <= 90):
        raise ValidationError(_("Give the longitude and the latitude in degrees."))
    device.location = Point(longitude, latitude, srid=4326)
    for name, value in values.items():
        setattr(device, name, value)
    device.clean_fields()
    require_zone(device.timezone)
    device.assessed_at = None  # Its forecast may depend on what changed.
    try:
        device.save()
    except IntegrityError:
        raise ValidationError(_("Another device has this name or external id.")) from None
    action = f"device.{'changed' if before else 'created'}"
    was = {name: before[name] for name in after} if before else None
    audit.record(actor, action, device, before=was, after=after)
    pending.note(TOPICS[device.kind], [device.pk])
    pending.note(REGISTER_CHANGED, [device.organisation_id])
    return device

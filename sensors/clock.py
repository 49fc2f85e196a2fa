"""Asks for the work that time alone makes due."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from core import pending
from sensors.devices import STALE_AFTER
from sensors.index.keeping import forget_old_changes
from sensors.models import Device, RustRound, WeatherCell
from sensors.topics import CELL_DUE, OUTLOOK_DUE, PROBE_DUE, RUST_DUE, STATION_DUE

# Most stations report the hour just ended within this time, which saves forecasting twice.
REPORTED_WITHIN = timedelta(minutes=2)


@transaction.atomic
def note_due_devices() -> None:
    """Each hour, and as soon as a station's data turns stale."""
    now = timezone.now()
    hour = (now - REPORTED_WITHIN).replace(minute=0, second=0, microsecond=0)
    stations = Device.objects.filter(kind=Device.Kind.STATION, active=True)
    hourly = Q(assessed_at=None) | Q(assessed_at__lt=hour)
    gone_quiet = Q(health__state="ok", last_reading_at__lt=now - STALE_AFTER)
    pending.note_once(
        STATION_DUE, stations.filter(hourly | gone_quiet).values_list("pk", flat=True)
    )
    probes = Device.objects.filter(hourly, kind=Device.Kind.PROBE, active=True)
    pending.note_once(PROBE_DUE, probes.values_list("pk", flat=True))
    for topic, rows in (RUST_DUE, RustRound.objects), (CELL_DUE, WeatherCell.objects):
        pending.note_once(topic, rows.filter(due_at__lte=now).values_list("pk", flat=True))
    outdated = ~Q(outlook__asked_at__gte=hour)
    asking = stations.filter(outdated, uses_open_meteo=True)
    pending.note_once(OUTLOOK_DUE, asking.values_list("pk", flat=True))
    forget_old_changes()

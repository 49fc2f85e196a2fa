"""Imports a logger's file, whether a command or an upload brought it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from django.core.exceptions import ValidationError
from django.db import transaction

from core.actors import Actor
from parcels.importing.files import complete
from parcels.importing.outcome import Outcome
from parcels.models import Import
from parcelwatch.errors import InputError, Problem
from parcelwatch.readers.loggers import ReadingTable, read_readings
from parcelwatch.readers.report import quoted
from parcelwatch.weather.station import Station
from sensors.devices import change_device, create_device
from sensors.models import Device
from sensors.readings import refusals, store_readings
from sensors.risks import present_parcels

MAX_PROBES = 1_000  # in one file
LISTED_DEVICES = 10


@dataclass(frozen=True)
class _Source:
    actor: Actor
    table: ReadingTable
    options: dict[str, Any]

    def refuse(self, cause: str) -> InputError:
        return InputError(self.table.name, cause)


def import_readings(
    actor: Actor, record: Import, path: Path, name: str, station: Station | None = None
) -> None:
    """`record.options` holds the reader's options, `device`, and for new probes `at` or `parcel`.

    Times without an offset are in the zone given, or else in that of the station or device.
    """
    options, devices = record.options, Device.objects.visible_to(actor)
    named = _named(actor, options["device"], name) if "device" in options else None
    sole = devices.filter(active=True)[:2]
    is_clear = len(sole) == 1 and not options.keys() & {"at", "parcel"}
    owner = station or named or (sole[0] if is_clear else None)
    table = read_readings(
        path,
        name=name,
        timezone=options.get("timezone") or (owner.timezone if owner else None),
        units=options.get("units"),
        columns=options.get("columns"),
        date_order=options.get("date_order"),
    )
    source = _Source(actor, table, options)
    wanted = Device.Kind.STATION if station else named.kind if named else table.kind
    if table.kind != wanted:
        raise source.refuse(f"these are the readings of a {table.kind}, not of a {wanted}")
    with transaction.atomic():
        try:
            parts = _parts(source, station, named)
            outcome = _store(source, parts)
            if station:  # Last, since alarms wait for the row that this locks.
                change_device(actor, parts[0][0], **vars(station))
        except ValidationError as error:
            raise source.refuse(" ".join(error.messages)) from None
        complete(actor, record, outcome)


def _named(actor: Actor, device: str, file: str) -> Device:
    devices = Device.objects.visible_to(actor)
    found = list(devices.filter(pk=device)) if device.isdecimal() and len(device) < 19 else []
    found = list({*found, *devices.filter(name=device)})
    if len(found) > 1:
        raise InputError(file, f"{quoted(device)} fits several devices; rename one of them")
    if not found:
        known = ", ".join(devices.values_list("name", flat=True)[:LISTED_DEVICES]) or "none"
        raise InputError(file, f"no device is called {quoted(device)} (known: {known})")
    return found[0]


def _parts(
    source: _Source, station: Station | None, named: Device | None
) -> list[tuple[Device, pd.DataFrame]]:
    frame = source.table.frame
    if source.table.kind == Device.Kind.STATION:
        return [(named or _station(source, station), frame)]
    count = frame["probe_id"].nunique()
    if count > MAX_PROBES:
        raise source.refuse(f"there are more than {MAX_PROBES:,} probes; split the file")
    if named and count > 1:
        raise source.refuse(f"the file holds {count} probes; name no device, and each gets its own")
    return [(named or _probe(source, str(name)), rows) for name, rows in frame.groupby("probe_id")]


def _station(source: _Source, station: Station | None) -> Device:
    stations = Device.objects.visible_to(source.actor).filter(kind=Device.Kind.STATION)
    if station is None:
        in_use = list(stations.filter(active=True))
        if len(in_use) != 1:
            raise source.refuse(
                f"{source.actor.organisation} has {len(in_use)} stations; name the device, "
                "or describe a new one with --station"
            )
        return in_use[0]
    if known := stations.filter(name=station.name).first():
        return known
    return create_device(source.actor, Device.Kind.STATION, **vars(station))


def _probe(source: _Source, name: str) -> Device:
    actor, options = source.actor, source.options
    if known := Device.objects.visible_to(actor).filter(kind=Device.Kind.PROBE, name=name).first():
        return known
    place: dict[str, Any] = {}
    if "parcel" in options:
        parcel = present_parcels(actor.organisation.pk).filter(parcel_id=options["parcel"]).first()
        if parcel is None:
            raise source.refuse(f"the latest season has no parcel {quoted(options['parcel'])}")
        place = {"parcel_id": parcel.pk, "longitude": parcel.longitude, "latitude": parcel.latitude}
    if "at" in options:
        place["longitude"], place["latitude"] = options["at"]
    if not place:
        raise source.refuse(
            f"probe {quoted(name)} is new; create it first, or place it with --at or --parcel"
        )
    zone = options.get("timezone", "")
    # An offset, such as +01:00, is a logger's setting and names no place's zone.
    zone = zone if "/" in zone else "UTC"
    return create_device(actor, Device.Kind.PROBE, name=name, timezone=zone, **place)


def _store(source: _Source, parts: list[tuple[Device, pd.DataFrame]]) -> Outcome:
    outcome, refused = Outcome(list(source.table.warnings)), []
    for device, frame in sorted(parts, key=lambda part: part[0].pk):
        if not device.active:
            raise source.refuse(f"{quoted(device.name)} is retired; put it back in use first")
        outcome.counts.update(store_readings(device, frame)._asdict())
        for cause, marked in refusals(device, frame).items():
            if count := np.count_nonzero(marked):
                times = frame["time"][marked]
                span = f"{times.min().isoformat()} to {times.max().isoformat()}"
                refused.append(f"{count:,} readings of {device} from {span} are left out: {cause}")
    if outcome.counts.total() == outcome.counts["refused"]:
        raise InputError(source.table.name, list(map(Problem, refused)) or "there are no readings")
    outcome.warnings += [Problem(cause, None, "warning") for cause in refused]
    return outcome

"""Assesses frost, and keeps one alert for each place and night in line with it."""

import math

from django.utils import timezone

from alerts.episodes import Finding, report
from alerts.kinds import Kind, Severity
from core import bulk, pending
from parcels.models import Parcel
from parcelwatch.frost.warning import Situation
from sensors.coverage import parcels_served, split_by_parcels, stations_of
from sensors.frost.assessment import FrostWarning, assess_parcels, assess_stations
from sensors.frost.stations import is_fit, update_stations
from sensors.models import Device, Risk
from sensors.risks import present_parcels, public_details, take_turn
from sensors.topics import FROST_LEFT, STATION_CHANGED, STATION_DUE

# The step from an outlook to either of these rings again, at whatever severity.
PHASES = {Situation.BLIND: 1, Situation.LIVE: 2}
# Every other frost alarm of the organisation waits while these are assessed.
PARCELS_PER_TURN = 5_000


def watch_stations(station_ids: list[int]) -> None:
    chosen = Device.objects.filter(pk__in=station_ids)
    for organisation_id in sorted(set(chosen.values_list("organisation", flat=True))):
        take_turn(organisation_id, Risk.Kind.FROST)
        own = chosen.filter(organisation=organisation_id).order_by("pk")
        stations = _within_turn(list(own.select_for_update(no_key=True)))
        down = [station for station in stations if station.health.get("state") != "ok"]
        update_stations(stations)
        revived = [station for station in down if station.health["state"] == "ok"]
        warnings = assess_stations([station for station in stations if station.active])
        warnings += assess_parcels(
            organisation_id, parcels_served(organisation_id, stations, revived)
        )
        _report(organisation_id, warnings)
        faults = {f"station:{station.pk}": _fault(station) for station in stations}
        report(organisation_id, Kind.SENSOR, faults)


def watch_parcels(
    organisation_id: int, parcel_ids: list[int] | None = None, first: int = 0
) -> None:
    """By default, all from the id `first` on. Those beyond one turn follow later."""
    if not stations_of(organisation_id).exists():
        return
    take_turn(organisation_id, Risk.Kind.FROST)
    parcels = present_parcels(organisation_id)
    if parcel_ids is None:
        waiting = parcels.filter(pk__gte=first).order_by("pk").values_list("pk", flat=True)
        parcel_ids = list(waiting[: PARCELS_PER_TURN + 1])
        pending.note(FROST_LEFT, parcel_ids[PARCELS_PER_TURN:])
        del parcel_ids[PARCELS_PER_TURN:]
    chosen = parcels.filter(pk__in=bulk.one_of(parcel_ids))
    _report(organisation_id, assess_parcels(organisation_id, chosen))


def watch_parcels_left(first_ids: list[int]) -> None:
    firsts = Parcel.objects.filter(pk__in=first_ids).values_list("season__organisation", "pk")
    for organisation_id, first in sorted(firsts):
        watch_parcels(organisation_id, first=first)


def _within_turn(stations: list[Device]) -> list[Device]:
    """The unknown and the coldest go first, and those left over queue again."""
    now = timezone.now()
    stations.sort(key=lambda each: each.health["temperature_c"] if is_fit(each, now) else -math.inf)
    taken, left = split_by_parcels(stations, PARCELS_PER_TURN)
    changed = {each.pk for each in left if each.changed_from or not each.assessed_at}
    pending.note(STATION_CHANGED, changed)
    pending.note(STATION_DUE, {each.pk for each in left} - changed)
    return taken


def _report(organisation_id: int, warnings: list[FrostWarning]) -> None:
    findings: dict[str, Finding | None] = {}
    for warning in warnings:
        link, station = warning.link, warning.station
        place = f"parcel:{link.parcel}" if link else f"station:{station.pk}"
        subject = f"{place}:{warning.ends_at.date()}"
        if not warning.level:
            findings[subject] = None
            continue
        assessed = warning.assessed
        blind = warning.situation == Situation.BLIND
        longitude, latitude = (link.longitude, link.latitude) if link else station.location.coords
        source = {
            "station_id": station.pk,
            "distance_m": assessed.distance_m,
            "data_at": assessed.data_at and assessed.data_at.isoformat(),
        }
        findings[subject] = Finding(
            Severity.ALARM if blind else Severity(warning.level),
            assessed.wording,
            link.name if link else station.name,
            longitude,
            latitude,
            parcel=link.parcel if link else None,
            facts=assessed.facts,
            evidence=public_details(assessed.details) | source,
            expires_at=warning.ends_at,
            phase=PHASES.get(warning.situation, 0),
        )
    report(organisation_id, Kind.FROST, findings)


def _fault(station: Device) -> Finding | None:
    state = station.health["state"]
    if not station.active or state in ("ok", "new"):
        return None
    last_at = station.last_reading_at and station.last_reading_at.isoformat()
    return Finding(
        Severity.ALERT,
        f"sensor.{state}",
        station.name,
        station.location.x,
        station.location.y,
        facts={"last_at": last_at} if state == "silent" else {},
        evidence={"station_id": station.pk},
    )

"""Assesses coffee rust, and keeps one alert for each parcel in line with it."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from alerts.episodes import Finding, open_alerts, report
from alerts.kinds import Kind, Severity
from core import bulk
from sensors.coverage import Link, parcels_served
from sensors.models import Device, Risk, RustRound
from sensors.risks import Assessed, present_parcels, take_turn
from sensors.rust.assessment import HIGH, assess_parcels
from sensors.rust.days import next_round
from sensors.rust.weather import zone_of

# An alert also takes this long to clear, so a wavering level cannot ring any sooner.
WEEK = timedelta(days=7)
# Counted from its last ring. It ends an alert whose level has become unknown.
LASTS = 2 * WEEK
EVIDENCE = "level_low", "level_high", "word", "version", "symptoms_on"


def watch_rounds(organisation_ids: list[int]) -> None:
    for organisation_id in organisation_ids:
        watch_parcels(organisation_id)


def watch_late_weather(station_ids: list[int]) -> None:
    chosen = Device.objects.filter(pk__in=station_ids)
    for organisation_id in sorted(set(chosen.values_list("organisation", flat=True))):
        take_turn(organisation_id, Risk.Kind.RUST)
        stations = list(chosen.filter(organisation=organisation_id))
        _watch(organisation_id, parcels_served(organisation_id, stations, stations))


def watch_parcels(organisation_id: int, parcel_ids: list[int] | None = None) -> None:
    """By default, all of them."""
    take_turn(organisation_id, Risk.Kind.RUST)
    parcels = present_parcels(organisation_id)
    if parcel_ids is None:
        RustRound.objects.filter(organisation=organisation_id).delete()
    else:
        parcels = parcels.filter(pk__in=parcel_ids)
    _watch(organisation_id, parcels)


def _watch(organisation_id: int, parcels: QuerySet) -> None:
    now, results = timezone.now(), assess_parcels(organisation_id, parcels)
    if zones := {zone_of(link) for link, _ in results}:
        due_at = min(next_round(now, zone) for zone in zones)
        RustRound.objects.get_or_create(
            organisation_id=organisation_id, defaults={"due_at": due_at}
        )
        RustRound.objects.filter(pk=organisation_id, due_at__gt=due_at).update(due_at=due_at)
    standing = open_alerts(organisation_id, Kind.RUST).filter(parcel__in=parcels)
    columns = "subject", "peak_severity", "peak_phase", "expires_at"
    rung = {subject: rest for subject, *rest in bulk.read_rows(standing.values_list(*columns))}
    findings: dict[str, Finding | None] = dict.fromkeys(rung)
    for link, assessed in results:
        subject = f"parcel:{link.parcel}"
        if assessed.details["level_low"] >= HIGH:
            findings[subject] = _finding(link, assessed, now, *rung.get(subject, (0, 0, now)))
        elif assessed.details["level_high"] >= HIGH:
            findings.pop(subject, None)  # unknown is no all-clear
    report(organisation_id, Kind.RUST, findings, settle=WEEK)


def _finding(
    link: Link, assessed: Assessed, now: datetime, peak: int, phase: int, expires_at: datetime
) -> Finding:
    if assessed.level > peak or now - (expires_at - LASTS) >= WEEK:
        phase, expires_at = phase + 1, now + LASTS
    return Finding(
        Severity(assessed.level),
        assessed.wording,
        link.name,
        link.longitude,
        link.latitude,
        parcel=link.parcel,
        facts=assessed.facts,
        evidence={name: assessed.details[name] for name in EVIDENCE},
        expires_at=expires_at,
        phase=phase,
    )

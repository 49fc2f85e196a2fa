"""Assesses soil water, and keeps one alert for each probe and alarm in line with it."""

from alerts.episodes import Finding, report
from alerts.kinds import Kind, Severity
from core import pending
from sensors.models import Device, Level, Risk, SoilProfile
from sensors.risks import take_turn
from sensors.soil import assessment
from sensors.soil.gauges import within_reach
from sensors.soil.probes import update_probes
from sensors.topics import PROBE_CHANGED


def watch_probes(probe_ids: list[int]) -> None:
    chosen = Device.objects.filter(pk__in=probe_ids).order_by("pk")
    probes = list(chosen.select_for_update(no_key=True))
    update_probes(probes)  # before any lock that a frost alarm could wait for
    for organisation_id in sorted({probe.organisation_id for probe in probes}):
        take_turn(organisation_id, Risk.Kind.SOIL_WATER)
        own = assessment.profiles_of(organisation_id)
        names = chosen.values("parcel__parcel_id")
        neighbours = own.filter(probe__parcel__parcel_id__in=names)
        _assess(organisation_id, list(own.filter(pk__in=probe_ids) | neighbours))


def watch_parcels(organisation_id: int, parcel_ids: list[int] | None = None) -> None:
    """What is said of single parcels does not bear on their soil water."""
    profiles = assessment.profiles_of(organisation_id)
    if parcel_ids is None and profiles.exists():
        take_turn(organisation_id, Risk.Kind.SOIL_WATER)
        assessment.end_unwatched_risks(organisation_id, _assess(organisation_id, list(profiles)))


def watch_late_rain(station_ids: list[int]) -> None:
    """It may change cycles that were final, or make the station a probe's gauge."""
    reached: set[int] = set()
    for station in Device.objects.filter(pk__in=station_ids):
        probes = Device.objects.filter(organisation=station.organisation_id, kind=Device.Kind.PROBE)
        reached.update(probe.pk for probe in within_reach(station, list(probes.only("location"))))
    locked = list(
        Device.objects.filter(pk__in=reached).order_by("pk").select_for_update(no_key=True)
    )
    SoilProfile.objects.filter(probe__in=locked).update(read_to=None)
    pending.note(PROBE_CHANGED, sorted(reached))


def _assess(organisation_id: int, profiles: list[SoilProfile]) -> list[int]:
    """Returns the parcels that have a probe in use."""
    parcel_of = assessment.present_parcel_ids(organisation_id, profiles)
    assessment.assess_parcels(organisation_id, profiles, parcel_of)
    findings: dict[Kind, dict[str, Finding | None]] = {Kind.SOIL_WATER: {}, Kind.SENSOR: {}}
    for profile in profiles:
        probe = profile.probe
        parcel = parcel_of.get(probe.pk, probe.parcel_id)
        for alarm, (wording, level) in assessment.ALARMS.items():
            is_fault, facts = level == Level.UNKNOWN, profile.alarms.get(alarm)
            own = findings[Kind.SENSOR if is_fault else Kind.SOIL_WATER]
            subject = f"probe:{probe.pk}:{alarm}"
            own[subject] = None
            if facts is not None:
                own[subject] = Finding(
                    Severity.ALERT if is_fault else Severity(level),
                    wording,
                    probe.name,
                    probe.location.x,
                    probe.location.y,
                    parcel=parcel,
                    facts=assessment.spoken_facts(probe, facts),
                    # With the parcel, so that a standing alert follows it into a new season.
                    evidence=facts | {"probe_id": probe.pk, "parcel": parcel},
                )
    for kind, found in findings.items():
        report(organisation_id, kind, found)
    return [parcel_of[each.pk] for each in profiles if each.probe.active and each.pk in parcel_of]

"""The soil water risk of parcels, from what is stored of their probes."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.utils import timezone

from core import bulk
from parcelwatch.soil.alarms import Alarm
from sensors.devices import is_silent, stale_after
from sensors.models import Device, Level, Risk, SoilProfile
from sensors.models.risks import URGENCY
from sensors.risks import Assessed, present_parcels, store_risks

# Each alarm's wording and level, the most pressing first. A fault leaves the soil unknown.
ALARMS = {
    Alarm.SILENT: ("sensor.silent", Level.UNKNOWN),
    Alarm.STUCK: ("sensor.stuck", Level.UNKNOWN),
    Alarm.DRY: ("soil.dry", Level.ALARM),
    Alarm.WATERLOGGED: ("soil.waterlogged", Level.ALERT),
    Alarm.NOT_ARRIVED: ("soil.not_arrived", Level.ALERT),
    Alarm.DUE: ("soil.due", Level.ALERT),
}
WATCH_WITHIN = timedelta(days=2)
DETAILS = ["moisture", "full", "refill", "next_irrigation", "earliest", "latest"]


def spoken_facts(probe: Device, facts: dict[str, Any]) -> dict[str, Any]:
    """Days, and no moistures, so that not every reading makes news of a standing alert."""
    if "last_reading_at" in facts:
        return {"last_at": facts["last_reading_at"]}
    zone = ZoneInfo(probe.timezone)
    return {
        name.removesuffix("_at") + "_on": str(datetime.fromisoformat(value).astimezone(zone).date())
        for name, value in facts.items()
        if name.endswith("_at")
    }


def profiles_of(organisation_id: int) -> QuerySet[SoilProfile]:
    own = SoilProfile.objects.filter(probe__organisation=organisation_id).order_by("pk")
    return own.select_related("probe__parcel").defer("detector_state", "probe__parcel__geometry")


def present_parcel_ids(organisation_id: int, profiles: list[SoilProfile]) -> dict[int, int]:
    """By probe: the latest season's parcel with the register id of the one it was buried in."""
    names = {each.pk: each.probe.parcel.parcel_id for each in profiles if each.probe.parcel}
    named = bulk.one_of(list(names.values()), "text")
    present = present_parcels(organisation_id).filter(parcel_id__in=named)
    ids = dict(present.values_list("parcel_id", "pk"))
    return {probe: ids[name] for probe, name in names.items() if name in ids}


def assess_parcels(
    organisation_id: int, profiles: list[SoilProfile], parcel_of: dict[int, int]
) -> None:
    """`profiles` holds every probe of each parcel that it touches."""
    now, by_parcel = timezone.now(), defaultdict(list)
    for profile in profiles:
        if profile.probe.active and (parcel := parcel_of.get(profile.pk)):
            by_parcel[parcel].append(_assess(parcel, profile, now))
    store_risks(organisation_id, Risk.Kind.SOIL_WATER, map(_worst, by_parcel.values()))


def end_unwatched_risks(organisation_id: int, watched: list[int]) -> None:
    """Those of parcels whose last probe was moved or retired."""
    current = Risk.objects.filter(
        organisation=organisation_id, kind=Risk.Kind.SOIL_WATER, until=None
    )
    current.exclude(parcel__in=bulk.one_of(watched)).update(until=timezone.now())


def _worst(assessed: list[Assessed]) -> Assessed:
    worst = max(assessed, key=lambda each: URGENCY.index(Level(each.level)))
    if worst.level == Level.NONE:  # All is well only while every probe says so.
        return min(assessed, key=lambda each: each.valid_until or 0)
    return worst


def _assess(parcel: int, profile: SoilProfile, now: datetime) -> Assessed:
    probe = profile.probe
    level, wording, facts = _situation(probe, profile, now)
    known = level != Level.UNKNOWN
    details = {name: profile.advice[name] for name in DETAILS} if known and profile.advice else {}
    last_at = probe.last_reading_at
    valid_until = last_at + stale_after(probe) if known and last_at else None
    return Assessed(parcel, int(level), wording, facts, details, probe.pk, 0, last_at, valid_until)


def _situation(
    probe: Device, profile: SoilProfile, now: datetime
) -> tuple[Level, str, dict[str, Any]]:
    unknown = Level.UNKNOWN, "soil.unknown", {"probe": probe.name}
    if probe.health.get("state") != "ok" or is_silent(probe) or not profile.advice:
        return unknown
    told = probe.health["told"]
    for alarm, (wording, level) in ALARMS.items():
        if alarm in profile.alarms and alarm in told:
            return level, wording, spoken_facts(probe, profile.alarms[alarm])
    if profile.advice["refill"] is None:
        return Level.UNKNOWN, "soil.no_line", {"probe": probe.name}
    due_at = profile.advice["next_irrigation"]
    if due_at and datetime.fromisoformat(due_at) - now <= WATCH_WITHIN:
        return Level.WATCH, "soil.soon", spoken_facts(probe, {"due_at": due_at})
    if profile.alarms or Alarm.DUE not in told:
        return unknown
    return Level.NONE, "soil.fine", {}

"""The frost risk of stations, and of the parcels that they stand for."""

import json
from datetime import datetime, timedelta
from functools import cache
from typing import Any, NamedTuple

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from core import bulk
from parcelwatch.frost.critical import critical_c
from parcelwatch.frost.levels import cooling_c, start_threshold_c
from parcelwatch.frost.warning import Conditions, Memory, Outcome, Situation, warn
from sensors.coverage import Link, link_stations
from sensors.devices import STALE_AFTER
from sensors.frost.stations import conditions, is_fit, measured_at
from sensors.models import Device, Level, Risk, Site
from sensors.risks import Assessed, store_risks

# Buds move on. An older stage could call a frost harmless that now kills.
STAGE_HOLDS_FOR = timedelta(days=21)


class FrostWarning(NamedTuple):
    """For a parcel, or with no `link` for the station itself."""

    link: Link | None
    station: Device
    situation: Situation
    level: int  # as warned, which stale data does not lower
    ends_at: datetime
    assessed: Assessed


def assess_stations(stations: list[Device]) -> list[FrostWarning]:
    now, warnings = timezone.now(), []
    for station in stations:
        seen = conditions(station, now)
        outcome = warn(seen, Memory(*station.health.get("memory") or ()))
        station.health["memory"] = outcome.memory
        warnings.append(_warning(station, seen, outcome))
    bulk.update_rows(stations, ["health"])
    return warnings


def assess_parcels(organisation_id: int, parcels: QuerySet) -> list[FrostWarning]:
    now = timezone.now()
    current = Risk.objects.filter(kind=Risk.Kind.FROST, until=None, parcel__in=parcels)
    as_text = Cast("details__memory", TextField())
    memories = dict(bulk.read_rows(current.values_list("parcel", as_text)))
    seen_at = cache(lambda station: conditions(station, now))

    @cache  # most parcels of a station are alike in all of these
    def judged(
        station: Device, memory: str, critical: float | None, shift_c: float, climb_m: int | None
    ) -> FrostWarning:
        seen = seen_at(station)
        outcome = warn(seen, Memory(*json.loads(memory)), shift_c=shift_c, critical_c=critical)
        return _warning(station, seen, outcome, critical, shift_c, climb_m)

    warnings, uncovered = [], []
    for link in link_stations(organisation_id, parcels, lambda station: is_fit(station, now)):
        station, memory = link.station, memories.get(link.parcel)
        if station is None:
            # The next station to stand in must know that tonight was warned of.
            kept = {"memory": json.loads(memory)} if memory else {}
            uncovered.append(Assessed(link.parcel, Level.UNKNOWN, "frost.no_coverage", {}, kept))
            continue
        shift_c = link.site.frost_offset_c if link.site else 0
        shift_c -= cooling_c(link.altitude_m, station.altitude_m)
        alike = judged(station, memory or "[]", _critical_c(link.site, now), shift_c, link.climb_m)
        own = alike.assessed._replace(parcel_id=link.parcel, distance_m=link.distance_m)
        warnings.append(alike._replace(link=link, assessed=own))
    assessed = [*uncovered, *(warning.assessed for warning in warnings)]
    store_risks(organisation_id, Risk.Kind.FROST, assessed)
    return warnings


def _critical_c(site: Site | None, now: datetime) -> float | None:
    if site is None or site.stage_set_at is None or now - site.stage_set_at > STAGE_HOLDS_FOR:
        return None
    return critical_c(site.frost_crop, site.stage)


def _warning(
    station: Device,
    seen: Conditions,
    outcome: Outcome,
    critical: float | None = None,
    shift_c: float = 0,
    climb_m: int | None = None,
) -> FrostWarning:
    situation, memory = outcome.situation, outcome.memory
    coldest_at = outcome.minimum_c is not None and station.health["outlook"]["coldest_at"]
    wording, facts = f"frost.{situation}", dict[str, Any](station=station.name)
    if situation == Situation.LIVE:
        facts["temperature_c"] = memory.lowest_c
    elif situation == Situation.UNCONFIRMED:
        facts["temperature_c"] = round(station.health["jump_c"] + shift_c, 1)
    elif outcome.minimum_c is not None:
        facts |= {"minimum_c": round(outcome.minimum_c), "coldest_at": coldest_at}
        if outcome.chance is not None and situation != Situation.QUIET:
            wording = "frost.stage"
            facts |= {"critical_c": critical, "percent": min(10 * round(10 * outcome.chance), 95)}
    level = {
        Situation.TONIGHT: Level.WATCH,
        Situation.UNKNOWN: Level.UNKNOWN,
        Situation.BLIND: Level.UNKNOWN,
    }.get(situation, memory.level)
    known = seen.reading_c is not None
    details = {
        "reading_c": round(station.health["temperature_c"] + shift_c, 1) if known else None,
        "wet_bulb_c": station.health["wet_bulb_c"] if known else None,
        "minimum_c": outcome.minimum_c and round(outcome.minimum_c, 1),
        "coldest_at": coldest_at or None,
        "critical_c": critical,
        "chance_of_critical": outcome.chance,
        "alarm_at_c": start_threshold_c(critical),
        "shift_c": round(shift_c, 2),
        "climb_m": climb_m,
        "memory": memory,
    }
    data_at = measured_at(station)
    assessed = Assessed(
        0,
        int(level),
        wording,
        facts,
        details,
        station.pk,
        0,
        data_at or station.last_reading_at,
        data_at and data_at + STALE_AFTER,
    )
    return FrostWarning(None, station, situation, memory.level, seen.ends_at, assessed)

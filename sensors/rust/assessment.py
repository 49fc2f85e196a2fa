"""The rust risk of coffee parcels. Weather is worked out once a source, a rating once a word."""

from datetime import date, datetime, timedelta
from functools import cache
from typing import Any, NamedTuple

import pandas as pd
from django.db.models import QuerySet
from django.utils import timezone

from core import bulk
from parcelwatch.rust.incubation import expected_symptoms
from parcelwatch.rust.infection import daily_infection
from parcelwatch.rust.rating import joint_remedies, rate
from parcelwatch.rust.scheme import Scheme
from parcelwatch.rust.weather_bits import weather_values
from sensors.coverage import Link
from sensors.models import Device, Level, Risk
from sensors.risks import Assessed, store_risks
from sensors.rust.bits import Bit, BitChooser, answers_since, figure, weather_bits, word_of
from sensors.rust.coffee import growing_coffee
from sensors.rust.days import local_day, midnight
from sensors.rust.schemes import active_scheme
from sensors.rust.weather import OPEN_METEO, STATION, link_parcels, station_hours, zone_of
from sensors.rust.weather_cells import Cell, cell_of, stored_hours, want_cell

MEDIUM, HIGH, VERY_HIGH = 3, 4, 5
DAY, VALID_FOR = timedelta(days=1), timedelta(days=2)
# The longest incubation, the week after it, and the month of temperatures before it.
INCUBATION_DAYS = 65 + 7 + 30
NO_INFECTION = dict.fromkeys(["infection_low", "infection_high", "wetness", "symptoms_on"])


class Weather(NamedTuple):
    bits: dict[str, Bit]
    infection: dict[str, Any]
    data_at: datetime | None


class Verdict(NamedTuple):
    level: int
    wording: str
    facts: dict[str, Any]
    details: dict[str, Any]


NO_WEATHER = Weather({}, NO_INFECTION, None)


def assess_parcels(organisation_id: int, parcels: QuerySet) -> list[tuple[Link, Assessed]]:
    """Those that grow no coffee lose any rust risk that they had."""
    now, coffee = timezone.now(), growing_coffee(organisation_id, parcels)
    current = Risk.objects.filter(kind=Risk.Kind.RUST, until=None, parcel__in=parcels)
    if not coffee.exists():
        current.update(until=now)
        return []
    version, scheme = active_scheme(organisation_id)
    links = list(link_parcels(organisation_id, coffee))
    answers = answers_since(organisation_id, [link.name for link in links], now.date() - DAY)
    chooser, today = BitChooser(scheme), cache(lambda zone: local_day(now, zone))
    verdict_on = cache(lambda word: verdict(scheme, word))

    @cache
    def at_station(station: Device) -> Weather:
        zone = station.timezone
        end = midnight(today(zone), zone)
        start = end - DAY * (max(scheme.days_needed, INCUBATION_DAYS) + 1)
        return _weather(scheme, station_hours(station, start, end), zone, today(zone), STATION)

    @cache
    def in_cell(cell: Cell, zone: str) -> Weather:
        want_cell(organisation_id, cell, zone)
        return _weather(scheme, stored_hours(organisation_id, cell), zone, today(zone), OPEN_METEO)

    results = []
    for link in links:
        zone, cell = zone_of(link), cell_of(link)
        measured = at_station(link.station) if link.station else NO_WEATHER
        gridded = in_cell(cell, zone) if cell else NO_WEATHER
        values = link.site.rust_values if link.site else {}
        said = answers.get(link.name, ())
        bits = chooser.choose(today(zone), values, measured.bits, said, gridded.bits)
        level, wording, facts, rating = verdict_on(word_of(bits))
        wet = (
            gridded
            if gridded.infection["wetness"] and not measured.infection["wetness"]
            else measured
        )
        assessed = Assessed(
            link.parcel,
            level,
            wording,
            facts,
            {**rating, **wet.infection, "bits": bits, "version": version},
            link.station.pk if link.station else None,
            link.distance_m,
            measured.data_at or gridded.data_at,
            midnight(today(zone), zone) + VALID_FOR,
        )
        results.append((link, assessed))
    kept = [link.parcel for link in links]
    current.exclude(parcel__in=bulk.one_of(kept)).update(until=now)
    # What an older scheme said stays on record, even where the level is the same.
    current.exclude(details__version=version).update(until=now)
    store_risks(organisation_id, Risk.Kind.RUST, (assessed for _, assessed in results))
    return results


def verdict(scheme: Scheme, word: str) -> Verdict:
    rating = rate(scheme, word)
    low, high = int(rating.level_low), int(rating.level_high)
    names = {each.key: each.name for each in scheme.active}
    favouring = [name for name, bit in zip(names.values(), word, strict=True) if bit == "1"]
    facts: dict[str, Any] = {"favouring_factors": favouring}
    if low >= HIGH:
        level = Level.ALARM if low == VERY_HIGH else Level.ALERT
        wording = "rust.very_high" if low == VERY_HIGH else "rust.high"
    elif low == high == MEDIUM:
        level, wording = Level.WATCH, "rust.medium"
    elif high < MEDIUM:
        level, wording, facts = Level.NONE, "rust.low", {}
    else:
        level, wording = Level.UNKNOWN, "rust.unknown"
        facts = {"missing_factors": [names[key] for key in rating.missing]}
    remedies = joint_remedies(scheme, word, 1) or joint_remedies(scheme, word, 2)
    details = {
        "level_low": low,
        "level_high": high,
        "word": word,
        "distance": rating.distance,
        "tied": rating.tied,
        "remedies": [[key, *levels, *others] for (key, *others), *levels in remedies],
    }
    return Verdict(int(level), wording, facts, details)


def _weather(
    scheme: Scheme, hours: pd.DataFrame | None, zone: str, day: date, origin: str
) -> Weather:
    if hours is None or (hours := hours[hours.index <= midnight(day, zone)]).empty:
        return NO_WEATHER
    daily = daily_infection(hours, zone)
    symptoms = expected_symptoms(daily, today=day)
    infection = NO_INFECTION | {"symptoms_on": symptoms and symptoms.expected_on.isoformat()}
    # Its days end at noon, so yesterday's is the last whole one.
    if day - DAY in daily.index and isinstance((last := daily.loc[day - DAY])["wetness"], str):
        infection |= {
            "infection_low": figure(last["index_low"]),
            "infection_high": figure(last["index_high"]),
            "wetness": last["wetness"],
        }
    bits = weather_bits(scheme, weather_values(scheme, hours, zone, day), origin)
    return Weather(bits, infection, hours.index[-1].to_pydatetime())

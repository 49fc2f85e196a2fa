"""A parcel's rust rating, today and through the season, in the active language."""

from datetime import date, timedelta
from typing import Any

import pandas as pd
from django.utils import timezone
from django.utils.translation import gettext

from core.wordings import shown, words
from parcels.models import Parcel
from parcelwatch.rust.infection import daily_infection
from parcelwatch.rust.rating import explain, rate
from parcelwatch.rust.scheme import LEVEL_NAMES
from parcelwatch.rust.weather_bits import weather_series
from sensors.models import Level, Risk
from sensors.rust.bits import BitChooser, answers_since, figure, weather_bits, word_of
from sensors.rust.days import local_day, midnight
from sensors.rust.schemes import active_scheme, scheme_of
from sensors.rust.weather import OPEN_METEO, STATION, hours_by_origin, link_of, zone_of
from sensors.wordings import WORDINGS

DAY = timedelta(days=1)
USUAL_SEASON, LONGEST_SEASON = 90 * DAY, 366 * DAY
FIGURES = (
    "index_low",
    "index_high",
    "wet_hours",
    "missing_hours",
    "mean_c",
    "min_c",
    "max_c",
    "rain_mm",
)


def today_json(risk: Any) -> dict[str, Any]:
    """Of a risk from `current()`. A stale one keeps its figures, and its level reads unknown."""
    details = risk.details
    scheme = scheme_of(risk.organisation_id, details["version"])
    attributes = {each.key: each for each in scheme.attributes}
    is_stale = risk.valid_until < timezone.now()
    wording = WORDINGS["stale" if is_stale else risk.wording]
    summary, advice = words(wording, risk.facts, risk.parcel.parcel_id)

    def described(key: str) -> dict[str, Any]:
        named = "group", "variable", "window", "operator", "threshold"
        rule = {name: getattr(attributes[key], name) for name in named}
        return {"key": key, "name": gettext(attributes[key].name)} | rule

    return details | {
        "parcel": risk.parcel_id,
        "parcel_id": risk.parcel.parcel_id,
        "level": Level(risk.shown_level).word,
        "stale": is_stale,
        "level_low_name": gettext(LEVEL_NAMES[details["level_low"]]),
        "level_high_name": gettext(LEVEL_NAMES[details["level_high"]]),
        "summary": summary,
        "advice": advice,
        "reasons": [_sentence(*each) for each in explain(scheme, details["word"])],
        "bits": [bit | described(bit["key"]) for bit in details["bits"]],
        "missing": [bit["key"] for bit in details["bits"] if bit["bit"] is None],
        "remedies": [
            described(key)
            | {"level_low": low, "level_high": high, "together_with": list(map(described, others))}
            for key, low, high, *others in details["remedies"]
        ],
        "station": risk.device_id,
        "station_name": risk.device and risk.device.name,
        "distance_m": risk.distance_m,
        "data_at": risk.data_at,
        "valid_until": risk.valid_until,
    }


def _sentence(template: str, facts: dict[str, Any]) -> str:
    return gettext(template) % {
        key: gettext(value) if isinstance(value, str) else shown(key, value)
        for key, value in facts.items()
    }


def season_json(parcel: Parcel, since: date | None) -> dict[str, Any]:
    """`days` are rated afresh, by today's scheme and site values. `history` is what was said."""
    organisation_id, link = parcel.season.organisation_id, link_of(parcel)
    version, scheme = active_scheme(organisation_id)
    zone = zone_of(link)
    today = local_day(timezone.now(), zone)
    since = min(max(since or today - USUAL_SEASON, today - LONGEST_SEASON), today)
    start = midnight(since - DAY * (scheme.days_needed + 1), zone)
    hours = hours_by_origin(organisation_id, link, start)
    daily = {origin: daily_infection(each, zone).to_dict("index") for origin, each in hours.items()}
    answers = answers_since(organisation_id, [link.name], since)[link.name]
    chooser, values = BitChooser(scheme), link.site.rust_values if link.site else {}
    series = {
        origin: weather_series(scheme, hours.get(origin), zone, since, today)
        for origin in (STATION, OPEN_METEO)
    }
    days = []
    for at, day in enumerate(pd.date_range(since, today).date):
        station, gridded = (
            weather_bits(
                scheme, {key: (low[at], high[at]) for key, (low, high) in each.items()}, origin
            )
            for origin, each in series.items()
        )
        word = word_of(chooser.choose(day, values, station, answers, gridded))
        rating = rate(scheme, word)
        levels = {"level_low": rating.level_low, "level_high": rating.level_high}
        days.append({"date": day, "word": word} | levels | _weather_of(day, daily))
    said = Risk.objects.filter(parcel=parcel, kind=Risk.Kind.RUST)
    said = said.exclude(until__lt=midnight(since, zone))
    recorded = "level_low", "level_high", "word", "version"
    history = [
        {"since": risk.since, "until": risk.until, "level": Level(risk.level).word}
        | {name: risk.details[name] for name in recorded}
        for risk in said.order_by("since", "pk")
    ]
    return {"version": version, "timezone": zone, "days": days, "history": history}


def _weather_of(day: date, daily: dict[str, Any]) -> dict[str, Any]:
    rows = [(origin, days[day]) for origin, days in daily.items() if day in days]
    if not rows:
        return dict.fromkeys([*FIGURES, "wetness", "infection_day", "origin"])
    origin, row = min(rows, key=lambda each: pd.isna(each[1]["wetness"]))
    return {name: figure(row[name]) for name in FIGURES} | {
        "wetness": None if pd.isna(row["wetness"]) else row["wetness"],
        "infection_day": None if pd.isna(row["infection_day"]) else bool(row["infection_day"]),
        "origin": origin,
    }

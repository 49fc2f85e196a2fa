"""A plot's rust rating for each day, as a table."""

from collections.abc import Mapping
from datetime import date
from functools import cache

import pandas as pd

from parcelwatch.rust.incubation import symptoms_by_day
from parcelwatch.rust.infection import daily_infection
from parcelwatch.rust.rating import bit_of, explain, in_english, joint_remedies, rate, word_of
from parcelwatch.rust.scheme import LEVEL_NAMES, Scheme, SchemeError
from parcelwatch.rust.weather_bits import weather_series
from parcelwatch.weather.hourly import hourly

LEADING = ["date", "level_low", "level_high"]
TRAILING = [
    *("infection_index", "reason", "level_name", "distance", "tied"),
    *("infection_low", "infection_high", "wet_hours", "wetness", "symptoms_on", "would_lower"),
]


def local_hours(readings: pd.DataFrame, timezone: str) -> pd.DataFrame:
    """`hourly`, but ending on the whole hours of the local clock, as in India or Nepal."""
    offset = readings["time"].iloc[-1].tz_convert(timezone).utcoffset() % pd.Timedelta(hours=1)
    hours = hourly(readings.assign(time=readings["time"] + offset))
    return hours.set_axis(hours.index - offset)


def assess_days(
    scheme: Scheme,
    first: date,
    last: date,
    *,
    hours: pd.DataFrame | None = None,
    timezone: str = "UTC",
    site: Mapping[str, float] | None = None,
    answers: Mapping[str, int] | None = None,
    paper: bool = False,
) -> pd.DataFrame:
    """`site` holds values by variable, `answers` bits by key for what no figure settles.

    An answer about the weather describes the present, so it counts on the `last` day only.
    """
    keys = [each.key for each in scheme.active]
    values = [f"{key}_{end}" for key in keys for end in ("lowest", "highest")]
    columns = pd.Index([*LEADING, *keys, *TRAILING, *values])
    if columns.has_duplicates:
        taken = columns[columns.duplicated()][0]
        raise SchemeError("The key %(key)s is the name of another output column.", key=taken)
    days = pd.date_range(first, last).date
    table = pd.DataFrame({"date": [day.isoformat() for day in days]})
    weather = weather_series(scheme, hours, timezone, first, last)
    for each in scheme.active:
        value = float((site or {}).get(each.variable, "nan"))
        lowest, highest = weather.get(each.key, ([value] * len(days),) * 2)
        table[f"{each.key}_lowest"], table[f"{each.key}_highest"] = lowest, highest
        bounds = zip(lowest, highest, strict=True)
        bits = pd.Series([bit_of(scheme, each.key, *pair) for pair in bounds], dtype="Int8")
        if answers and each.key in answers:
            answered = (each.group == "site") | (days == last)
            bits[answered & bits.isna()] = answers[each.key]
        table[each.key] = bits
    describe = cache(lambda word: _describe(scheme, word))
    rows = table[keys].to_dict("records")
    table = table.join(pd.DataFrame([describe(word_of(scheme, bits)) for bits in rows]))
    if hours is not None and not paper:
        table = table.join(_infection(daily_infection(hours, timezone), list(days)))
    return table.reindex(columns=columns)


def _describe(scheme: Scheme, word: str) -> dict[str, object]:
    rating = rate(scheme, word)
    return {
        "level_low": rating.level_low,
        "level_high": rating.level_high,
        "reason": in_english(explain(scheme, word)),
        "level_name": _level_name(rating.level_low, rating.level_high),
        "distance": rating.distance,
        "tied": rating.tied,
        "would_lower": _would_lower(scheme, word),
    }


def _level_name(low: int, high: int) -> str:
    return " to ".join(LEVEL_NAMES[level] for level in sorted({low, high}))


def _would_lower(scheme: Scheme, word: str) -> str | None:
    """The fewest changes to the plot that lower its level."""
    rules = {
        each.key: f"{each.name} "
        + {">": "at most", ">=": "below", "<": "at least"}[each.operator]
        + f" {each.threshold:g}"
        for each in scheme.active
    }
    for size in 1, 2, 3:
        if found := joint_remedies(scheme, word, size):
            return ", or ".join(
                f"{' and '.join(rules[key] for key in keys)} ({_level_name(low, high)})"
                for keys, low, high in found
            )
    return None


def _infection(daily: pd.DataFrame, days: list[date]) -> pd.DataFrame:
    shown = daily.reindex(days).reset_index(drop=True)
    low, high = shown["index_low"], shown["index_high"]
    symptoms = symptoms_by_day(daily, days)
    return pd.DataFrame(
        {
            "infection_index": low.where(high - low < 1e-9),
            "infection_low": low,
            "infection_high": high,
            "wet_hours": shown["wet_hours"].where(shown["wetness"].notna()).astype("Int64"),
            "wetness": shown["wetness"],
            "symptoms_on": [each.expected_on.isoformat() if each else None for each in symptoms],
        }
    )

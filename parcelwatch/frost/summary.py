"""What the `frost` commands say about their results."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from parcelwatch.frost.forecast import QUANTILES, Forecast
from parcelwatch.frost.levels import chance_at_or_below
from parcelwatch.frost.paper import WARMEST_C
from parcelwatch.frost.study import Latest

STALE_AFTER = timedelta(hours=2)
HOUR = timedelta(hours=1)
SHOWN_LEADS = 1, 3, 6, 12, 24
PAPER_RANGE = f"two hours in a row at or below {WARMEST_C:g} °C, and earlier ones to learn from"


def forecast_lines(
    latest: Latest, timezone: str, critical_c: float | None, now: datetime
) -> Iterator[str]:
    zone, age = ZoneInfo(timezone), now - latest.read_at
    yield (
        f"Last reading: {latest.reading_c:.1f} °C at "
        f"{latest.read_at.astimezone(zone):%Y-%m-%d %H:%M %Z}, {_age(age)}"
    )
    if latest.jump_c is not None:
        yield f"A jump to {latest.jump_c:.1f} °C after that is not confirmed"
    if latest.forecast:
        yield from _night_lines(latest.forecast, zone, critical_c)
    elif np.isnan(next_c := latest.table["temperature"].iloc[0]):
        yield f"Outside the paper's range, which needs {PAPER_RANGE}"
    else:
        yield f"Next hour's minimum: {next_c:.1f} °C"
    level = latest.level(critical_c)
    name = "unknown" if level is None else level.name.lower()
    if abs(age) > STALE_AFTER:
        yield f"Level now: unknown, as the readings are not current. At the last reading: {name}"
    else:
        yield f"Level: {name}"


def backtest_lines(errors: pd.DataFrame, *, paper: bool) -> Iterator[str]:
    if paper:
        yield f"Figures are empty outside the paper's range: {PAPER_RANGE}"
    if errors.empty:
        yield "No forecast has a later reading to be compared with"
        return
    yield "Mean absolute error, °C:"
    yield "lead  forecast  persistence  in 80 % interval    hours"
    for row in errors[errors.index.isin(SHOWN_LEADS)].itertuples():
        coverage = "-" if np.isnan(row.coverage) else f"{100 * row.coverage:.0f} %"
        yield (
            f"{row.Index:>2} h{row.error_c:>10.2f}{row.persistence_error_c:>13.2f}"
            f"{coverage:>18}{row.forecasts:>9,}"
        )


def _night_lines(forecast: Forecast, zone: ZoneInfo, critical_c: float | None) -> Iterator[str]:
    yield f"Method: {forecast.method}{' (provisional)' if forecast.provisional else ''}"
    if (night := forecast.night) is None:
        yield "Night's minimum: unknown, as there are too few recent days of readings"
        return
    low_c, minimum_c, high_c = np.interp([0.1, 0.5, 0.9], QUANTILES, night.minimum_c)
    yield (
        f"Night's minimum: {minimum_c:.1f} °C (80 %: {low_c:.1f} to {high_c:.1f}) "
        f"around {night.coldest_at.astimezone(zone):%Y-%m-%d %H:%M}"
    )
    lead = np.clip(round((night.coldest_at - forecast.issued) / HOUR), 1, len(forecast.wet_bulb_c))
    wet_c = forecast.wet_bulb_c[lead - 1]
    yield f"Wet bulb, that hour's mean: {'unknown' if np.isnan(wet_c) else f'{wet_c:.1f} °C'}"
    limit_c = critical_c or 0.0
    percent = 100 * chance_at_or_below(night.minimum_c.tolist(), limit_c)
    name = "frost," if critical_c is None else "the critical"
    yield f"Chance of {name} {limit_c:.1f} °C or less: {np.clip(percent, 1, 99):.0f} %"


def _age(age: timedelta) -> str:
    if age < timedelta(0):
        return "which is in the future: check the time zone"
    if age < STALE_AFTER:
        return f"{age // timedelta(minutes=1)} min old"
    return f"{age // HOUR} hours old" if age.days < 2 else f"{age.days:,} days old"

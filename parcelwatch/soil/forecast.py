"""The lines, the root zone's next 72 hours if no water is added, and when to irrigate."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

from parcelwatch.soil.cycle import Cycle
from parcelwatch.soil.forecast_blend import dry_forecasts, hourly_root
from parcelwatch.soil.forecast_kernels import DAY, LEADS
from parcelwatch.soil.lines import Source, full_line, refill_line
from parcelwatch.soil.series import ProbeSeries
from parcelwatch.translatable import N_

RECENT = timedelta(days=45)
FEWEST_HOURS = 6
FURTHEST_HOURS = 14 * DAY
SILENT_AFTER, SILENT_STEPS = timedelta(hours=3), 3
STUCK_ALONE = timedelta(hours=72)
SENTENCES = {
    "no_readings": N_("There are too few readings for a forecast."),
    "silent": N_("The probe has sent no recent reading of the whole root zone."),
    "stuck": N_("The probe's readings have stopped changing."),
    "no_refill_line": N_(
        "There are too few regular irrigations to learn a refill line from. An adviser can set one."
    ),
    "not_drying": N_("At this pace the soil stays above the refill line for over two weeks."),
}


@dataclass(frozen=True)
class Advice:
    """`forecast[0]` is for one hour after `issued`. `low` and `high` bound an 80 % interval."""

    moisture: float | None = None
    measured_at: datetime | None = None
    full: float | None = None
    full_source: Source = Source.UNKNOWN
    refill: float | None = None
    refill_source: Source = Source.UNKNOWN
    issued: datetime | None = None
    forecast: list[float] | None = None
    low: list[float] | None = None
    high: list[float] | None = None
    next_irrigation: datetime | None = None
    earliest: datetime | None = None
    latest: datetime | None = None  # None beside a next irrigation: over two weeks away
    why_unknown: str = ""

    def to_json(self) -> dict[str, Any]:
        return {
            name: value.isoformat() if isinstance(value, datetime) else value
            for name, value in asdict(self).items()
        }


def silent_after(series: ProbeSeries | None) -> timedelta:
    return SILENT_AFTER if series is None else max(SILENT_AFTER, SILENT_STEPS * series.step)


def is_still(hours: pd.Series) -> pd.Series:
    recent = hours.rolling(STUCK_ALONE // timedelta(hours=1) + 1)
    return recent.max() == recent.min()


def advise(
    series: ProbeSeries,
    cycles: Sequence[Cycle],
    *,
    now: datetime,
    full: float | None = None,
    refill: float | None = None,
    wilting: float | None = None,
) -> Advice:
    cycles = [cycle for cycle in cycles if cycle.start <= now]
    upper = full_line([c for c in cycles if c.end is None or c.end <= now], full)
    lower = refill_line(cycles, upper, refill, wilting, now)
    advice = Advice(
        full=upper.value, full_source=upper.source, refill=lower.value, refill_source=lower.source
    )
    known = pd.Series(series.root, series.times).dropna().loc[:now]
    if known.empty:
        return replace(advice, why_unknown="no_readings")
    moisture, measured_at = float(known.iloc[-1]), known.index[-1].to_pydatetime()
    advice = replace(advice, moisture=moisture, measured_at=measured_at)
    if now - measured_at > silent_after(series):
        return replace(advice, why_unknown="silent")
    hours = hourly_root(series, now).loc[measured_at - RECENT :]
    if hours.count() < FEWEST_HOURS:
        return replace(advice, why_unknown="no_readings")
    if is_still(hours).iloc[-1]:
        return replace(advice, why_unknown="stuck")

    (middle,), (width,) = dry_forecasts(hours.to_numpy(float, copy=True), len(hours) - 1)
    issued = hours.index[-1].to_pydatetime()
    paths = (middle, middle - width, middle + width)
    forecast, low, high = (path.round(5).tolist() for path in paths)
    advice = replace(advice, issued=issued, forecast=forecast, low=low, high=high)
    if lower.value is None:
        return replace(advice, why_unknown="no_refill_line")
    if moisture <= lower.value:
        return replace(advice, next_irrigation=now, earliest=now, latest=now)
    due, earliest, latest = (_crossing(path, lower.value, issued, now) for path in paths)
    if due is None:
        return replace(advice, why_unknown="not_drying")
    return replace(advice, next_irrigation=due, earliest=min(earliest or due, due), latest=latest)


def _crossing(path: np.ndarray, line: float, issued: datetime, now: datetime) -> datetime | None:
    """Past the forecast's end, its last day's loss goes on."""
    per_hour = (path[-1] - path[-1 - DAY]) / DAY
    beyond = path[-1] + per_hour * np.arange(1, FURTHEST_HOURS - LEADS + 1)
    below = np.flatnonzero(np.concatenate([path, beyond]) <= line)
    return max(now, issued + timedelta(hours=int(below[0]) + 1)) if len(below) else None

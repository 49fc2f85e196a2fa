"""The six alarms of a probe. Each clears further from its limit than it rises, so none flickers."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from parcelwatch.soil.cycle import Cycle, Verdict, Water
from parcelwatch.soil.forecast import STUCK_ALONE, Advice, silent_after
from parcelwatch.soil.lines import Source
from parcelwatch.soil.series import ProbeSeries

DAY = timedelta(hours=24)
DUE_WITHIN, DUE_CLEARS_BEYOND = DAY, 2 * DAY
DRY_FOR = timedelta(hours=2)
LIVELY_SHARE = 0.5  # of readings that differ from the one before
ARRIVED_POINTS = 0.5
ARRIVAL_MATTERS_FOR = timedelta(days=14)


class Alarm(StrEnum):
    DUE = "due"
    DRY = "dry"
    WATERLOGGED = "waterlogged"
    NOT_ARRIVED = "not_arrived"
    STUCK = "stuck"
    SILENT = "silent"


Findings = dict[Alarm, dict[str, Any] | None]


def check_alarms(
    series: ProbeSeries | None,
    cycles: Sequence[Cycle],
    advice: Advice | None,
    *,
    now: datetime,
    last_reading_at: datetime | None,
    active: Collection[Alarm],
    target_depth_cm: float | None = None,
    irrigations: Sequence[tuple[datetime, datetime]] | None = None,
) -> Findings:
    """Facts while an alarm is raised, None when all is well, absent when it cannot be told."""
    if last_reading_at is None:
        return {}
    if now - last_reading_at > silent_after(series):
        return {Alarm.SILENT: {"last_reading_at": last_reading_at.isoformat()}}
    found: Findings = {Alarm.SILENT: None}
    if series is None or not len(series.times):
        return found
    depths = pd.DataFrame(series.by_depth, series.times, list(series.depths_cm)).loc[:now]
    found |= _stuck(depths, series.point, Alarm.STUCK in active)
    if found.get(Alarm.STUCK):
        return found
    waterings = irrigations or [(c.start, c.peak) for c in cycles if c.water == Water.IRRIGATION]
    found |= _not_arrived(depths, waterings, target_depth_cm, series.point, now)
    if advice is not None and advice.forecast is not None:
        root = pd.Series(series.root, series.times).loc[:now].dropna()
        found |= _due(advice, now, Alarm.DUE in active)
        found |= _dry(root, advice, series.point, Alarm.DRY in active)
        found |= _waterlogged(root, advice, cycles, series.point, Alarm.WATERLOGGED in active)
    return found


def _held(beyond: pd.Series, duration: timedelta) -> bool:
    """True at every reading for so long, and not merely on both sides of a gap."""
    before = beyond.loc[: beyond.index[-1] - duration]
    if before.empty:
        return False
    run = beyond.loc[before.index[-1] :]
    return bool(run.all() and run.index.diff().max() <= max(duration / 2, DAY / 4))


def _due(advice: Advice, now: datetime, active: bool) -> Findings:
    if advice.refill is None or advice.moisture is None:
        return {}
    due = advice.next_irrigation
    # A probe watered daily is always due within two days, so refilling must clear it too.
    refilled = advice.full is not None and advice.moisture >= advice.full
    within = DUE_CLEARS_BEYOND if active else DUE_WITHIN
    if due is None or due - now > within or refilled:
        return {Alarm.DUE: None}
    facts = {"moisture": round(advice.moisture, 3), "refill": round(advice.refill, 3)}
    return {Alarm.DUE: {**facts, "due_at": due.isoformat()}}


def _dry(root: pd.Series, advice: Advice, point: float, active: bool) -> Findings:
    if advice.refill is None:
        return {}
    margin = point if advice.full is None else min(point, abs(advice.full - advice.refill) / 2)
    moisture = float(root.iloc[-1])
    raised = moisture < advice.refill + margin if active else _held(root < advice.refill, DRY_FOR)
    facts = {"moisture": round(moisture, 3), "refill": round(advice.refill, 3)}
    return {Alarm.DRY: facts if raised else None}


def _waterlogged(
    root: pd.Series, advice: Advice, cycles: Sequence[Cycle], point: float, active: bool
) -> Findings:
    if advice.full is None:
        return {}
    moisture = float(root.iloc[-1])
    limit = advice.full
    if advice.full_source == Source.LEARNT:
        # Light wettings teach a low line, and soil that has drained to more can hold more.
        limit = max([limit, *(c.full_moisture or 0 for c in cycles if c.verdict == Verdict.VALID)])
    raised = moisture > limit if active else _held(root > limit + point, DAY)
    facts = {"moisture": round(moisture, 3), "full": round(advice.full, 3)}
    return {Alarm.WATERLOGGED: facts if raised else None}


def _stuck(depths: pd.DataFrame, point: float, active: bool) -> Findings:
    """A deep sensor may rest for weeks: it must have been lively, or water must have passed it."""
    unchanged = {}
    for depth in depths:
        values = depths[depth].dropna()
        if len(values) > 1:
            changes = values.index[values.ne(values.shift())]
            unchanged[depth] = (changes[-1], values.index[-1] - changes[-1])
    if not unchanged:
        return {}
    all_still = all(lasted >= STUCK_ALONE for _, lasted in unchanged.values())
    for depth, (since, lasted) in unchanged.items():
        moved = depths.loc[since:].max() - depths.loc[since:].min() > point
        steps = depths[depth].loc[since - 2 * DAY : since].dropna().diff().dropna()
        may_rest = len(steps) > 0 and steps.ne(0).mean() < LIVELY_SHARE
        passed = moved[moved.index > depth].any()
        suspect = passed or (not may_rest and (active or moved.any()))
        if all_still or (lasted >= DAY and suspect):
            return {Alarm.STUCK: {"depth_cm": _depth(depth), "since_at": since.isoformat()}}
    return {Alarm.STUCK: None}


def _not_arrived(
    depths: pd.DataFrame,
    waterings: Sequence[tuple[datetime, datetime]],
    target_depth_cm: float | None,
    point: float,
    now: datetime,
) -> Findings:
    """Judges the latest irrigation that has had a day. Any later wetting there clears it."""
    ripe = [(start, end) for start, end in waterings if DAY <= now - end <= ARRIVAL_MATTERS_FOR]
    if not ripe:
        return {}
    start, end = max(ripe)
    column = int(np.abs(depths.columns.fillna(0).to_numpy() - (target_depth_cm or 0)).argmin())
    values = depths.iloc[:, column].loc[start - DAY / 8 :]
    rise = (values - values.rolling(2 * DAY).min()).max()
    if rise >= ARRIVED_POINTS * point:
        return {Alarm.NOT_ARRIVED: None}
    watched = values.loc[: end + DAY]
    if not watched.loc[:start].count() or watched.count() < 0.8 * len(watched):
        return {}
    facts = {"depth_cm": _depth(depths.columns[column]), "irrigated_at": start.isoformat()}
    return {Alarm.NOT_ARRIVED: facts}


def _depth(depth_cm: Any) -> float:
    return float(np.nan_to_num(depth_cm))

"""The default detector: cycles from a whole series, or from the readings since the last pass."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.soil.cycle import Cycle, Verdict
from parcelwatch.soil.detect_shape import ARRIVAL_HOURS, answers, measure
from parcelwatch.soil.detect_verdict import Irrigations, figure, judge, reach, waters
from parcelwatch.soil.detect_wettings import Track, find_shifts, find_wettings, follow, fresh_carry
from parcelwatch.soil.series import Floats, Layout, ProbeSeries, probe_series

State = dict[str, Any]
HOUR = timedelta(hours=1)
SHORTEST_SERIES = timedelta(days=2)
# Farther than cleaning or the search for a wetting looks from any reading.
MARGIN = timedelta(days=2)
MARGIN_STEPS = 16
FALL_KNOWN_HOURS = 24


@dataclass(frozen=True)
class Found:
    cycles: list[Cycle]
    why_none: str = ""  # a key of REASONS


def find_cycles(
    series: ProbeSeries, *, rain: pd.Series | None = None, irrigations: Irrigations | None = None
) -> Found:
    track = _follow(series, slice(None), fresh_carry(int(np.count_nonzero(series.weights))))
    if int(np.count_nonzero(track.read)) * series.step < SHORTEST_SERIES:
        return Found([], "too_short" if track.read.any() else "empty")
    wettings = find_wettings(track, series.step / HOUR)
    if not len(wettings):
        return Found([], _why_no_wetting(track))
    return Found(_cycles(series, 0, track, wettings, rain, irrigations))


def update_cycles(
    frame: pd.DataFrame,
    state: State | None,
    *,
    root_depth_cm: float | None = None,
    rain: pd.Series | None = None,
    irrigations: Irrigations | None = None,
) -> tuple[Found, State]:
    """The cycles from `state["open_from"]` on, given the readings from `state["read_from"]` on.

    Start again without a state when the root depth or an older reading changes.
    """
    if state is None or "carry" not in state:
        series = probe_series(frame, root_depth_cm=root_depth_cm)
        found = find_cycles(series, rain=rain, irrigations=irrigations)
        origin = series.layout.origin.isoformat()
        state = {"read_from": origin, "open_from": origin}
        if not found.cycles:
            return found, state
        first, carry = 0, fresh_carry(int(np.count_nonzero(series.weights)))
        wettings = find_wettings(_follow(series, slice(None), carry.copy()), series.step / HOUR)
    else:
        since = pd.Timestamp(state["read_from"])
        step = timedelta(seconds=state["step_s"])
        layout = Layout(since, step, tuple(state["depths_cm"]), since)
        series = probe_series(frame, root_depth_cm=root_depth_cm, layout=layout)
        first, carry = _margin_steps(series), np.array(state["carry"], float)
        track = _follow(series, slice(first, None), carry.copy())
        wettings = find_wettings(track, step / HOUR)
        wettings = wettings[wettings[:, 0] >= first]  # the open cycle starts two margins in
        found = Found(_cycles(series, first, track, wettings, rain, irrigations))
    return found, _advanced(series, first, carry, wettings) or state


def _margin_steps(series: ProbeSeries) -> int:
    return max(MARGIN // series.step, MARGIN_STEPS)


def _follow(series: ProbeSeries, rows: slice, carry: Floats) -> Track:
    inside = series.weights > 0
    by_depth = np.ascontiguousarray(series.by_depth[:, inside])
    shifts = find_shifts(by_depth, series.step / HOUR)
    return follow(by_depth[rows], shifts[rows], series.weights[inside], series.step / HOUR, carry)


def _advanced(
    series: ProbeSeries, first: int, carry: Floats, wettings: NDArray[np.int64]
) -> State | None:
    """The state at the last wetting that no later reading can move, if there is one."""
    margin = _margin_steps(series)
    settled = first + wettings[first + wettings[:, 1] < len(series.times) - margin, 0]
    if not len(settled) or settled[-1] < 2 * margin:
        return None
    start = int(settled[-1])
    if series.times[start] <= series.layout.settled_at:
        return None
    _follow(series, slice(first, start - margin), carry)
    return {
        "read_from": series.times[start - 2 * margin].isoformat(),
        "open_from": series.times[start].isoformat(),
        "step_s": series.step.total_seconds(),
        "depths_cm": list(series.layout.depths_cm),
        # As text, since a database may rewrite JSON's numbers and refuses NaN.
        "carry": [repr(value) for value in carry.tolist()],
    }


def _why_no_wetting(track: Track) -> str:
    spread = np.ptp(track.smooth[track.read])
    if spread <= 0.25 * track.point[-1]:
        return "flat"
    return "noise" if spread < 1.5 * np.median(track.floor[track.read]) else "no_wetting"


def _cycles(
    series: ProbeSeries,
    first: int,
    track: Track,
    wettings: NDArray[np.int64],
    rain: pd.Series | None,
    irrigations: Irrigations | None,
) -> list[Cycle]:
    """The track and the wettings count their rows from the series' row `first`."""
    step, step_hours = series.step, series.step / HOUR
    origin = series.layout.origin.to_pydatetime() + first * step
    by_depth, depths_cm = series.by_depth[first:], series.depths_cm.tolist()
    roots = np.ascontiguousarray(by_depth[:, series.weights > 0])
    starts, seen, last_rising = wettings.T.tolist()
    ends = [*starts[1:], len(roots) - 1][: len(starts)]
    points = track.point[seen].tolist()
    shapes = [
        measure(
            track.shape[start : end + 1], roots[start : end + 1], last - start, step_hours, point
        )
        for start, end, last, point in zip(starts, ends, last_rising, points, strict=True)
    ]
    starts_s = origin.timestamp() + wettings[:, 0] * step.total_seconds()
    peaks_s = starts_s + np.array([shape.peak for shape in shapes]) * step.total_seconds()
    sources = waters(starts_s, peaks_s, rain, irrigations)
    unread = np.cumsum(~track.read)
    cycles = []
    for start, end, point, shape, water in zip(starts, ends, points, shapes, sources, strict=True):
        peak, consumption = start + shape.peak, start + shape.consumption
        is_open = start == starts[-1]
        if is_open:
            verdict, reason, facts = Verdict.OPEN, "open", {"rise": figure(shape.rise)}
        else:
            missing = int(unread[end] - unread[start])
            reason, facts = judge(shape, end - start, missing, step_hours, point)
            verdict = Verdict.VALID if reason == "valid" else Verdict.INVALID
        is_draining = is_open and (end - consumption) * step_hours < FALL_KNOWN_HOURS
        arrived = min(end, peak + round(ARRIVAL_HOURS / step_hours))
        ratios = answers(by_depth[start : arrived + 1], point).tolist()
        reached_cm, drained = reach(ratios, depths_cm, series.root_depth_cm)
        cycles.append(
            Cycle(
                start=origin + start * step,
                peak=origin + peak * step,
                consumption_start=None if is_draining else origin + consumption * step,
                end=None if is_open else origin + end * step,
                verdict=verdict,
                reason=reason,
                start_moisture=float(track.root[start]),
                peak_moisture=float(track.root[peak]),
                full_moisture=None if is_draining else float(track.root[consumption]),
                end_moisture=None if is_open else float(track.root[end]),
                facts=facts,
                water=water,
                reached_cm=reached_cm,
                drained_past_roots=None if is_draining and not drained else drained,
            )
        )
    return cycles

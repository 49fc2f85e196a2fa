"""Which readings not to trust. No later reading changes the mark of an earlier one."""

from datetime import datetime, timedelta
from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from parcelwatch.weather.times import DAY_S, HOUR_S, epoch_seconds
from parcelwatch.weather.variables import TEMPERATURE, VARIABLES

Floats = NDArray[np.float64]
Marks = NDArray[np.bool_]

LOOK_BACK = timedelta(days=6)
AIR_TEMPERATURES = TEMPERATURE, f"{TEMPERATURE}_min", f"{TEMPERATURE}_max"
JUMP_WITHIN_S, JUMP_C = (600, HOUR_S), (5, 12)
NEIGHBOUR_S = 1.5 * HOUR_S  # readings further apart say nothing about each other
STUCK_S = 4 * HOUR_S
BREAK_C = 20  # no weather does this between neighbours
GLITCH_S, ADRIFT_S, USUAL_OVER_S, ADRIFT_C = 2 * HOUR_S, 12 * HOUR_S, 5 * DAY_S, 12
GAP_STEPS = 2.5  # one lost reading is no gap


class Fault(IntEnum):
    NONE = 0
    OUT_OF_RANGE = 1
    SPIKE = 2
    STUCK = 3


def faults(readings: pd.DataFrame) -> pd.DataFrame:
    """A `Fault` for each value of a station frame. A missing value has none."""
    seconds = epoch_seconds(readings["time"])
    marks = {
        name: faults_of(name, seconds, readings[name].to_numpy(float))
        for name in VARIABLES
        if name in readings
    }
    return pd.DataFrame(marks, readings.index)


def faults_of(variable: str, seconds: Floats, values: Floats) -> NDArray[np.uint8]:
    limits = VARIABLES[variable]
    marks = np.zeros(len(values), np.uint8)
    outside = (values < limits.lowest) | (values > limits.highest)
    if variable in AIR_TEMPERATURES:
        known = np.flatnonzero(np.isfinite(values))
        usable = known[~outside[known]]
        if len(usable):
            marks[usable[_spikes(seconds[usable], values[usable])]] = Fault.SPIKE
            marks[known[_adrift(seconds[known], values[known], outside[known])]] = Fault.SPIKE
            if variable == TEMPERATURE:
                marks[usable[_stuck(seconds[usable], values[usable])]] = Fault.STUCK
    marks[outside] = Fault.OUT_OF_RANGE
    return marks


def usual_step(times: ArrayLike) -> timedelta | None:
    steps_s = np.diff(epoch_seconds(times))
    return timedelta(seconds=np.quantile(steps_s, 0.5, method="lower")) if len(steps_s) else None


def gaps(times: ArrayLike) -> list[tuple[datetime, datetime]]:
    """The readings on either side of each silence."""
    moments, step = pd.DatetimeIndex(times), usual_step(times)
    if step is None:
        return []
    before = np.flatnonzero(np.diff(epoch_seconds(moments)) > GAP_STEPS * step.total_seconds())
    return list(zip(moments[before], moments[before + 1], strict=True))


def _earlier(values: NDArray, by: int) -> Floats:
    return np.concatenate([np.full(by, np.nan), values])[: len(values)]


def _spikes(seconds: Floats, air_c: Floats) -> Marks:
    """Jumps, but for those that undo a spike or carry on a steep rise or fall."""
    elapsed_s, change_c = seconds - _earlier(seconds, 1), air_c - _earlier(air_c, 1)
    limit_c = np.interp(elapsed_s, JUMP_WITHIN_S, JUMP_C)
    jumped = (abs(change_c) > limit_c) & (elapsed_s <= NEIGHBOUR_S)
    excused = (_earlier(jumped * change_c, 1) * change_c > 0) & (abs(change_c) <= 2 * limit_c)
    for length in 1, 2, 3:
        is_back = abs(air_c - _earlier(air_c, length + 1)) <= limit_c
        excused |= is_back & (_earlier(jumped, length) == 1)
    return jumped & ~excused


def _adrift(seconds: Floats, air_c: Floats, outside: Marks) -> Marks:
    """A loose wire: after an impossible jump, values that stay far from the last days' median."""
    marks = np.zeros(len(air_c), bool)
    breaks = np.flatnonzero((abs(np.diff(air_c)) > BREAK_C) & (np.diff(seconds) <= NEIGHBOUR_S)) + 1
    stops = np.append(breaks, len(air_c))[1:]
    for before, start, stop in zip(np.append(0, breaks), breaks, stops, strict=False):
        was_glitch = before and seconds[start] - seconds[before] <= GLITCH_S
        if outside[start] or (was_glitch and abs(air_c[start] - air_c[before - 1]) <= ADRIFT_C):
            continue
        first, last = np.searchsorted(seconds, seconds[start] + np.array([-USUAL_OVER_S, ADRIFT_S]))
        usual_c = air_c[first:start][~outside[first:start]]
        if len(usual_c):
            run = slice(start, min(stop, last))
            marks[run] = np.logical_and.accumulate(abs(air_c[run] - np.median(usual_c)) > ADRIFT_C)
    return marks


def _stuck(seconds: Floats, air_c: Floats) -> Marks:
    same = (air_c == _earlier(air_c, 1)) & (seconds - _earlier(seconds, 1) <= NEIGHBOUR_S)
    return seconds - np.maximum.accumulate(np.where(same, -np.inf, seconds)) >= STUCK_S

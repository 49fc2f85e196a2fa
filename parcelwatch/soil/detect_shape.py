"""Measures one cycle: its phases, its faults and how deep the water went."""

from typing import NamedTuple

import numpy as np
from numba import njit

from parcelwatch.soil.series import Floats

LONGEST_FALL_HOURS = 36.0
ARRIVAL_HOURS = 48.0
ANSWER_POINTS = 0.5


class Shape(NamedTuple):
    """Rows count from the cycle's start. Amounts are in the probe's unit."""

    peak: int
    consumption: int
    rise: float
    fallen: float  # from the peak to the end
    used: float  # from the start of consumption to the end
    noise: float
    jump: float  # the largest step after the fall, less the usual one
    wet_steps: int  # near the peak
    stuck_steps: int
    straight_steps: int


@njit(cache=True, nogil=True)
def _fall_steps(drying: Floats, step_hours: float) -> int:
    """Drainage ends at the knee: the point farthest below the chord of the first three days."""
    reach = min(len(drying) - 1, round(2 * LONGEST_FALL_HOURS / step_hours))
    if reach < 2:
        return 0
    slope = (drying[0] - drying[reach]) / reach
    knee, deepest = 0, 0.15 * abs(slope) * reach
    for row in range(1, reach // 2 + 1):
        below = drying[0] - slope * row - drying[row]
        if below > deepest * (1 + 1e-9):
            knee, deepest = row, below
    return knee


@njit(cache=True, nogil=True)
def _zigzag(values: Floats) -> float:
    """The mean size of bends that turn straight back: noise has them, a curve has none."""
    total = 0.0
    for row in range(3, len(values)):
        bend = values[row] - 2 * values[row - 1] + values[row - 2]
        before = values[row - 1] - 2 * values[row - 2] + values[row - 3]
        if bend * before < 0:
            total += min(abs(bend), abs(before))
    return total / max(1, len(values) - 3)


@njit(cache=True, nogil=True)
def _lifeless_steps(top: Floats, point: float) -> tuple[int, int]:
    """The longest run of equal readings, and of a sloping line that lacks the sensor's noise."""
    tolerance = 0.41 * _zigzag(top) - 1e-6 * point
    stuck = straight = longest_stuck = longest_straight = 0
    for row in range(2, len(top)):
        change = top[row] - top[row - 1]
        bend = abs(change - top[row - 1] + top[row - 2])
        stuck = stuck + 1 if change == 0 else 0
        straight = straight + 1 if bend < tolerance and stuck < 12 else 0
        longest_stuck, longest_straight = max(longest_stuck, stuck), max(longest_straight, straight)
    return longest_stuck, longest_straight


@njit(cache=True, nogil=True)
def _ponded_steps(values: Floats, point: float) -> int:
    """How long one depth stood far above both its start and its end, at its wettest."""
    wettest = np.nanmax(values)
    height = min(wettest - values[0], wettest - values[-1])
    return int(np.sum(values > wettest - 0.06 * height)) if height > 5 * point else 0


@njit(cache=True, nogil=True)
def measure(
    curve: Floats, roots: Floats, last_rising: int, step_hours: float, point: float
) -> Shape:
    """`curve` is the root zone and `roots` its sensors, from the start to the end."""
    top = roots[:, 0].copy()
    crest = curve[1 : last_rising + max(1, round(6 / step_hours)) + 1]
    peak = 1 + int(np.argmax(crest >= crest.max() - 1e-9 * point))
    rise, noise = curve[peak] - curve[0], _zigzag(curve)
    drying = curve[peak:]
    consumption = peak + _fall_steps(drying, step_hours)
    jump = 0.0
    for row in range(peak + max(2, round(3 / step_hours)), len(curve) - 1):
        if not np.isnan(top[row - 1]):
            beside = max(abs(curve[row - 2] - curve[row - 1]), abs(curve[row] - curve[row + 1]))
            jump = max(jump, abs(curve[row - 1] - curve[row]) - beside)
    wet_steps = int(np.sum(drying > curve[peak] - 0.08 * rise - 2 * noise))
    for depth in range(roots.shape[1]):
        wet_steps = max(wet_steps, _ponded_steps(roots[:, depth], point))
    stuck, straight = _lifeless_steps(top, point)
    fallen, used = curve[peak] - curve[-1], curve[consumption] - curve[-1]
    return Shape(peak, consumption, rise, fallen, used, noise, jump, wet_steps, stuck, straight)


@njit(cache=True, nogil=True)
def answers(by_depth: Floats, point: float) -> Floats:
    """For each depth, its rise as a multiple of the least that counts; NaN if it was not read."""
    ratios = np.full(by_depth.shape[1], np.nan)
    for depth in range(by_depth.shape[1]):
        values = by_depth[:, depth]
        lowest, rise, read = np.inf, 0.0, 0
        for value in values:
            if not np.isnan(value):
                lowest, read = min(lowest, value), read + 1
                rise = max(rise, value - lowest)
        if 2 * read > len(values):
            ratios[depth] = rise / max(ANSWER_POINTS * point + 5 * _zigzag(values), 1e-300)
    return ratios

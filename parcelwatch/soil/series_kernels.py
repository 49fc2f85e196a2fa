"""Gridding and cleaning. Each looks only a bounded way around a reading."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
SPIKE_SHARE = 0.041  # of the reading before it: about one point
DROPOUT_SHARE = 0.21
FLANK_RATIO = 5.1
FLANK_STEPS = 3
USUAL_STEPS = 8


@njit(cache=True, nogil=True)
def grid_means(
    seconds: NDArray[np.int64], depths: Floats, values: Floats, depths_cm: Floats, step_s: int
) -> Floats:
    """The mean of the readings nearest to each step. Those before the origin are left out."""
    rows = (seconds + step_s // 2) // step_s
    sums = np.zeros((max(0, rows.max() + 1) if len(rows) else 0, len(depths_cm)))
    counts = np.zeros(sums.shape, np.int32)
    for reading, row in enumerate(rows):
        if row >= 0:
            column = 0
            while depths_cm[column] != depths[reading]:
                column += 1
            sums[row, column] += values[reading]
            counts[row, column] += 1
    return sums / counts


@njit(cache=True, nogil=True)
def _excursion_steps(values: Floats, before: float, spike_steps: int, dropout_steps: int) -> int:
    """How long `values` stay far from `before` until they jump back to it; 0 if they do not."""
    sign = 1.0 if values[0] > before else -1.0
    is_dropout = before - values[0] > DROPOUT_SHARE * abs(before)
    nearest = farthest = sign * (values[0] - before)
    for length in range(1, min(len(values), 1 + (dropout_steps if is_dropout else spike_steps))):
        if np.isnan(values[length]):
            continue
        away = sign * (values[length] - before)
        is_sudden = farthest < FLANK_RATIO * nearest or length <= 2
        if is_sudden and nearest > FLANK_RATIO * abs(away) + SPIKE_SHARE * abs(before):
            return length
        nearest, farthest = min(nearest, away), max(farthest, away)
    return 0


@njit(cache=True, nogil=True)
def _usual_step(values: Floats, row: int) -> float:
    recent = values[max(0, row - USUAL_STEPS) : row]
    steps = np.abs(recent[1:] - recent[:-1])
    steps = steps[~np.isnan(steps)]
    return float(steps.mean()) if len(steps) else 0.0


@njit(cache=True, nogil=True)
def mark_outliers(by_depth: Floats, spike_steps: int, dropout_steps: int) -> NDArray[np.bool_]:
    """Soil never wets and dries back at once, so a jump away and back is the sensor's."""
    outliers = np.zeros(by_depth.shape, np.bool_)
    for depth in range(by_depth.shape[1]):
        values = by_depth[:, depth]
        last = -FLANK_STEPS - 1
        for row in range(len(values)):
            if np.isnan(values[row]) or outliers[row, depth]:
                continue
            if row - last <= FLANK_STEPS:
                before = values[last]
                jump = abs(values[row] - before)
                if jump > SPIKE_SHARE * abs(before) and jump > 3.1 * _usual_step(values, row):
                    length = _excursion_steps(values[row:], before, spike_steps, dropout_steps)
                    for bad in range(row, row + length):
                        outliers[bad, depth] = not np.isnan(values[bad])
            if not outliers[row, depth]:
                last = row
    return outliers


@njit(cache=True, nogil=True)
def bridge_gaps(by_depth: Floats, longest_steps: int) -> None:
    for depth in range(by_depth.shape[1]):
        values = by_depth[:, depth]
        last = -1
        for row in range(len(values)):
            if np.isnan(values[row]):
                continue
            if last >= 0 and 1 < row - last <= longest_steps + 1:
                slope = (values[row] - values[last]) / (row - last)
                for missing in range(last + 1, row):
                    values[missing] = values[last] + slope * (missing - last)
            last = row

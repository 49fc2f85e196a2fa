"""Finds wettings in one forward pass. No threshold depends on later readings or on the unit."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.soil.series import POINTS_IN_USUAL_MOISTURE, Floats

SHARP_HOURS, SHARP_POINTS = 2.0, 0.55
SLOW_HOURS, SLOW_POINTS = 12.0, 1.5
NOISE_DEVIATIONS = 7.0
JOINED_HOURS = 6.0
SMOOTHING_HOURS = 1 / 3
NOISE_MEMORY_HOURS = 24.0
BEND_PER_DEVIATION = 1.95  # the mean absolute second difference of white noise
TOP_SHARE = 0.4
SHIFT_SHARE = 0.021

# What `follow` carries from one call to the next; each depth's last value comes after these.
LEAD, SHAPE, SMOOTH, COUNT, LEVEL, LOW, HIGH, CHANGE, BEND, QUANTUM, SCALARS = range(11)


class Track(NamedTuple):
    root: Floats  # with a missing depth at its last value
    shape: Floats  # the root zone's changes, summed: a depth that comes or goes adds none
    lead: Floats  # the same, with more weight on the top sensor
    smooth: Floats
    point: Floats
    floor: Floats  # the largest rise that noise can make
    sharp: Floats  # the least rise that counts within SHARP_HOURS
    read: NDArray[np.bool_]


def fresh_carry(depth_count: int) -> Floats:
    return np.concatenate([np.zeros(SCALARS), np.full(2 * depth_count, np.nan)])


@njit(cache=True, nogil=True)
def find_shifts(by_depth: Floats, step_hours: float) -> NDArray[np.bool_]:
    """Rows where every depth steps up at once and rests. Water takes time to sink."""
    rows, depths = by_depth.shape
    shifts = np.zeros(rows, np.bool_)
    if depths < 2 or step_hours > 1:
        return shifts
    for row in range(2, rows - 1):
        for depth in range(depths):
            before, after = by_depth[row - 1, depth], by_depth[row, depth]
            beside = abs(before - by_depth[row - 2, depth]) + abs(by_depth[row + 1, depth] - after)
            if not after - before > SHIFT_SHARE * abs(before) + 2.1 * beside:
                break
        else:
            shifts[row] = True
    return shifts


@njit(cache=True, nogil=True)
def follow(
    by_depth: Floats, shifts: NDArray[np.bool_], weights: Floats, step_hours: float, carry: Floats
) -> Track:
    """Follows the root zone's sensors, and leaves in `carry` all that the next row needs."""
    rows, depths = by_depth.shape
    root, shape, lead, smooth, point, floor, sharp = np.zeros((7, rows))
    read = np.zeros(rows, np.bool_)
    held, previous = carry[SCALARS : SCALARS + depths], carry[SCALARS + depths :]
    gain = step_hours / (step_hours + SMOOTHING_HOURS)
    deviations = NOISE_DEVIATIONS * max(0.6, np.sqrt(gain / (2 - gain))) / BEND_PER_DEVIATION
    memory = max(48.0, NOISE_MEMORY_HOURS / step_hours)
    for row in range(rows):
        change, top_change, total, weight = 0.0, np.nan, 0.0, 0.0
        for depth in range(depths):
            value = by_depth[row, depth]
            if not np.isnan(value):
                read[row], held[depth] = True, value
                if not np.isnan(previous[depth]):
                    change += weights[depth] * (value - previous[depth])
                    if np.isnan(top_change):
                        top_change = value - previous[depth]
            if not np.isnan(held[depth]):
                total += weights[depth] * held[depth]
                weight += weights[depth]
        root[row] = total / weight if weight else np.nan
        if read[row]:
            for depth in range(depths):
                previous[depth] = by_depth[row, depth]
            carry[COUNT] += 1
            carry[LEVEL] += (abs(root[row]) - carry[LEVEL]) / carry[COUNT]
        unit = point[row] = carry[LEVEL] / POINTS_IN_USUAL_MOISTURE
        count = max(1.0, carry[COUNT])
        if not np.isnan(top_change):
            carry[SHAPE] += change
            change = 0.0 if shifts[row] else change + TOP_SHARE * (top_change - change)
            carry[LEAD] += change
            carry[SMOOTH] += gain * (carry[LEAD] - carry[SMOOTH])
            bend = abs(change - carry[CHANGE])
            if count > 6:  # a wetting must not pass for noise
                bend = min(bend, 3 * carry[BEND] + 0.02 * unit)
            carry[BEND] += (bend - carry[BEND]) / min(count, memory)
            if carry[CHANGE] == 0 and -1.5 * unit < change < 0:  # a coarse sensor's last digit
                carry[QUANTUM] = min(-change, carry[QUANTUM]) if carry[QUANTUM] else -change
            carry[CHANGE] = change
            carry[LOW], carry[HIGH] = min(carry[LOW], carry[LEAD]), max(carry[HIGH], carry[LEAD])
        shape[row], lead[row], smooth[row] = carry[SHAPE], carry[LEAD], carry[SMOOTH]
        floor[row] = max(deviations * carry[BEND] * (1 + 12 / count), 1.3 * carry[QUANTUM])
        sharp[row] = SHARP_POINTS * unit
        if count * step_hours > 48:  # a vendor's unit may have a large offset
            sharp[row] = min(sharp[row], max(0.15 * unit, 0.45 * (carry[HIGH] - carry[LOW])))
    return Track(root, shape, lead, smooth, point, floor, sharp, read)


@njit(cache=True, nogil=True)
def _foot(track: Track, row: int, earliest: int, patience: int) -> int:
    """Walks back from a rising row to where the rise began."""
    lead = track.lead
    slack = max(0.2 * track.floor[row], 0.1 * track.sharp[row])
    foot = row - 1
    for before in range(row - 2, earliest - 1, -1):
        if foot - before > patience:
            break
        if lead[before] < lead[foot] - slack:
            foot = before
    while foot > earliest and lead[foot] - lead[foot - 1] > 0.1 * slack:
        foot -= 1
    return foot


@njit(cache=True, nogil=True)
def find_wettings(track: Track, step_hours: float) -> NDArray[np.int64]:
    """Rows of (start, first row seen rising, last row seen rising)."""
    smooth, rows = track.smooth, len(track.smooth)
    sharp_steps = max(1, round(SHARP_HOURS / step_hours))
    slow_steps = max(1, round(SLOW_HOURS / step_hours))
    joined_steps = max(1, round(JOINED_HOURS / step_hours))
    # Within a long step, the daily ripple rises as far as a small wetting does.
    stretch = min(2.0, max(1.0, step_hours / SHARP_HOURS))
    wettings = np.empty((rows // 2 + 1, 3), np.int64)
    found, last = 0, -rows - joined_steps
    for row in range(1, rows):
        if not track.read[row] or smooth[row] <= smooth[row - 1]:
            continue
        floor = track.floor[row] + 1e-9 * track.point[row]
        sharp = smooth[row] - smooth[max(0, row - sharp_steps)]
        slow = smooth[row] - smooth[max(0, row - slow_steps)]
        is_sharp = track.read[row - 1] and sharp > max(floor, stretch * track.sharp[row])
        is_slow = slow > max(floor, SLOW_POINTS * track.point[row])
        if not is_sharp and not (
            is_slow and smooth[row] >= smooth[max(0, row - slow_steps) : row].max()
        ):
            continue
        if row - last > joined_steps:
            earliest = max(0, last + 1, row - slow_steps)
            wettings[found, 0] = _foot(track, row, earliest, sharp_steps)
            wettings[found, 1] = row
            found += 1
        wettings[found - 1, 2] = last = row
    return wettings[:found]

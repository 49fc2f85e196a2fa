"""Cuts a series into sections of irrigation, fall and consumption by its slopes."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from numba import njit
from numpy.typing import NDArray

Values = NDArray[np.float64]
Positions = NDArray[np.int64]

# The paper's 5 points ahead and 3 back, at its step of 15 minutes.
AHEAD, BACK = timedelta(minutes=75), timedelta(minutes=45)
JOINED_WITHIN = timedelta(hours=2)
MIN_DEAD_BAND, MIN_RISE = 0.05, 0.5
ROUNDING = 1e-9


@dataclass(frozen=True)
class Sections:
    """Positions in the series. A section ends where the next starts, so the last is open."""

    start: Positions
    peak: Positions
    consumption: Positions


def dead_band_of(values: Values) -> float:
    """Three deviations of the noise in a difference of two readings."""
    bends = np.diff(values, 2)
    noise = 1.4826 * np.median(np.abs(bends - np.median(bends))) / np.sqrt(6)
    return max(MIN_DEAD_BAND, float(3 * np.sqrt(2) * noise))


def segment(values: Values, step: timedelta, *, dead_band: bool = False) -> Sections:
    """`values` are in points of moisture, without gaps."""
    ahead, back = (max(1, round(span / step)) for span in (AHEAD, BACK))
    if len(values) <= ahead + back:
        nothing = np.empty(0, np.int64)
        return Sections(nothing, nothing, nothing)
    forward, backward = np.zeros((2, len(values)))
    forward[:-ahead] = values[ahead:] - values[:-ahead]
    backward[back:] = values[:-back] - values[back:]
    band = dead_band_of(values) if dead_band else ROUNDING
    rising = np.flatnonzero((forward > band) & (backward < -band))
    apart = max(1, JOINED_WITHIN // step) if dead_band else 1
    first = rising[np.diff(rising, prepend=-apart - 1) > apart]
    last = rising[np.diff(rising, append=len(values) + apart) > apart]
    start, peak = _valleys_and_peaks(values, first, last, ahead)
    if dead_band:
        kept = values[peak] - values[start] >= MIN_RISE
        start, peak = start[kept], peak[kept]
    return Sections(start, peak, _fall_ends(forward, backward, start, peak, band, dead_band))


@njit(cache=True, nogil=True)
def _valleys_and_peaks(
    values: Values, first: Positions, last: Positions, reach: int
) -> tuple[Positions, Positions]:
    valleys, peaks = np.empty_like(first), np.empty_like(first)
    for run in range(len(first)):
        low = max(first[run] - reach, peaks[run - 1] + 1 if run else 0)
        high = min(last[run] + reach + 1, first[run + 1] if run + 1 < len(first) else len(values))
        valleys[run] = low + np.argmin(values[low : first[run] + 1])
        peaks[run] = first[run] + np.argmax(values[first[run] : high])
    return valleys, peaks


@njit(cache=True, nogil=True)
def _fences(slopes: Values, margin: float) -> tuple[float, float]:
    lower, upper = np.quantile(slopes, (0.25, 0.75))
    reach = max(1.5 * (upper - lower), margin)
    return lower - reach, upper + reach


@njit(cache=True, nogil=True)
def _fall_ends(
    forward: Values, backward: Values, start: Positions, peak: Positions, band: float, strict: bool
) -> Positions:
    """A fall lasts while its slopes lie beyond the quartile fences of their own drying spell."""
    consumption = peak.copy()
    for section in range(len(start)):
        end = start[section + 1] if section + 1 < len(start) else len(forward)
        low = _fences(forward[peak[section] : end], band)[0]
        high = np.inf if strict else _fences(backward[peak[section] : end], band)[1]
        for at in range(peak[section], end):
            if forward[at] >= low and backward[at] <= high:
                break
            consumption[section] += 1
    return consumption

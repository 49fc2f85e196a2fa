"""A distribution in a few numbers, enough to draw it."""

from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

MIN_VALUES_FOR_DENSITY = 10
DENSITY_STEPS = 28
DENSITY_PEAK = 99
TAIL_SHARE = 0.005  # left out at each end, so that one stray value does not flatten the shape
LOG_FLOOR = 0.01  # a score can be zero
SHARES = np.array([TAIL_SHARE, 0.25, 0.5, 0.75, 1 - TAIL_SHARE])
STEPS = np.arange(DENSITY_STEPS)
BIN_EDGES = (STEPS[1:] - 0.5) / STEPS[-1]  # as shares of the span
SQUARED_GAPS = (STEPS[:, None] - STEPS) ** 2.0


class Violin(TypedDict):
    """`density` lies at even steps across `span`, on a log scale for scores, and peaks at 99.

    Fewer than 10 values have `points` in its place.
    """

    count: int
    quartiles: list[float]
    span: list[float]
    density: list[int]
    points: list[float]


def violin(ascending: NDArray[np.floating], *, log: bool) -> Violin:
    """Summarise one or more known values, given in ascending order."""
    count = len(ascending)
    low, *quartiles, high = quantiles(ascending, SHARES)
    few = count < MIN_VALUES_FOR_DENSITY
    if few:
        low, high = ascending[0], ascending[-1]
    if log:
        low, high = max(low, LOG_FLOOR), max(high, LOG_FLOOR)
    return {
        "count": count,
        "quartiles": _rounded(quartiles),
        "span": _rounded([low, high]),
        "density": [] if few else _density(ascending, low, high, log),
        "points": _rounded(ascending.tolist()) if few else [],
    }


def quantiles(ascending: NDArray[np.floating], shares: NDArray[np.float64]) -> list[float]:
    """As `np.quantile`, which would search the values again."""
    position = shares * (len(ascending) - 1)
    below, above = ascending[position.astype(int)], ascending[np.ceil(position).astype(int)]
    return (below + (above - below) * (position % 1)).tolist()


def _density(ascending: NDArray[np.floating], low: float, high: float, log: bool) -> list[int]:
    """A histogram under a Gaussian, which is wider the fewer the values."""
    edges = low * (high / low) ** BIN_EDGES if log else low + (high - low) * BIN_EDGES
    below = ascending.searchsorted(edges.astype(ascending.dtype))
    counts = np.diff(np.concatenate([[0], below, [len(ascending)]]))
    width_in_steps = DENSITY_STEPS / 6 * len(ascending) ** -0.2
    smooth = np.exp(SQUARED_GAPS * (-0.5 / width_in_steps**2)) @ counts
    return np.rint(smooth * (DENSITY_PEAK / smooth.max())).astype(int).tolist()


def _rounded(values: list[float]) -> list[float]:
    return [float(f"{value:.3g}") for value in values]

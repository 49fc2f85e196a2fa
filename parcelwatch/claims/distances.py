"""Distances between two irregular series of NDVI.

Days are dates or whole numbers. A NaN value is a gap, and a NaN distance is unknown.
"""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from parcelwatch.claims.grid import ANY_GAP, resample
from parcelwatch.claims.series import NDVI_SCALE, Series

SUBDIVISIONS = 1024  # interpolated values are not rounded to four decimals


def euclidean_distance(
    days: ArrayLike,
    values: ArrayLike,
    peer_days: ArrayLike,
    peer_values: ArrayLike,
    *,
    max_gap_days: int | None = 20,
    min_dates: int = 5,
    normalise: bool = True,
) -> float:
    """The distance on the first series' dates, to which the peer is interpolated.

    Normalised, it is a root mean square, so that cloudy pairs do not look closer.
    """
    own, peer = _series(days, values), _series(peer_days, peer_values)
    aligned = resample(
        peer,
        np.zeros(1, dtype=np.int64),
        own.days,
        max_gap_days=ANY_GAP if max_gap_days is None else max_gap_days,
        subdivisions=SUBDIVISIONS,
    )[0]
    differences = own.values - aligned.astype(np.float64) / (NDVI_SCALE * SUBDIVISIONS)
    squares = differences[~np.isnan(differences)] ** 2
    if len(squares) < max(min_dates, 1):
        return np.nan
    return float(np.sqrt(squares.mean() if normalise else squares.sum()))


def dtw_distance(
    days: ArrayLike,
    values: ArrayLike,
    peer_days: ArrayLike,
    peer_values: ArrayLike,
    *,
    band_days: int | None = 20,
    min_dates: int = 5,
    normalise: bool = True,
) -> float:
    """Dynamic time warping that matches only dates at most `band_days` apart.

    Leading and trailing dates with no partner are trimmed. The raw distance is the least sum of
    squares; the normalised one is the root of that sum over the longer trimmed length.
    """
    own, peer = _series(days, values), _series(peer_days, peer_values)
    if min(len(own.days), len(peer.days)) < min_dates:
        return np.nan
    allowed = abs(own.days[:, None] - peer.days) <= (ANY_GAP if band_days is None else band_days)
    if not allowed.any():
        return np.nan
    rows, columns = (slice(paired.min(), paired.max() + 1) for paired in allowed.nonzero())
    squares = (own.values.astype(np.float64)[:, None] - peer.values) ** 2
    costs = np.where(allowed, squares, np.inf)[rows, columns].copy()
    total = _cheapest_path(costs)
    if np.isinf(total):
        return np.nan
    return float(np.sqrt(total / max(costs.shape)) if normalise else total)


def _series(days: ArrayLike, values: ArrayLike) -> Series:
    if np.ndim(days) != 1 or np.shape(days) != np.shape(values):
        raise ValueError(f"expected a value per day, got {np.shape(values)} for {np.shape(days)}")
    series = Series.from_observations(np.zeros(np.shape(days)), days, values, parcel_count=1)
    if (np.diff(series.days) == 0).any():
        raise ValueError("a series has two values on one day")
    return series


@njit(cache=True, nogil=True)
def _cheapest_path(costs: NDArray[np.float64]) -> float:
    totals = np.full(costs.shape[1], np.inf)
    for row in range(costs.shape[0]):
        diagonal, left = np.inf if row else 0.0, np.inf
        for column in range(costs.shape[1]):
            left = costs[row, column] + min(diagonal, left, totals[column])
            diagonal, totals[column] = totals[column], left
    return totals[-1]

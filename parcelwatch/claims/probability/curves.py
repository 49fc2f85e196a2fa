"""Series of any dates as the rows of one complete matrix."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.series import Series

MAX_DATES = 48
# Across a longer gap a straight line may cut off a whole growth peak.
MAX_BRIDGED_DAYS = 20
# About the measurement error of a parcel's NDVI. Smaller differences are not evidence.
NDVI_NOISE = 0.02


@dataclass(frozen=True)
class Curves:
    days: NDArray[np.float64]
    ndvi: NDArray[np.float32]
    coverage: NDArray[np.float32]  # the share of what tells parcels apart that each one shows


def curves_of(series: Series) -> Curves:
    """Every parcel needs at least one observation."""
    days = _common_days(series.days)
    ndvi, known = _resample(series.offsets, series.days, series.values, days)
    variance = ndvi.var(axis=0) + NDVI_NOISE**2
    coverage = known @ (variance / variance.sum())
    if not known.all():
        covariance = np.atleast_2d(np.cov(ndvi, rowvar=False, bias=True))
        precision = np.linalg.inv(covariance + NDVI_NOISE**2 * np.eye(len(days)))
        _fill_unknown(ndvi, known, ndvi.mean(axis=0), precision)
    return Curves(days, ndvi, coverage.astype(np.float32))


def _common_days(observed: NDArray[np.int32]) -> NDArray[np.float64]:
    counts = np.bincount(observed - observed.min())
    days = np.flatnonzero(counts) + float(observed.min())
    if len(days) <= MAX_DATES:
        return days
    # Quantiles follow the observations, so that a few stray dates cannot stretch the grid.
    shares = (np.arange(MAX_DATES) + 0.5) / MAX_DATES
    return np.unique(days[np.searchsorted(np.cumsum(counts[counts > 0]), shares * len(observed))])


@njit(cache=True, nogil=True)
def _resample(
    offsets: NDArray[np.int64],
    days: NDArray[np.int32],
    values: NDArray[np.float32],
    grid: NDArray[np.float64],
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Straight lines between observations, level beyond them, and where that can be trusted."""
    ndvi = np.empty((len(offsets) - 1, len(grid)), np.float32)
    known = np.empty(ndvi.shape, np.bool_)
    for parcel in range(len(ndvi)):
        first, last = offsets[parcel], offsets[parcel + 1] - 1
        after = first
        for column in range(len(grid)):
            day = grid[column]
            while after < last and days[after] < day:
                after += 1
            before = after - 1 if after > first and days[after] > day else after
            gap = days[after] - days[before]
            share = (day - days[before]) / gap if gap else 0.0
            ndvi[parcel, column] = values[before] + share * (values[after] - values[before])
            nearest = min(abs(day - days[before]), abs(days[after] - day))
            known[parcel, column] = 2 * nearest <= MAX_BRIDGED_DAYS
    return ndvi, known


@njit(cache=True, nogil=True)
def _fill_unknown(
    ndvi: NDArray[np.float32],
    known: NDArray[np.bool_],
    mean: NDArray[np.float32],
    precision: NDArray[np.float64],
) -> None:
    """Move unknown values to their Gaussian expectation given the known, by Gauss-Seidel."""
    for parcel in range(len(ndvi)):
        for _sweep in range(30):
            largest_step = 0.0
            for column in range(len(mean)):
                if known[parcel, column]:
                    continue
                pull = 0.0
                for other in range(len(mean)):
                    pull += precision[column, other] * (ndvi[parcel, other] - mean[other])
                step = pull / precision[column, column]
                ndvi[parcel, column] -= step
                largest_step = max(largest_step, abs(step))
            if largest_step < 1e-3:
                break

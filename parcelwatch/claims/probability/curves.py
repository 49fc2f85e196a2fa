"""Series of any dates as the rows of one complete matrix."""

from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.grid import resample
from parcelwatch.claims.series import NDVI_SCALE, Series

MAX_DATES = 48
# Across a longer gap a straight line may cut off a whole growth peak.
MAX_BRIDGED_DAYS = 35
# A fall this deep that is gone by the next date is taken for cloud or shadow.
CLOUD_DIP = 0.15
# About the measurement error of a parcel's NDVI. Smaller differences are not evidence.
NDVI_NOISE = 0.02


@dataclass(frozen=True)
class Curves:
    ndvi: NDArray[np.float32]
    # How much of the season a parcel shows, with 1 for as much as the median parcel or more.
    coverage: NDArray[np.float32]


def curves_of(series: Series) -> Curves:
    """Every parcel needs at least one observation."""
    days, rows = _common_days(series.days), np.arange(len(series))
    as_seen = resample(series, rows, days, hold_ends=True) / NDVI_SCALE
    series = _lift_clouds(series, np.interp(series.days, days, np.median(as_seen, axis=0)))
    ndvi = resample(series, rows, days, hold_ends=True)
    ndvi /= NDVI_SCALE
    known = ~np.isnan(resample(series, rows, days, max_gap_days=MAX_BRIDGED_DAYS))
    covariance = np.atleast_2d(np.cov(ndvi, rowvar=False, bias=True))
    covariance += NDVI_NOISE**2 * np.eye(len(days))
    _fill_unknown(ndvi, known, ndvi.mean(axis=0), np.linalg.inv(covariance))
    # A date counts by how much parcels differ on it: winter tells less than summer.
    shown = known @ covariance.diagonal() + NDVI_NOISE**2
    return Curves(ndvi, np.minimum(shown / np.median(shown), 1).astype(np.float32))


def _common_days(observed: NDArray[np.int32]) -> NDArray[np.int32]:
    counts = np.bincount(observed - observed.min())
    days = np.flatnonzero(counts)
    if len(days) > MAX_DATES:
        # Quantiles follow the observations, so that a few stray dates cannot stretch the grid.
        ranks = (np.arange(MAX_DATES) + 0.5) / MAX_DATES * len(observed)
        days = np.unique(np.searchsorted(np.cumsum(counts), ranks))
    return (days + observed.min()).astype(np.int32)


def _lift_clouds(series: Series, usual: NDArray[np.float64]) -> Series:
    """Raise each lone dip below the region's `usual` course to the lower of its neighbours."""
    excess = series.values - usual
    dip = np.zeros(len(excess))
    dip[1:-1] = np.minimum(excess[:-2], excess[2:]) - excess[1:-1]
    dip[1:-1] *= series.days[2:] - series.days[:-2] <= 2 * MAX_BRIDGED_DAYS
    dip[series.offsets[:-1]] = dip[series.offsets[1:] - 1] = 0
    return replace(series, values=(series.values + dip * (dip > CLOUD_DIP)).astype(np.float32))


@njit(cache=True, nogil=True)
def _fill_unknown(
    ndvi: NDArray[np.float32],
    known: NDArray[np.bool_],
    mean: NDArray[np.float32],
    precision: NDArray[np.floating],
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

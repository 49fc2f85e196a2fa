"""Each crop as a mean curve with correlated, heavy-tailed deviations."""

import numpy as np
from numpy.typing import NDArray

from parcelwatch.claims.probability.curves import NDVI_NOISE
from parcelwatch.claims.probability.examples import Examples

DEGREES_OF_FREEDOM = 5.0
# A crop's own covariance outweighs the one shared by all crops past this many examples per date.
SHARED_EXAMPLES_PER_DATE = 1.0


def log_likelihoods(ndvi: NDArray[np.float32], examples: Examples) -> NDArray[np.float32]:
    """Student-t log densities, up to a constant, with a column per crop."""
    dates = ndvi.shape[1]
    # With a constant first column, one product holds the weight, the sum and the squares.
    rows = np.hstack([np.ones((len(ndvi), 1)), ndvi - ndvi.mean(axis=0)])
    weighted = rows * np.sqrt(examples.weight)[:, None]
    everything = _moments(weighted, examples.crop, examples.crop_count)
    result = np.empty((len(ndvi), examples.crop_count), np.float32)
    for fold in np.unique(examples.fold):
        held = examples.fold == fold
        moments = everything - _moments(weighted[held], examples.crop[held], examples.crop_count)
        mean, covariance = _shrunken_estimates(moments)
        whiten = np.linalg.inv(np.linalg.cholesky(covariance))
        affine = np.concatenate([-whiten @ mean[:, :, None], whiten], axis=2).astype(np.float32)
        white = rows[held].astype(np.float32) @ affine.reshape(-1, dates + 1).T
        white = white.reshape(-1, examples.crop_count, dates)
        distance = np.einsum("pcd,pcd->pc", white, white)
        log_scale = np.log(np.diagonal(whiten, axis1=1, axis2=2)).sum(axis=1)
        tail = np.log1p(distance / DEGREES_OF_FREEDOM)
        result[held] = log_scale - (DEGREES_OF_FREEDOM + dates) / 2 * tail
    return result


def _moments(rows: NDArray[np.float64], crop: NDArray[np.intp], count: int) -> NDArray[np.float64]:
    moments = np.zeros((count, rows.shape[1], rows.shape[1]))
    for present in np.unique(crop):
        members = rows[crop == present]
        moments[present] = members.T @ members
    return moments


def _shrunken_estimates(
    moments: NDArray[np.float64],
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    dates = moments.shape[1] - 1
    size = np.maximum(moments[:, :1, :1], 0.0) + 1e-3
    mean = moments[:, 0, 1:] / size[:, 0]
    scatter = moments[:, 1:, 1:] - size * mean[:, :, None] * mean[:, None, :]
    freedom = np.maximum(size - 1, 0.0)
    shared = scatter.sum(axis=0) / max(freedom.sum(), 1.0)
    strength = SHARED_EXAMPLES_PER_DATE * dates
    covariance = (scatter + strength * shared) / (freedom + strength)
    # The mean of a few examples is itself uncertain, which widens a rare crop.
    widening = 1 + 1 / np.maximum(size, 0.5)
    return mean, covariance * widening + NDVI_NOISE**2 * np.eye(dates)

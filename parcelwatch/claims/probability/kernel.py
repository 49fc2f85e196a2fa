"""Kernel ridge regression of the crop on the curve, through a sample of landmark parcels."""

import numpy as np
from numpy.typing import NDArray

from parcelwatch.claims.probability.examples import Examples

RIDGE = 0.1


def kernel_basis(features: NDArray[np.float32], *, landmarks: int) -> NDArray[np.float32]:
    """Nyström features of an exponential kernel, as wide as two parcels usually differ."""
    centred = features - features.mean(axis=0)
    chosen = np.random.default_rng(0).permutation(len(features))[:landmarks]
    norms = np.einsum("pd,pd->p", centred, centred)
    squared = np.maximum(norms[:, None] + norms[chosen] - 2 * centred @ centred[chosen].T, 0)
    kernel = np.exp(-np.sqrt(squared / np.float32(2 * norms.mean() + 1e-6)))
    # The added diagonal keeps equal landmarks, and float32 rounding, from making it singular.
    among_landmarks = kernel[chosen].astype(np.float64) + 0.05 * np.eye(len(chosen))
    return kernel @ np.linalg.inv(np.linalg.cholesky(among_landmarks)).T.astype(np.float32)


def ridge_shares(basis: NDArray[np.float32], examples: Examples) -> NDArray[np.float32]:
    """Near 1 for the crop that similar parcels claim, and near 0 for the others."""
    root_weight = np.sqrt(examples.weight, dtype=np.float32)[:, None]
    inputs = basis * root_weight
    targets = np.eye(examples.crop_count, dtype=np.float32)[examples.crop] * root_weight
    folds = [np.flatnonzero(examples.fold == fold) for fold in np.unique(examples.fold)]
    grams = [(part := inputs[held]).T @ part for held in folds]
    crosses = [inputs[held].T @ targets[held] for held in folds]
    gram = np.sum(grams, axis=0, dtype=np.float64) + RIDGE * np.eye(basis.shape[1])
    cross = np.sum(crosses, axis=0, dtype=np.float64)
    shares = np.empty_like(targets)
    for held, own_gram, own_cross in zip(folds, grams, crosses, strict=True):
        solution = np.linalg.solve(gram - own_gram, cross - own_cross)
        shares[held] = basis[held] @ solution.astype(np.float32)
    return shares

"""From the curves and claims of one region to the probabilities of its true crops."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from parcelwatch.claims.probability.curves import Curves, curves_of
from parcelwatch.claims.probability.examples import Examples
from parcelwatch.claims.probability.folds import deal_folds, duplicate_groups
from parcelwatch.claims.probability.forest import vote_shares
from parcelwatch.claims.probability.gaussian import log_likelihoods
from parcelwatch.claims.probability.kernel import kernel_basis, ridge_shares
from parcelwatch.claims.probability.misdeclaration import fit_misdeclaration
from parcelwatch.claims.probability.separability import separability_from_rivals
from parcelwatch.claims.series import Series


@dataclass(frozen=True)
class RegionBelief:
    wrong_probability: NDArray[np.float32]
    rival: NDArray[np.intp]
    examples: NDArray[np.intp]
    separability: NDArray[np.float64]


def weigh_region(
    series: Series, position_m: NDArray[np.float64], crop: NDArray[np.intp]
) -> RegionBelief:
    curves = curves_of(series)
    group = duplicate_groups(curves, position_m)
    once = 1 / np.bincount(group)[group]
    examples = Examples(crop, deal_folds(group, crop, 8), once, int(crop.max()) + 1, 8)
    features = _features(curves)
    basis = kernel_basis(features, 256)
    for _ in range(2):
        sizes = examples.totals_outside_fold(examples.weight)[examples.fold]
        votes = vote_shares(features, examples, trees=160, sample_size=3000, seed=0)
        evidence = np.array(
            [
                np.log(sizes + 0.5),
                log_likelihoods(curves.ndvi, examples) / np.sqrt(len(curves.days)),
                np.log(votes + 0.01),
                4 * ridge_shares(basis, examples),
            ],
            dtype=np.float32,
        )
        model = fit_misdeclaration(evidence, crop, np.array([0.2, 0.5, 0.7, 0.7]))
        probabilities = model.crop_probabilities(evidence)
        true_crop = model.given_claims(probabilities, crop)
        examples = replace(examples, weight=once * true_crop[np.arange(len(crop)), crop])
    true_crop[np.arange(len(crop)), crop] = 0
    wrong, rival = np.minimum(true_crop.sum(axis=1), 1), true_crop.argmax(axis=1)
    separability = separability_from_rivals(probabilities, crop, rival, wrong >= 0.5)
    distinct = np.unique(np.column_stack([crop, group]), axis=0)[:, 0]
    return RegionBelief(wrong, rival, np.bincount(distinct)[crop] - 1, separability)


def _features(curves: Curves) -> NDArray[np.float32]:
    return np.hstack([curves.ndvi, np.diff(curves.ndvi, axis=1)])

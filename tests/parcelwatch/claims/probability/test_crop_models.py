from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_t

from parcelwatch.claims.probability import gaussian
from parcelwatch.claims.probability.curves import NDVI_NOISE
from parcelwatch.claims.probability.examples import FOLD_COUNT, Examples
from parcelwatch.claims.probability.forest import vote_shares
from parcelwatch.claims.probability.kernel import RIDGE, kernel_basis, ridge_shares

RANDOM = np.random.default_rng(0)
CROP = RANDOM.integers(0, 3, 200)
NDVI = (RANDOM.random((3, 6))[CROP] + RANDOM.normal(0, 0.05, (200, 6))).astype(np.float32)
EXAMPLES = Examples(CROP, np.arange(200) % FOLD_COUNT, np.ones(200), 3)
HELD = EXAMPLES.fold == 0
BASIS = kernel_basis(NDVI, landmarks=40)
MODELS = {
    "forest": lambda examples: vote_shares(NDVI, examples, trees=32, sample_size=500),
    "gaussian": lambda examples: gaussian.log_likelihoods(NDVI, examples),
    "kernel": lambda examples: ridge_shares(BASIS, examples),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_learns_the_crops_but_not_from_the_fold_it_judges(name):
    honest = MODELS[name](EXAMPLES)
    assert (honest.argmax(axis=1) == CROP).all()
    lying = MODELS[name](replace(EXAMPLES, crop=np.where(HELD, (CROP + 1) % 3, CROP)))
    np.testing.assert_allclose(lying[HELD], honest[HELD], atol=1e-3)
    assert not np.allclose(lying[~HELD], honest[~HELD], atol=1e-2)


@pytest.mark.parametrize("name", MODELS)
def test_claims_without_weight_teach_nothing(name):
    lying = RANDOM.random(200) < 0.6
    examples = replace(EXAMPLES, crop=np.where(lying, 0, CROP), weight=1.0 - lying)
    assert (MODELS[name](examples).argmax(axis=1) == CROP).all()


def test_trees_with_nothing_to_split_on_vote_the_shares_of_their_examples():
    votes = vote_shares(np.ones((200, 2), np.float32), EXAMPLES, trees=FOLD_COUNT, sample_size=500)
    naive = [np.bincount(CROP[~np.isin(EXAMPLES.fold, [0, other])]) / 150 for other in (1, 7)]
    np.testing.assert_allclose(votes[0], np.mean(naive, axis=0), atol=1e-6)


def test_likelihoods_match_scipy():
    crops = [NDVI[~HELD][CROP[~HELD] == crop] for crop in range(3)]
    scatters = [np.cov(rows.T) * (len(rows) - 1) for rows in crops]
    shared = sum(scatters) / ((~HELD).sum() - 3)
    naive = []
    for rows, scatter in zip(crops, scatters, strict=True):
        shape = (scatter + 6 * shared) / (len(rows) + 5) * (1 + 1 / len(rows))
        law = multivariate_t(rows.mean(axis=0), shape + NDVI_NOISE**2 * np.eye(6), df=5)
        naive.append(law.logpdf(NDVI[HELD]))
    assert np.ptp(MODELS["gaussian"](EXAMPLES)[HELD] - np.transpose(naive)) < 0.02


def test_ridge_matches_a_fit_on_the_other_folds():
    taught = BASIS[~HELD].astype(float)
    fit = np.linalg.solve(taught.T @ taught + RIDGE * np.eye(40), taught.T @ np.eye(3)[CROP[~HELD]])
    np.testing.assert_allclose(MODELS["kernel"](EXAMPLES)[HELD], BASIS[HELD] @ fit, atol=1e-3)

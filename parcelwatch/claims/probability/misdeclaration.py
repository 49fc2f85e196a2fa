"""How far to trust each crop model, and how claims go wrong, fitted together.

A parcel's true crop has probabilities softmax(evidence . weights). A parcel of any other crop
is declared as crop y at `rates[y]`. Both are fitted to the declared crops by
expectation-maximisation, so no claim needs to be known as right or wrong.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Declarations are 95 to 98 % right. This belief counts for as much as 100 parcels.
EXPECTED_WRONG_SHARE, BELIEF_PARCELS = 0.03, 100.0
# How many wrong claims the common pattern counts for, against those found in one crop.
PATTERN_STRENGTH = 4.0
# How firmly the weights are held to their usual values, which matters with few parcels.
WEIGHT_PRECISION = 20.0
WEIGHT_SAMPLE, WEIGHT_ROUNDS, RATE_ROUNDS = 2_500, 10, 10


@dataclass(frozen=True)
class Belief:
    """Probabilities of the true crop, with a row per parcel and a column per crop."""

    before_claim: NDArray[np.float32]
    after_claim: NDArray[np.float32]


def weigh_claims(
    evidence: NDArray[np.float32], claimed: NDArray[np.intp], usual_weights: NDArray[np.float64]
) -> Belief:
    """`evidence` has the axes kind, parcel and crop."""
    sample = np.random.default_rng(0).permutation(len(claimed))[:WEIGHT_SAMPLE]
    weights = _fit_weights(evidence.take(sample, axis=1), claimed[sample], usual_weights)
    before = _blend(evidence, weights)
    return Belief(before, _hear_claims(before, claimed, _fit_rates(before, claimed)))


def _blend(evidence: NDArray[np.float32], weights: NDArray[np.float64]) -> NDArray[np.float32]:
    logits = np.tensordot(weights.astype(np.float32), evidence, axes=1)
    # The floor keeps products clear of subnormal numbers, which are slow.
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
    return odds / odds.sum(axis=1, keepdims=True)


def _hear_claims(
    before: NDArray[np.float32], claimed: NDArray[np.intp], rates: NDArray[np.float64]
) -> NDArray[np.float32]:
    rows = np.arange(len(claimed))
    joint = before * rates[claimed, None].astype(np.float32)
    joint[rows, claimed] = before[rows, claimed] * _honest_shares(rates)[claimed]
    return joint / joint.sum(axis=1, keepdims=True)


def _honest_shares(rates: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1 - (rates.sum() - rates)


def _fit_weights(
    evidence: NDArray[np.float32], claimed: NDArray[np.intp], usual: NDArray[np.float64]
) -> NDArray[np.float64]:
    weights, kinds = usual, len(usual)
    for _ in range(WEIGHT_ROUNDS):
        before = _blend(evidence, weights)
        after = _hear_claims(before, claimed, _fit_rates(before, claimed))
        centred = evidence - np.einsum("kpc,pc->kp", evidence, before)[:, :, None]
        slope = centred.reshape(kinds, -1) @ after.ravel() - WEIGHT_PRECISION * (weights - usual)
        centred *= np.sqrt(before)
        spread = centred.reshape(kinds, -1)
        step = np.linalg.solve(spread @ spread.T + WEIGHT_PRECISION * np.eye(kinds), slope)
        # A full Newton step overshoots where the crops separate perfectly.
        weights = np.maximum(weights + step / max(1.0, 2 * np.abs(step).max()), 0)
    return weights


def _fit_rates(before: NDArray[np.float32], claimed: NDArray[np.intp]) -> NDArray[np.float64]:
    support = before[np.arange(len(claimed)), claimed].astype(np.float64)
    sizes = np.bincount(claimed, minlength=before.shape[1]).astype(np.float64)
    rates = _shrunken_rates(EXPECTED_WRONG_SHARE * sizes, sizes)
    for _ in range(RATE_ROUNDS):
        wrong = (1 - support) * rates[claimed]
        wrong /= wrong + support * _honest_shares(rates)[claimed]
        rates = _shrunken_rates(np.bincount(claimed, wrong, len(sizes)).astype(np.float64), sizes)
    return rates


def _shrunken_rates(wrong: NDArray[np.float64], sizes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each crop's own count of wrong claims, shrunk towards a pattern common to all."""
    parcels = sizes.sum()
    share = (wrong.sum() + EXPECTED_WRONG_SHARE * BELIEF_PARCELS) / (parcels + BELIEF_PARCELS)
    exposed = parcels - sizes + 1
    # From errors spread evenly over the crops (power 0) to errors that follow their size (1).
    patterns = (sizes + 0.5) ** np.linspace(0, 1, 6)[:, None]
    patterns /= (patterns @ exposed)[:, None]
    fit = np.log(patterns) @ wrong
    belief = np.exp(fit - fit.max())
    common = share * parcels * (belief / belief.sum()) @ patterns
    rates = (wrong + PATTERN_STRENGTH) / (exposed + PATTERN_STRENGTH / common)
    # Whatever the crop, at least half of its parcels are declared as what they are.
    return rates / max(1.0, 2 * rates.sum())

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
WEIGHT_PRECISION = 10.0
ROUNDS = 25


@dataclass(frozen=True)
class Misdeclaration:
    weights: NDArray[np.float64]  # per kind of evidence
    rates: NDArray[np.float64]  # per declared crop

    def crop_probabilities(
        self, evidence: NDArray[np.float32], coverage: NDArray[np.float32] | None = None
    ) -> NDArray[np.float32]:
        """From the evidence alone, which has the axes kind, parcel and crop."""
        logits = np.tensordot(self.weights.astype(np.float32), evidence, axes=1)
        # The floor keeps products clear of subnormal numbers, which are slow.
        odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
        return odds / odds.sum(axis=1, keepdims=True)

    def given_claims(
        self, probabilities: NDArray[np.float32], claimed: NDArray[np.intp]
    ) -> NDArray[np.float32]:
        """Bayes' rule: the probabilities of the true crop, once the claim is heard."""
        rows = np.arange(len(claimed))
        honest = 1 - (self.rates.sum() - self.rates)
        joint = probabilities * self.rates[claimed, None].astype(np.float32)
        joint[rows, claimed] = probabilities[rows, claimed] * honest[claimed]
        return joint / joint.sum(axis=1, keepdims=True)


def fit_misdeclaration(
    evidence: NDArray[np.float32], claimed: NDArray[np.intp], usual_weights: NDArray[np.float64]
) -> Misdeclaration:
    kinds, parcels, crops = evidence.shape
    sizes = np.bincount(claimed, minlength=crops).astype(np.float64)
    model = Misdeclaration(usual_weights, _rates(EXPECTED_WRONG_SHARE * sizes, sizes))
    for _ in range(ROUNDS):
        before = model.crop_probabilities(evidence)
        after = model.given_claims(before, claimed)
        expected = np.einsum("kpc,pc->kp", evidence, before)
        gain = np.einsum("kpc,pc->kp", evidence, after) - expected
        spread = ((evidence - expected[:, :, None]) * np.sqrt(before)).reshape(kinds, -1)
        curvature = spread @ spread.T + WEIGHT_PRECISION * np.eye(kinds)
        slope = gain.sum(axis=1) - WEIGHT_PRECISION * (model.weights - usual_weights)
        step = np.linalg.solve(curvature, slope)
        step /= max(1.0, 2 * np.abs(step).max())
        wrong = np.bincount(claimed, 1 - after[np.arange(parcels), claimed], minlength=crops)
        model = Misdeclaration(model.weights + step, _rates(wrong, sizes))
    return model


def _rates(wrong: NDArray[np.float64], sizes: NDArray[np.float64]) -> NDArray[np.float64]:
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
    return rates / max(1.0, 2 * rates.sum())

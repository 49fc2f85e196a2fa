import numpy as np
import pytest

from parcelwatch.claims.insight.separability import roc_auc
from parcelwatch.claims.probability import misdeclaration


@pytest.mark.parametrize("share", [0.02, 0.15])
@pytest.mark.parametrize("declared_as", [[0.25] * 4, [0, 0, 0, 1]])
def test_probabilities_are_calibrated_at_any_rate_and_pattern(share, declared_as, monkeypatch):
    # Fit on every parcel: with four crops and few errors, a sample's own noise would show.
    monkeypatch.setattr(misdeclaration, "WEIGHT_SAMPLE", 20_000)
    random = np.random.default_rng(0)
    logits, useless = random.normal(0, 4, (2, 20_000, 4))
    grown = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    lies = random.choice(4, len(grown), p=declared_as)
    claimed = np.where(random.random(len(grown)) < share, lies, grown)

    evidence = np.array([logits, useless], np.float32)
    belief = misdeclaration.weigh_claims(evidence, claimed, np.array([0.5, 0.5]))
    wrong = 1 - belief.after_claim[np.arange(len(grown)), claimed]

    assert wrong.mean() == pytest.approx((claimed != grown).mean(), rel=0.25)
    assert wrong[wrong > 0.3].mean() == pytest.approx(
        (claimed != grown)[wrong > 0.3].mean(), abs=0.1
    )


def test_roc_auc_counts_ties_half():
    assert roc_auc(np.array([1.0, 3, 8]), np.array([0.5, 1, 2, 4])) == pytest.approx(17 / 24)

"""From the curves and claims of one region to the probability that each claim is wrong."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from parcelwatch.claims.insight.separability import separability_from_rivals
from parcelwatch.claims.probability.curves import Curves, curves_of
from parcelwatch.claims.probability.examples import FOLD_COUNT, Examples
from parcelwatch.claims.probability.folds import deal_folds, duplicate_groups
from parcelwatch.claims.probability.forest import vote_shares
from parcelwatch.claims.probability.gaussian import log_likelihoods
from parcelwatch.claims.probability.kernel import kernel_basis, ridge_shares
from parcelwatch.claims.probability.misdeclaration import Belief, weigh_claims
from parcelwatch.claims.probability.nearby import Nearby
from parcelwatch.claims.season import CONFIRMED, REJECTED
from parcelwatch.claims.series import Series

# Large regions get fewer trees, which bounds the time per parcel. Small ones need more.
MIN_TREES, MAX_TREES, TREE_PARCELS = 96, 384, 800_000
TREE_SAMPLE = 3_000
LANDMARKS, LOCAL_LANDMARKS = 128, 320
# Below this coverage, the evidence of a curve fades into how common each crop is.
AMPLE_COVERAGE = 0.6
# The fit takes some honest but unusual parcels for wrong claims, and learning without them
# hardens that view. Against injected errors its odds ran about twice too high.
ODDS_CORRECTION = 0.5
# The second round believes the neighbours, who may be wrong together, so the first keeps a say.
FIRST_ROUND_SHARE = 0.25
# Not zero, so that a crop whose every claim was rejected still has a mean.
MIN_TRUST = 1e-6


class Estimate(NamedTuple):
    """One value per claim."""

    wrong_probability: NDArray[np.float64]
    rival: NDArray[np.intp]  # the likeliest other crop; -1 where there is none
    examples: NDArray[np.intp]  # other parcels of the claimed crop, duplicates left out
    separability: NDArray[np.float64]  # ROC AUC against the rival, for claims likelier wrong
    coverage: NDArray[np.float64]  # see `Curves`

    @classmethod
    def unknown(cls, count: int) -> Self:
        probability, separability, coverage = np.full((3, count), np.nan)
        return cls(probability, np.full(count, -1), np.zeros(count, int), separability, coverage)


def estimate_region(
    series: Series,
    position_m: NDArray[np.float64],
    claimed: NDArray[np.intp],
    decisions: NDArray[np.int8],
) -> Estimate:
    """Rows come in an order in which each parcel is near the one before."""
    crops, crop = np.unique(claimed, return_inverse=True)
    if len(crops) < 2:
        return Estimate.unknown(len(crop))
    curves = curves_of(series)
    group = duplicate_groups(curves, position_m)
    belief = _believe(curves, position_m, group, crop, decisions)
    others = belief.after_claim.astype(np.float64)
    others[np.arange(len(crop)), crop] = 0
    wrong, rival = np.minimum(others.sum(axis=1), 1), others.argmax(axis=1)
    distinct = np.bincount(np.unique(group * len(crops) + crop) % len(crops))
    corrected = ODDS_CORRECTION * wrong / (ODDS_CORRECTION * wrong + (1 - wrong))
    return Estimate(
        # As precise as the models, and as the overview that sorts by it.
        wrong_probability=corrected.astype(np.float32).astype(np.float64),
        rival=crops[rival],
        examples=distinct[crop] - 1,
        separability=separability_from_rivals(belief.before_claim, crop, rival, wrong >= 0.5),
        coverage=curves.coverage.astype(np.float64),
    )


def _believe(
    curves: Curves,
    position_m: NDArray[np.float64],
    group: NDArray[np.intp],
    crop: NDArray[np.intp],
    decisions: NDArray[np.int8],
) -> Belief:
    """Two rounds: the first finds the suspect claims, and the second learns without them."""
    ndvi, crop_count = curves.ndvi, int(crop.max()) + 1
    shape = np.hstack([ndvi, np.diff(ndvi)])
    basis, traits = (
        kernel_basis(shape, landmarks=LANDMARKS),
        np.hstack([shape, _broad_traits(ndvi)]),
    )
    trees = int(np.clip(TREE_PARCELS // len(crop), MIN_TREES, MAX_TREES))
    weight = np.where(decisions == REJECTED, MIN_TRUST, 1) / np.bincount(group)[group]

    def weigh(examples: Examples, trees: int, believed: NDArray[np.float32] | None) -> Belief:
        sizes = examples.sizes_outside_fold() + 0.5
        whole_turns = trees // FOLD_COUNT * FOLD_COUNT
        votes = vote_shares(traits, examples, trees=whole_turns, sample_size=TREE_SAMPLE)
        # Each kind of evidence, with the weight it has until the region's claims say otherwise.
        kinds = [
            (np.log(sizes), 0.1),
            (log_likelihoods(ndvi, examples) / ndvi.shape[1] ** 0.5, 0.7),
            (np.log(votes + 0.01), 0.9),
            (4 * ridge_shares(basis, examples), 0.25),
        ]
        if believed is not None:
            nearby = Nearby.of(position_m, ndvi, group)
            local = kernel_basis(_with_position(ndvi, position_m), landmarks=LOCAL_LANDMARKS)
            kinds += [
                (4 * ridge_shares(local, examples), 0.2),
                (nearby.log_excess(believed, sizes), 0.3),
                (nearby.log_lookalikes(believed), 0.2),
            ]
        seen = np.minimum(curves.coverage / AMPLE_COVERAGE, 1)[:, None]
        kinds = [(seen * values, usual) for values, usual in kinds]
        kinds.append(((1 - seen) * np.log(sizes), 1.0))
        evidence, usual = zip(*kinds, strict=True)
        return weigh_claims(np.array(evidence, np.float32), crop, np.array(usual))

    # Neighbours are held out together, so that those who misdeclare alike cannot back each other.
    blocks = deal_folds(group, crop, in_blocks=True)
    first = weigh(Examples(crop, blocks, weight, crop_count), trees // 3, None)
    believed = _after_decisions(first, crop, decisions)
    trust = np.maximum(believed[np.arange(len(crop)), crop], MIN_TRUST)
    folds = deal_folds(group, crop, in_blocks=False)
    second = weigh(Examples(crop, folds, weight * trust, crop_count), trees, believed)
    mixed = second.after_claim + FIRST_ROUND_SHARE * (first.after_claim - second.after_claim)
    return Belief(second.before_claim, mixed)


def _after_decisions(
    belief: Belief, crop: NDArray[np.intp], decisions: NDArray[np.int8]
) -> NDArray[np.float32]:
    """What each parcel teaches the others. Its own estimate never hears its own decision."""
    declared = np.arange(belief.before_claim.shape[1]) == crop[:, None]
    otherwise = belief.before_claim * ~declared
    otherwise /= otherwise.sum(axis=1, keepdims=True)
    decided = [(decisions == outcome)[:, None] for outcome in (CONFIRMED, REJECTED)]
    return np.select(decided, [declared, otherwise], belief.after_claim).astype(np.float32)


def _with_position(
    ndvi: NDArray[np.float32], position_m: NDArray[np.float64]
) -> NDArray[np.float32]:
    """Curve and position, scaled so that parcels differ as much in one as in the other."""
    offset_m = position_m - position_m.mean(axis=0)
    scale = np.sqrt(ndvi.var(axis=0).sum() / (offset_m.var(axis=0).sum() + 1))
    return np.hstack([ndvi, (offset_m * scale).astype(np.float32)])


def _broad_traits(ndvi: NDArray[np.float32]) -> NDArray[np.float32]:
    """What a tree, which sees one column at a time, cannot work out from single dates."""
    padded = np.pad(ndvi, [(0, 0), (1, 1)], mode="edge")
    smooth = (padded[:, :-2] + ndvi + padded[:, 2:]) / 3
    quantiles = np.sort(ndvi)[:, np.linspace(0, ndvi.shape[1] - 1, 5).astype(int)]
    roughness = np.abs(np.diff(padded)).mean(axis=1)
    slopes = smooth[:, 2:] - smooth[:, :-2]
    return np.column_stack([smooth, slopes, quantiles, roughness, ndvi.mean(1), ndvi.std(1)])

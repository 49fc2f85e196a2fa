"""What a run keeps about its crops: small, and ready for JSON."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from parcelwatch.claims.insight.groups import ALIKE_BELOW_AUC, SuggestedGroup, suggest_groups
from parcelwatch.claims.insight.matrix import MIN_PARCELS, Separability, known_scores
from parcelwatch.claims.insight.separability import FALSE_ALARM_RATES, roc_curve
from parcelwatch.claims.insight.violins import Violin, violin
from parcelwatch.claims.similarity import Similarity

# These keep a description under about 1 MB, however many crops a register has.
MAX_CROPS = 180
MAX_VIOLINS = 1_600


class ScoreViolin(Violin):
    """The scores of the parcels that claim one crop, under the hypothesis of another or the same.

    Both are positions in `crops`. `roc` is empty where the AUC is unknown.
    """

    claim: int
    hypothesis: int
    roc: list[float]  # the share of these parcels caught at each of `false_alarm_rates`


class CropInsight(TypedDict):
    """Matrices have a row per claimed crop and a column per hypothesis, both as in `crops`."""

    crops: list[str]  # by name
    claim_counts: list[int]
    crops_left_out: int  # the rarest, past MAX_CROPS; they may still be in `groups`
    auc: list[list[float | None]]
    counts: list[list[int]]  # of scored parcels; a cell is compared with its column's diagonal
    violins: list[ScoreViolin]  # past MAX_VIOLINS, each crop's own and its closest rivals
    groups: list[SuggestedGroup]
    false_alarm_rates: list[float]
    min_parcels: int
    alike_below_auc: float


def describe(
    similarity: Similarity, separability: Separability, focus: Sequence[str] = ()
) -> CropInsight:
    """The AUC matrix, score distributions and suggested groups. No parcel is sampled away.

    No limit of size leaves out the crops in `focus`, or the violins among them.
    """
    in_focus = np.isin(separability.crops, np.array(focus, dtype=object))
    kept = np.sort(np.lexsort((-separability.claim_counts, ~in_focus))[:MAX_CROPS])
    auc = separability.auc[np.ix_(kept, kept)]
    return {
        "crops": separability.crops[kept].tolist(),
        "claim_counts": separability.claim_counts[kept].tolist(),
        "crops_left_out": len(separability.crops) - len(kept),
        "auc": np.where(np.isnan(auc), np.array(None), auc.round(3)).tolist(),
        "counts": separability.counts[np.ix_(kept, kept)].tolist(),
        "violins": _violins(similarity, separability, kept, in_focus[kept]),
        "groups": suggest_groups(separability),
        "false_alarm_rates": FALSE_ALARM_RATES.tolist(),
        "min_parcels": MIN_PARCELS,
        "alike_below_auc": ALIKE_BELOW_AUC,
    }


def _violins(
    similarity: Similarity,
    separability: Separability,
    kept: NDArray[np.int64],
    in_focus: NDArray[np.bool_],
) -> list[ScoreViolin]:
    cells = np.ix_(kept, kept)
    counts, auc = separability.counts[cells], separability.auc[cells]
    rows = [np.flatnonzero(similarity.claimed == crop) for crop in kept]
    own = [known_scores(similarity, rows[place], crop) for place, crop in enumerate(kept)]
    found: list[ScoreViolin] = []
    for claim, hypothesis in _worth_drawing(counts, auc, in_focus):
        scores = known_scores(similarity, rows[claim], kept[hypothesis])
        is_known = not np.isnan(auc[claim, hypothesis])
        roc = roc_curve(scores, own[hypothesis]).round(3).tolist() if is_known else []
        found.append(
            {"claim": claim, "hypothesis": hypothesis, "roc": roc, **violin(scores, log=True)}
        )
    return found


def _worth_drawing(
    counts: NDArray[np.int64], auc: NDArray[np.float64], in_focus: NDArray[np.bool_]
) -> list[list[int]]:
    """Scored cells: the diagonal, then every row's closest rival, then its next, and so on."""
    closeness = np.where(counts > 0, np.nan_to_num(auc, nan=2), np.inf)
    np.fill_diagonal(closeness, -1)
    turn = closeness.argsort(axis=1, kind="stable").argsort(axis=1)
    turn[np.ix_(in_focus, in_focus)] = 0
    cells = np.argwhere(counts > 0)
    return sorted(cells[np.argsort(turn[counts > 0], kind="stable")[:MAX_VIOLINS]].tolist())

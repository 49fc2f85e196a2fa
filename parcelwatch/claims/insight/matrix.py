"""The ROC AUC of every crop against every other, from all scored parcels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.claims.insight.separability import roc_auc
from parcelwatch.claims.similarity import Similarity

MIN_PARCELS = 20  # on each side of a comparison


@dataclass(frozen=True)
class Separability:
    """Row A, column B is about the parcels that claim A, scored as if they grew B."""

    crops: NDArray[np.object_]
    claim_counts: NDArray[np.int64]
    counts: NDArray[np.int64]  # of parcels with a score; the diagonal is each column's other side
    auc: NDArray[np.float64]  # NaN on the diagonal, and where a side is too small

    @classmethod
    def of(cls, similarity: Similarity) -> Self:
        size = len(similarity.crops)
        rows = [np.flatnonzero(similarity.claimed == crop) for crop in range(size)]
        own = [known_scores(similarity, rows[crop], crop) for crop in range(size)]
        counts, auc = np.zeros((size, size), dtype=np.int64), np.full((size, size), np.nan)
        for hypothesis, claim in np.ndindex(size, size):
            scores = known_scores(similarity, rows[claim], hypothesis)
            counts[claim, hypothesis] = len(scores)
            if claim != hypothesis and min(len(scores), len(own[hypothesis])) >= MIN_PARCELS:
                auc[claim, hypothesis] = roc_auc(scores, own[hypothesis])
        return cls(similarity.crops, np.array([len(r) for r in rows], dtype=np.int64), counts, auc)

    def table(self) -> pd.DataFrame:
        """A row for each ordered pair of different crops."""
        claim, hypothesis = np.nonzero(~np.eye(len(self.crops), dtype=np.bool_))
        return pd.DataFrame(
            {
                "crop": self.crops[claim],
                "hypothesis": self.crops[hypothesis],
                "auc": self.auc[claim, hypothesis],
                "crop_count": self.counts[claim, hypothesis],
                "hypothesis_count": self.counts[hypothesis, hypothesis],
            }
        )


def known_scores(
    similarity: Similarity, rows: NDArray[np.int64], hypothesis: int
) -> NDArray[np.float32]:
    """The scores that the parcels `rows` have under a crop, in ascending order."""
    scores = similarity.scores[:, hypothesis][rows]
    scores = scores[np.isfinite(scores)]
    scores.sort()
    return scores

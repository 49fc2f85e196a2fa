"""What only the whole season can say: each crop's usual scores, and which crops differ."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.claims.insight.matrix import Separability, known_scores
from parcelwatch.claims.series import offsets_from_counts
from parcelwatch.claims.similarity import Similarity


@dataclass(frozen=True)
class Norms:
    """Crop i's claims scored `scores[offsets[i]:offsets[i + 1]]`, in ascending order."""

    crops: NDArray[np.object_]
    offsets: NDArray[np.int64]
    scores: NDArray[np.float32]
    auc: NDArray[np.float64]  # see `Separability`

    @classmethod
    def of(cls, similarity: Similarity, separability: Separability) -> Self:
        by_crop = [
            known_scores(similarity, np.flatnonzero(similarity.claimed == crop), crop)
            for crop in range(len(similarity.crops))
        ]
        offsets = offsets_from_counts([len(scores) for scores in by_crop])
        scores = np.concatenate([np.empty(0, np.float32), *by_crop])
        return cls(similarity.crops, offsets, scores, separability.auc)

    def percentiles(self, similarity: Similarity, *, min_count: int) -> NDArray[np.float64]:
        """The percentage of its crop's scores strictly below each claim's, if they are enough."""
        percent = np.full(len(similarity.claimed), np.nan)
        for column, crop in enumerate(self._places(similarity.crops)):
            usual = self.scores[self.offsets[crop] : self.offsets[crop + 1]]
            if len(usual) >= max(min_count, 1):
                rows = (similarity.claimed == column) & ~np.isnan(similarity.claim_scores)
                percent[rows] = 100 * usual.searchsorted(similarity.claim_scores[rows]) / len(usual)
        return percent

    def auc_among(self, crops: NDArray[np.object_]) -> NDArray[np.float64]:
        places = self._places(crops)
        return np.pad(self.auc, (0, 1), constant_values=np.nan)[np.ix_(places, places)]

    def _places(self, crops: NDArray[np.object_]) -> NDArray[np.intp]:
        """-1 for a crop that an amendment has brought since. It has no scores."""
        return pd.Index(self.crops).get_indexer(crops)

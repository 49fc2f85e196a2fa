"""The labelled parcels that the crop models learn from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Examples:
    """Models judge each fold by what they learnt from the other folds."""

    crop: NDArray[np.intp]
    fold: NDArray[np.intp]
    weight: NDArray[np.float64]  # how far the claim is trusted, from 0 to 1
    crop_count: int
    fold_count: int

    def totals_outside_fold(self, amount: NDArray[np.float64]) -> NDArray[np.float64]:
        """The sum of `amount` per crop (columns) over all folds but one (rows)."""
        inside = np.zeros((self.fold_count, self.crop_count))
        np.add.at(inside, (self.fold, self.crop), amount)
        return np.maximum(inside.sum(axis=0) - inside, 0.0)

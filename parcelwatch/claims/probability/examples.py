"""The labelled parcels that the crop models learn from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FOLD_COUNT = 8


@dataclass(frozen=True)
class Examples:
    """Models judge each fold by what they learnt from the other folds."""

    crop: NDArray[np.intp]
    fold: NDArray[np.intp]
    weight: NDArray[np.float64]  # how far the claim is trusted, from 0 to 1
    crop_count: int

    def sizes_outside_fold(self) -> NDArray[np.float32]:
        """For each parcel (rows), the weight of each crop's examples in the other folds."""
        inside = np.zeros((FOLD_COUNT, self.crop_count))
        np.add.at(inside, (self.fold, self.crop), self.weight)
        return (inside.sum(axis=0) - inside).astype(np.float32)[self.fold]

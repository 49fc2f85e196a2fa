"""What the parcels next door are believed to grow."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from parcelwatch.claims.probability.folds import rms_difference

NEIGHBOURS = 32
# The region's mix of crops counts for this many neighbours.
REGION_NEIGHBOURS = 2.0


@dataclass(frozen=True)
class Nearby:
    """Weights with a row per parcel and a column per neighbour, never itself or a duplicate."""

    by_distance: csr_array
    by_likeness: csr_array

    @classmethod
    def of(
        cls, position_m: NDArray[np.float64], ndvi: NDArray[np.float32], group: NDArray[np.intp]
    ) -> Self:
        count = len(group)
        ranks = np.arange(1, min(NEIGHBOURS + 1, count) + 1)
        near = KDTree(position_m).query(position_m, k=ranks)[1]
        rows = np.repeat(np.arange(count), len(ranks))
        counted = (group[near] != group[:, None]) / np.bincount(group)[group[near]]
        squares = rms_difference(ndvi, rows, near.ravel()).reshape(near.shape) ** 2
        alike = np.sort(squares, axis=1)[:, len(ranks) // 4, None] + 1e-5

        def matrix(weight: NDArray[np.float64]) -> csr_array:
            starts = np.arange(count + 1) * len(ranks)
            entries = (weight * counted).astype(np.float32).ravel()
            return csr_array((entries, near.ravel(), starts), (count, count))

        return cls(
            matrix(2 / np.sqrt(3 + ranks)), matrix(np.exp(-np.minimum(3 * squares / alike, 30)))
        )

    def log_excess(
        self, believed: NDArray[np.float32], sizes: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        """How much commoner each crop is next door than in the region, which `sizes` counts."""
        shares = sizes / sizes.sum(axis=1, keepdims=True)
        return np.log(self.by_distance @ believed / shares + REGION_NEIGHBOURS)

    def log_lookalikes(self, believed: NDArray[np.float32]) -> NDArray[np.float32]:
        """How many neighbours of each crop have a curve like the parcel's."""
        return np.log(self.by_likeness @ believed + 0.05)

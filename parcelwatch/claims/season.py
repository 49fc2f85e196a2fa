"""What scoring takes and what it gives, for one season."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.claims.series import Series

if TYPE_CHECKING:
    from parcelwatch.claims.markers import Markers

CONFIRMED, REJECTED = 1, -1


class Verdict(StrEnum):
    CONSISTENT = "consistent"
    DOUBTFUL = "doubtful"
    NOT_ASSESSABLE = "not_assessable"


@dataclass(frozen=True)
class SeasonClaims:
    """One claim per parcel, sorted by parcel id, so that a tie in row order is a tie by id."""

    parcel_ids: NDArray[np.object_]
    crops: NDArray[np.object_]  # an empty text where nothing was declared
    longitude: NDArray[np.float64]
    latitude: NDArray[np.float64]
    altitude_m: NDArray[np.float64]  # NaN where unknown
    series: Series
    # NDVI's standard deviation over each parcel's pixels, on the dates where it is known.
    spread: Series | None = None
    # What inspectors found: CONFIRMED, REJECTED, or 0 where nobody has decided.
    decisions: NDArray[np.int8] | None = None
    too_small: NDArray[np.bool_] | None = None  # for any satellite pixel to be measured

    def __post_init__(self) -> None:
        if not (self.parcel_ids[:-1] < self.parcel_ids[1:]).all():
            raise ValueError("parcel ids must be unique and sorted")
        if not np.isfinite(self.longitude + self.latitude).all():
            raise ValueError("every parcel needs a longitude and a latitude")

    def __len__(self) -> int:
        return len(self.parcel_ids)

    def take(self, rows: NDArray[np.int64]) -> Self:
        """`rows` must ascend."""
        known = {name: part for name, part in vars(self).items() if part is not None}
        return type(self)(**{name: part.take(rows) for name, part in known.items()})


def crop_codes(declared: NDArray[np.object_]) -> tuple[NDArray[np.int32], NDArray[np.object_]]:
    """Each claim's place among the sorted crops, -1 where nothing was declared, and the crops."""
    codes, crops = pd.factorize(np.where(declared == "", np.nan, declared), sort=True)
    return codes.astype(np.int32), crops


@dataclass(frozen=True)
class PeerBand:
    """The peers' mean and deviation at each observation of a `Series`; NaN where unknown."""

    mean: NDArray[np.float32]
    std: NDArray[np.float32]

    @classmethod
    def unknown(cls, series: Series) -> Self:
        return cls(np.full_like(series.values, np.nan), np.full_like(series.values, np.nan))


@dataclass(frozen=True)
class SeasonAssessment:
    """`table` has one row per claim, in the order of the claims.

    Its columns are those of `check`, with `nearest_peers` as a tuple of ids, and
    `peer_radius_m`, the distance to the farthest peer of the claimed crop.
    """

    table: pd.DataFrame
    series: Series  # the observations that were scored
    claimed_band: PeerBand
    suggested_band: PeerBand  # NaN throughout for a claim with no suggested crop
    outliers: Series  # the observations that the cloud filter left out
    markers: "Markers"
    insight: Mapping[str, Any]  # which crops can be told apart; see `CropInsight`

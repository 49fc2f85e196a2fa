"""How unlike its neighbours each parcel is, under its claim and under every other crop."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Similarity:
    """Matrices have a row per parcel and a column per crop. A parcel is never its own peer."""

    crops: NDArray[np.object_]  # sorted, without the empty text
    claimed: NDArray[np.int32]  # column of the claim; -1 where nothing was declared
    scores: NDArray[np.float32]  # reduced chi-square; NaN where unscored
    mean_log_sigma: NDArray[np.float32]  # over the dates used; NaN where unscored
    dates_used: NDArray[np.uint16]
    peer_counts: NDArray[np.uint16]  # also where they are too few
    radius_m: NDArray[np.float32]  # to the farthest peer; NaN with no peer
    percentile: NDArray[np.float32]  # per parcel, of the claim's score; NaN where unknown
    best_hypothesis: NDArray[np.int32]  # per parcel; -1 where no crop was scored

"""The region that a tile's probabilities are learnt on: its own claims, and a few borrowed."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from parcelwatch.claims.places import Places
from parcelwatch.claims.probability.region import Estimate, estimate_region
from parcelwatch.claims.season import SeasonClaims

# A tile with fewer parcels of a crop borrows the nearest ones from outside.
WANTED_EXAMPLES = 40


class Lenders:
    """`claimed` numbers the crops from 0, with -1 for a claim that is to take no part."""

    def __init__(self, places: Places, claimed: NDArray[np.int32]) -> None:
        self._claimed, self._position_m = claimed, places.points[:, :3]

        @cache
        def of_crop(crop: int) -> tuple[NDArray[np.intp], KDTree]:
            members = np.flatnonzero(claimed == crop)
            return members, KDTree(places.points[members, :3])

        self._of_crop = of_crop

    def borrowed_by(self, own: NDArray[np.int64]) -> NDArray[np.int64]:
        own = own[self._claimed[own] >= 0]
        crops, sizes = np.unique(self._claimed[own], return_counts=True)
        found = [own]
        for crop in crops[sizes < WANTED_EXAMPLES]:
            members, tree = self._of_crop(crop)
            ranks = range(1, min(WANTED_EXAMPLES, len(members)) + 1)
            found.append(members[tree.query(self._position_m[own].mean(axis=0), k=ranks)[1]])
        return np.setdiff1d(np.concatenate(found), own)


def estimate_wrong_claims(
    claims: SeasonClaims, claimed: NDArray[np.int32], own: NDArray[np.int64]
) -> Estimate:
    """Known only for the rows `own`. `claimed` is as for `Lenders`."""
    estimate, places = Estimate.unknown(len(claims)), Places.of(claims)
    own = places.ground[np.isin(places.ground, own[claimed[own] >= 0])]
    if not len(own):
        return estimate
    rows = np.concatenate([own, Lenders(places, claimed).borrowed_by(np.sort(own))])
    decisions = np.zeros(len(claims), np.int8) if claims.decisions is None else claims.decisions
    with one_blas_thread():
        region = estimate_region(
            claims.series.take(rows),
            places.points[rows, :3],
            claimed[rows].astype(np.intp),
            decisions[rows],
        )
    for whole, part in zip(estimate, region, strict=True):
        whole[own] = part[: len(own)]
    return estimate


def one_blas_thread() -> threadpool_limits:
    """Tiles fill the cores. Threaded BLAS would fight them, and round differently by machine."""
    return threadpool_limits(1, user_api="blas")

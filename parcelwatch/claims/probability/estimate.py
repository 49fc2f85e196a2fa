"""A whole season, cut into regions so that time and memory grow with the number of parcels."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from parcelwatch.claims.places import Places
from parcelwatch.claims.probability.region import Estimate, estimate_region
from parcelwatch.claims.season import SeasonClaims

MAX_REGION_PARCELS = 8_000
# A region with fewer parcels of a crop borrows the nearest ones from outside.
WANTED_EXAMPLES = 40


def estimate_wrong_claims(claims: SeasonClaims, claimed: NDArray[np.intp]) -> Estimate:
    """`claimed` numbers the crops from 0, with -1 for a claim that is to take no part."""
    estimate = Estimate.unknown(len(claims))
    # By place alone: sorted by altitude first, a region would be scattered over the country.
    places = Places.of(replace(claims, altitude_m=np.zeros(len(claims))))
    route, position_m = places.along_route(claimed >= 0), places.points[:, :3]
    if not len(route):
        return estimate
    decisions = np.zeros(len(claims), np.int8) if claims.decisions is None else claims.decisions
    by_crop = route[np.argsort(claimed[route], kind="stable")]
    members = np.split(by_crop, np.cumsum(np.bincount(claimed[route]))[:-1])
    lenders = [KDTree(position_m[rows]) for rows in members]

    def borrow(crop: int, centre_m: NDArray[np.float64]) -> NDArray[np.intp]:
        ranks = range(1, min(WANTED_EXAMPLES, len(members[crop])) + 1)
        return members[crop][lenders[crop].query(centre_m, k=ranks)[1]]

    def fill_region(own: NDArray[np.intp]) -> None:
        crops, sizes = np.unique(claimed[own], return_counts=True)
        centre_m = position_m[own].mean(axis=0)
        borrowed = [borrow(crop, centre_m) for crop in crops[sizes < WANTED_EXAMPLES]]
        rows = np.concatenate([own, np.setdiff1d(np.concatenate([own, *borrowed]), own)])
        region = estimate_region(
            claims.series.take(rows), position_m[rows], claimed[rows], decisions[rows]
        )
        for whole, part in zip(estimate, region, strict=True):
            whole[own] = part[: len(own)]

    # Regions fill the cores. Threaded BLAS would fight them, and round differently by machine.
    with (
        threadpool_limits(1, user_api="blas"),
        ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool,  # type: ignore[attr-defined]
    ):
        list(pool.map(fill_region, np.array_split(route, -(-len(route) // MAX_REGION_PARCELS))))
    return estimate

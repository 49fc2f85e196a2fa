"""A whole season, cut into regions so that time and memory grow with the number of parcels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from parcelwatch.claims.probability.region import weigh_region
from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.series import Series, offsets_from_counts

MAX_REGION_PARCELS = 8_000
# A region with fewer parcels of a crop borrows the nearest ones from outside.
WANTED_EXAMPLES = 40
EARTH_RADIUS_M = 6_371_000.0


@dataclass(frozen=True)
class Estimate:
    """One value per claim. A claim that took no part has NaN, -1, 0 and NaN."""

    wrong_probability: NDArray[np.float64]
    rival: NDArray[np.intp]  # the likeliest other crop; -1 where there is none
    examples: NDArray[np.intp]  # other parcels of the claimed crop, duplicates left out
    separability: NDArray[np.float64]  # ROC AUC between the claimed crop and the rival


def estimate_wrong_claims(claims: SeasonClaims, claimed: NDArray[np.intp]) -> Estimate:
    """`claimed` numbers the crops from 0, with -1 for a claim that is to take no part."""
    count = len(claims)
    estimate = Estimate(
        np.full(count, np.nan), np.full(count, -1), np.zeros(count, np.intp), np.full(count, np.nan)
    )
    usable = np.flatnonzero(claimed >= 0)
    if not len(usable):
        return estimate
    position_m = _earth_centred_m(claims.longitude, claims.latitude)
    by_crop = usable[np.argsort(claimed[usable], kind="stable")]
    members = np.split(by_crop, np.cumsum(np.bincount(claimed[usable]))[:-1])
    lenders = [(rows, KDTree(position_m[rows])) for rows in members]

    def estimate_region(own: NDArray[np.intp]) -> None:
        crops, sizes = np.unique(claimed[own], return_counts=True)
        centre = position_m[own].mean(axis=0)
        nearest = [
            rows[tree.query(centre, k=range(1, min(WANTED_EXAMPLES, len(rows)) + 1))[1]]
            for rows, tree in (lenders[crop] for crop in crops[sizes < WANTED_EXAMPLES])
        ]
        rows = np.concatenate([own, np.setdiff1d(np.concatenate([own, *nearest]), own)])
        crop = np.searchsorted(crops, claimed[rows])
        belief = weigh_region(_series_of(claims.series, rows), position_m[rows], crop)
        estimate.examples[own] = belief.examples[: len(own)]
        if len(crops) > 1:
            estimate.wrong_probability[own] = belief.wrong_probability[: len(own)]
            estimate.rival[own] = crops[belief.rival[: len(own)]]
            estimate.separability[own] = belief.separability[: len(own)]

    for region in split_into_regions(usable, position_m):
        estimate_region(region)
    return estimate


def split_into_regions(
    rows: NDArray[np.intp], position_m: NDArray[np.float64]
) -> list[NDArray[np.intp]]:
    """Cut across the longest side into regions of equal size."""
    regions = -(-len(rows) // MAX_REGION_PARCELS)
    if regions == 1:
        return [np.sort(rows)]
    places = position_m[rows]
    ordered = rows[np.argsort(places[:, places.std(axis=0).argmax()], kind="stable")]
    halves = np.split(ordered, [len(rows) * (regions // 2) // regions])
    return [region for half in halves for region in split_into_regions(half, position_m)]


def _earth_centred_m(
    longitude: NDArray[np.float64], latitude: NDArray[np.float64]
) -> NDArray[np.float64]:
    east, north = np.radians(longitude), np.radians(latitude)
    axes = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    return EARTH_RADIUS_M * np.column_stack(axes)


def _series_of(series: Series, rows: NDArray[np.intp]) -> Series:
    counts = series.offsets[rows + 1] - series.offsets[rows]
    offsets = offsets_from_counts(counts)
    source = np.repeat(series.offsets[rows] - offsets[:-1], counts) + np.arange(offsets[-1])
    return Series(offsets, series.days[source], series.values[source])

"""Folds that keep a parcel, and its duplicates, out of the models that judge it."""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from parcelwatch.claims.probability.curves import Curves
from parcelwatch.claims.probability.examples import FOLD_COUNT

# Only centres are known here, so an overlap shows as a near centre with nearly the same curve.
SAME_CENTRE_M, SAME_CENTRE_NDVI = 15.0, 0.08
OVERLAP_M, OVERLAP_NDVI = 150.0, 0.03
# A longer chain of lookalikes is a block of real fields, not one field drawn many times.
MAX_OVERLAPPING = 6
# About one holding's fields of a crop. Larger blocks make honest local practice look wrong.
MAX_BLOCK_PARCELS = 12


def duplicate_groups(curves: Curves, position_m: NDArray[np.float64]) -> NDArray[np.intp]:
    """A group number per parcel, shared by parcels that seem to be the same ground."""
    exact = np.hstack([position_m.astype(np.float32), curves.ndvi])
    as_bytes = exact.view(f"V{exact.itemsize * exact.shape[1]}").ravel()
    _, distinct, copy_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    position_m, count = position_m[distinct], len(distinct)

    distance_m, near = KDTree(position_m).query(
        position_m, k=MAX_OVERLAPPING, distance_upper_bound=OVERLAP_M
    )
    left, rank = np.nonzero(near < count)
    right, distance_m = near[left, rank], distance_m[left, rank]
    difference = rms_difference(curves.ndvi, distinct[left], distinct[right])
    same_centre = (distance_m <= SAME_CENTRE_M) & (difference <= SAME_CENTRE_NDVI)

    group = np.arange(count)
    for tier, linked in enumerate([same_centre, same_centre | (difference <= OVERLAP_NDVI)], 1):
        links = coo_array((np.ones(linked.sum()), (left[linked], right[linked])), (count, count))
        chain = connected_components(links, directed=False)[1]
        group = np.where(np.bincount(chain)[chain] <= MAX_OVERLAPPING, tier * count + chain, group)
    return np.unique(group, return_inverse=True)[1][copy_of]


def deal_folds(
    group: NDArray[np.intp], crop: NDArray[np.intp], *, in_blocks: bool
) -> NDArray[np.intp]:
    """Deal groups out crop by crop, so that no fold holds all examples of a rare crop.

    Rows come in an order in which each parcel is near the one before. Dealt one by one,
    neighbours land in different folds; dealt in blocks, they land in the same.
    """
    first = np.sort(np.unique(group, return_index=True)[1])
    first = first[np.argsort(crop[first], kind="stable")]
    crops, sizes = crop[first], np.bincount(crop[first])
    rank = np.arange(len(first)) - (np.cumsum(sizes) - sizes)[crops]
    block = np.clip(sizes / FOLD_COUNT, 1, MAX_BLOCK_PARCELS if in_blocks else 1)
    fold = np.empty(len(first), np.intp)
    fold[group[first]] = (rank // block[crops] + crops) % FOLD_COUNT
    return fold[group]


@njit(cache=True, nogil=True)
def rms_difference(
    ndvi: NDArray[np.float32], left: NDArray[np.intp], right: NDArray[np.intp]
) -> NDArray[np.float64]:
    result = np.empty(len(left))
    for pair in range(len(left)):
        total = 0.0
        for column in range(ndvi.shape[1]):
            total += (ndvi[left[pair], column] - ndvi[right[pair], column]) ** 2
        result[pair] = np.sqrt(total / ndvi.shape[1])
    return result

"""Intra-class rank: is a parcel farther from its peers than they are from each other?"""

from functools import partial

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.chunks import for_each_chunk
from parcelwatch.claims.neighbourhoods import PeerIndex
from parcelwatch.claims.places import Places
from parcelwatch.claims.season import SeasonClaims, crop_codes
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.warping import Curves, costs_around_ring, costs_to_peers

# Parcels share one set of pairs while all their peers together are at most this many times
# those of any one of them.
MAX_POOL_GROWTH = 2.0


def intra_class_ranks(
    claims: SeasonClaims, settings: Settings, *, rows: NDArray[np.int64] | None = None
) -> NDArray[np.float64]:
    """The share of DTW distances among a parcel's peers that lie below its mean distance to them.

    For every parcel, or only `rows`. NaN where the parcel has too few peers or dates.
    """
    places, curves = Places.of(claims), Curves.of(claims.series, settings)
    ranks = np.full(len(claims), np.nan)
    claimed = np.where(claims.series.counts > 0, crop_codes(claims.crops)[0], -1)
    route = places.visiting(rows)
    wanted = claimed[route]
    for crop in np.unique(wanted[wanted >= 0]):
        claimants = places.along_route(claimed == crop)
        if len(claimants) > settings.min_peers:
            index = PeerIndex(places, claimants, settings)
            for_each_chunk(partial(_rank, curves, index, settings, ranks), route[wanted == crop])
    return ranks if rows is None else ranks[rows]


def _rank(
    curves: Curves,
    index: PeerIndex,
    settings: Settings,
    ranks: NDArray[np.float64],
    targets: NDArray[np.int64],
) -> None:
    found = index.neighbourhoods(targets)
    peers, costs = costs_to_peers(curves, targets, index.rows, found)
    counts, mean_costs = _mean_costs(peers, costs)
    ranked = (found.counts >= settings.min_peers) & (counts >= 2)
    targets, peers = targets[ranked], peers[ranked]
    counts, mean_costs = counts[ranked], mean_costs[ranked]

    random = np.random.default_rng(0)
    place_in_ring = np.full(len(ranks), -1, dtype=np.int32)
    pool = np.empty(int((MAX_POOL_GROWTH + 1) * peers.shape[1]), dtype=np.int64)
    start = 0
    while start < len(targets):
        sharing, size = _pool_peers(peers[start:], counts[start:], place_in_ring, pool)
        group = slice(start, start + sharing)
        # Pairing each parcel of a shuffled ring with the next few gives a sample in which all
        # take an equal part. Going half way round gives every pair.
        ring = random.permutation(pool[:size])
        fewest = int(counts[group].min())
        shifts = -(-settings.rank_sample_pairs * (size - 1) // (fewest * (fewest - 1)))
        pair_costs = costs_around_ring(curves, ring, min(shifts, size // 2))
        place_in_ring[ring] = np.arange(size)
        _share_below(
            pair_costs, place_in_ring, peers[group], mean_costs[group], targets[group], ranks
        )
        place_in_ring[ring] = -1
        start += sharing


@njit(cache=True, nogil=True, error_model="numpy")
def _mean_costs(
    peers: NDArray[np.int32], costs: NDArray[np.float32]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Strike out peers at no known distance; count the rest, and square their mean distance."""
    counts, mean_costs = np.empty(len(peers), np.int64), np.empty(len(peers), np.float64)
    for target in range(len(peers)):
        count, total = 0, 0.0
        for seat in range(peers.shape[1]):
            if costs[target, seat] < np.inf:
                count += 1
                total += np.sqrt(np.float64(costs[target, seat]))
            else:
                peers[target, seat] = -1
        counts[target], mean_costs[target] = count, (total / count) ** 2
    return counts, mean_costs


@njit(cache=True, nogil=True)
def _pool_peers(
    peers: NDArray[np.int32],
    counts: NDArray[np.int64],
    place: NDArray[np.int32],
    pool: NDArray[np.int64],
) -> tuple[int, int]:
    """Pool the peers of as many leading targets as may share; return both numbers."""
    size, fewest = 0, counts[0]
    for target in range(len(peers)):
        grown = size
        for seat in range(peers.shape[1]):
            peer = peers[target, seat]
            if peer >= 0 and place[peer] < 0:
                place[peer], pool[grown] = grown, peer
                grown += 1
        fewest = min(fewest, counts[target])
        if grown > MAX_POOL_GROWTH * fewest:
            for at in range(size, grown):
                place[pool[at]] = -1
            return target, size
        size = grown
    return len(peers), size


@njit(cache=True, nogil=True, error_model="numpy")
def _share_below(
    pair_costs: NDArray[np.float32],
    place_in_ring: NDArray[np.int32],
    peers: NDArray[np.int32],
    mean_costs: NDArray[np.float64],
    targets: NDArray[np.int64],
    ranks: NDArray[np.float64],
) -> None:
    """Count only the pairs of which both are the target's own peers."""
    shifts, size = pair_costs.shape
    is_peer = np.empty(2 * size, np.uint8)
    for target in range(len(targets)):
        is_peer[:] = 0
        for seat in range(peers.shape[1]):
            if peers[target, seat] >= 0:
                place = place_in_ring[peers[target, seat]]
                is_peer[place] = is_peer[place + size] = 1
        mean_cost = np.float32(mean_costs[target])
        pairs = below = 0
        for shift in range(shifts):
            partner = is_peer[shift + 1 :]
            # Half way round an even ring, each pair comes up twice.
            for at in range(size // 2 if 2 * (shift + 1) == size else size):
                both = is_peer[at] & partner[at]
                pairs += both
                below += both & (pair_costs[shift, at] < mean_cost)
        ranks[targets[target]] = below / pairs

"""The neighbours, of any crop, whose curves are most like a parcel's own."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.chunks import for_each_chunk
from parcelwatch.claims.neighbourhoods import PeerIndex
from parcelwatch.claims.places import Places
from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.warping import Curves, costs_to_peers


def nearest_peers(
    claims: SeasonClaims, settings: Settings, *, rows: NDArray[np.int64] | None = None
) -> NDArray[np.int64]:
    """For every parcel, or only `rows`: row numbers by rising DTW distance, then by id.

    They are padded with -1. Every neighbour is warped.
    """
    places, curves = Places.of(claims), Curves.of(claims.series, settings)
    observed = claims.series.counts > 0
    index = PeerIndex(places, places.along_route(observed), settings)
    nearest = np.full((len(claims), settings.nearest_peer_count), -1)

    def search(targets: NDArray[np.int64]) -> None:
        peers, costs = costs_to_peers(curves, targets, index.rows, index.neighbourhoods(targets))
        _keep_cheapest(targets, peers, costs, nearest)

    route = places.visiting(rows)
    for_each_chunk(search, route[observed[route]])
    return nearest if rows is None else nearest[rows]


@njit(cache=True, nogil=True)
def _keep_cheapest(
    targets: NDArray[np.int64],
    peers: NDArray[np.int32],
    costs: NDArray[np.float32],
    nearest: NDArray[np.int64],
) -> None:
    wanted = nearest.shape[1]
    kept = np.empty(wanted, np.float64)
    for target in range(len(targets)):
        best = nearest[targets[target]]
        kept[:] = np.inf
        for seat in range(peers.shape[1]):
            cost, peer, place = costs[target, seat], peers[target, seat], wanted
            # An infinite cost ties only with an empty place, whose row of -1 it cannot precede.
            while place and (
                cost < kept[place - 1] or (cost == kept[place - 1] and peer < best[place - 1])
            ):
                place -= 1
                if place + 1 < wanted:
                    kept[place + 1], best[place + 1] = kept[place], best[place]
            if place < wanted:
                kept[place], best[place] = cost, peer

"""Cuts a season into tiles, each of which can be judged alone with the parcels around it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parcelwatch.claims.chunks import chunks_of
from parcelwatch.claims.neighbourhoods import PeerIndex
from parcelwatch.claims.places import Figures, Places, ground_route
from parcelwatch.claims.probability.estimate import Lenders
from parcelwatch.claims.season import SeasonClaims, crop_codes
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.votes import GROUP_PARCELS

# The crop models learn from one tile at a time, so time and memory grow as the parcels do.
TILE_PARCELS = 8_000
# A parcel that was never observed teaches nothing and costs little.
UNOBSERVED_WEIGHT = 1 / 8

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Tile:
    claims: SeasonClaims  # its own, and those around it
    own: Rows


def cut_tiles(longitude: Figures, latitude: Figures, observed: NDArray[np.bool_]) -> list[Rows]:
    """Even stretches of the ground route. Neither crops nor the number of workers have a say."""
    route = ground_route(longitude, latitude)
    weight = np.cumsum(np.where(observed[route], 1, UNOBSERVED_WEIGHT))
    total = weight.max(initial=1)
    count = int(np.ceil(total / TILE_PARCELS))
    ends = weight.searchsorted(total * np.arange(1, count) / count)
    return [np.sort(rows) for rows in np.split(route, ends // GROUP_PARCELS * GROUP_PARCELS)]


class Surroundings:
    """Finds what a tile needs of the rest of the season.

    That is just its parcels' peers and the examples that it borrows. A halo as wide as the search
    radius would hold most of a small country.
    """

    def __init__(
        self, places: Places, crops: NDArray[np.object_], dates: Rows, settings: Settings
    ) -> None:
        """`dates` counts each parcel's usable observations."""
        claimed, names = crop_codes(crops)
        observed = places.along_route(dates > 0)
        observed_claims = claimed[observed]
        by_crop = (observed[observed_claims == crop] for crop in range(len(names)))
        self._indexes = [PeerIndex(places, rows, settings) for rows in (observed, *by_crop)]
        self._lenders = Lenders(places, np.where(dates >= settings.min_dates, claimed, -1))
        self._step_on_route = np.argsort(places.route)

    def with_halo(self, own: Rows) -> Rows:
        needed = np.zeros(len(self._step_on_route), np.bool_)
        needed[own] = needed[self._lenders.borrowed_by(own)] = True
        if not needed.all():
            route = own[np.argsort(self._step_on_route[own])]
            for targets in chunks_of(route):
                for index in self._indexes:
                    found = index.neighbourhoods(targets)
                    changes = found.changes[: found.offsets[-1]]
                    needed[index.rows[changes[changes >= 0]]] = True
        return np.flatnonzero(needed)

"""Where parcels lie, and an order in which each is close to the one before."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.season import SeasonClaims

WGS84_AXIS_M = 6_378_137.0
WGS84_ECCENTRICITY_SQUARED = 6.694_379_990_14e-3
STOREY_M = 50.0
CURVE_CELLS = 1 << 26  # around the equator: under a metre each

Figures = NDArray[np.float64]


@dataclass(frozen=True)
class Places:
    """Earth-centred positions, which have no seam at the antimeridian or the poles.

    The straight line between two of them is about a metre short of the geodesic at 100 km.
    """

    points: NDArray[np.float64]  # a row per parcel: x, y, z and altitude, in metres
    route: NDArray[np.int64]  # all rows: by storey of altitude, then as `ground`
    ground: NDArray[np.int64]  # see `ground_route`

    @classmethod
    def of(cls, claims: SeasonClaims) -> Self:
        return cls.at(claims.longitude, claims.latitude, claims.altitude_m)

    @classmethod
    def at(cls, east: Figures, north: Figures, altitude_m: Figures) -> Self:
        longitude, latitude = np.radians(east), np.radians(north)
        normal = WGS84_AXIS_M / np.sqrt(1 - WGS84_ECCENTRICITY_SQUARED * np.sin(latitude) ** 2)
        x = normal * np.cos(latitude) * np.cos(longitude)
        y = normal * np.cos(latitude) * np.sin(longitude)
        z = normal * (1 - WGS84_ECCENTRICITY_SQUARED) * np.sin(latitude)
        ground = ground_route(east, north)
        route = ground[np.argsort(np.floor(altitude_m[ground] / STOREY_M), kind="stable")]
        return cls(np.column_stack([x, y, z, altitude_m]), route, ground)

    def along_route(self, wanted: NDArray[np.bool_]) -> NDArray[np.int64]:
        return self.route[wanted[self.route]]

    def visiting(self, rows: NDArray[np.int64] | None) -> NDArray[np.int64]:
        """`rows` in the order of the route. None stands for all."""
        return self.route if rows is None else self.route[np.isin(self.route, rows)]


def ground_route(longitude: Figures, latitude: Figures) -> NDArray[np.int64]:
    """All rows along a Hilbert curve, whatever their altitude."""
    east, north = (
        ((degrees + 180) % 360 / 360 * CURVE_CELLS).astype(np.int64)
        for degrees in (longitude, latitude)
    )
    return np.argsort(_hilbert_keys(east, north), kind="stable")


@njit(cache=True, nogil=True)
def _hilbert_keys(east: NDArray[np.int64], north: NDArray[np.int64]) -> NDArray[np.int64]:
    keys = np.empty(len(east), np.int64)
    for point in range(len(east)):
        x, y, key = east[point], north[point], 0
        half = CURVE_CELLS // 2
        while half:
            right, upper = int(x & half != 0), int(y & half != 0)
            key = 4 * key + ((3 * right) ^ upper)
            if not upper:
                x, y = (~y, ~x) if right else (y, x)
            half //= 2
        keys[point] = key
    return keys

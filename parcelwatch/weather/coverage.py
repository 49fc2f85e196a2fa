"""Which station is near enough, in distance and height, to stand for a place."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from parcelwatch.weather.station import Station

EARTH_RADIUS_M = 6_371_008.8


def distances_m(
    longitude: ArrayLike, latitude: ArrayLike, to_longitude: ArrayLike, to_latitude: ArrayLike
) -> NDArray[np.float64]:
    chords = _on_sphere(longitude, latitude) - _on_sphere(to_longitude, to_latitude)
    return _arc_m(np.linalg.norm(chords, axis=-1))


def nearest_stations(
    longitude: ArrayLike,
    latitude: ArrayLike,
    altitude_m: ArrayLike,
    stations: Sequence[Station],
    *,
    max_distance_m: float = 10_000,
    max_climb_m: float = 200,
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each place's index in `stations` and distance, or -1 and NaN. Unknown altitudes pass."""
    places = np.atleast_2d(_on_sphere(longitude, latitude))
    heights_m = np.broadcast_to(np.asarray(altitude_m, float), len(places))
    chosen, apart_m = np.full(len(places), -1), np.full(len(places), np.nan)
    spots = np.array([(s.longitude, s.latitude, s.altitude_m) for s in stations], float)
    spots = spots.reshape(-1, 3)
    tree = KDTree(_on_sphere(spots[:, 0], spots[:, 1]))
    seeking = np.flatnonzero(np.isfinite(places).all(axis=1))
    count = 1
    while len(seeking) and count < 2 * len(stations):
        chords, found = tree.query(places[seeking], range(1, min(count, len(stations)) + 1))
        found_m = _arc_m(chords)
        in_reach = found_m <= max_distance_m
        fit = in_reach & ~(abs(spots[found, 2] - heights_m[seeking, None]) > max_climb_m)
        served = fit.any(axis=1)
        first = served, fit.argmax(axis=1)[served]
        chosen[seeking[served]], apart_m[seeking[served]] = found[first], found_m[first]
        seeking, count = seeking[~served & in_reach[:, -1]], 2 * count
    return chosen, apart_m


def _on_sphere(longitude: ArrayLike, latitude: ArrayLike) -> NDArray[np.float64]:
    east, north = np.broadcast_arrays(np.radians(longitude), np.radians(latitude))
    return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], -1)


def _arc_m(chords: NDArray[np.float64]) -> NDArray[np.float64]:
    return 2 * EARTH_RADIUS_M * np.arcsin(np.minimum(chords / 2, 1))

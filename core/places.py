"""Boxes in longitude and latitude, which the spatial index can answer."""

import math

Box = tuple[float, float, float, float]  # west, south, east, north

SHORTEST_DEGREE_M = 110_000


def split_at_antimeridian(west: float, south: float, east: float, north: float) -> list[Box]:
    """A box whose west edge lies east of its east edge crosses the antimeridian."""
    if west <= east:
        return [(west, south, east, north)]
    return [(west, south, 180, north), (-180, south, east, north)]


def boxes_around(longitude: float, latitude: float, radius_m: float) -> list[Box]:
    reach = radius_m / SHORTEST_DEGREE_M
    south, north = max(latitude - reach, -90), min(latitude + reach, 90)
    width = reach / math.cos(math.radians(max(-south, north)))
    if width >= 180:
        return [(-180, south, 180, north)]
    west, east = (math.remainder(longitude + side, 360) for side in (-width, width))
    return split_at_antimeridian(west, south, east, north)

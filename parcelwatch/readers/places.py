"""Judges whether coordinates put parcels in a believable place."""

from functools import cache
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import NDArray
from pyproj import CRS

from parcelwatch.readers.report import Mask

Degrees = NDArray[np.float64]

# West, south, east and north.
EUROPE = (-25, 34.5, 41, 72)
ATLANTIC_ISLANDS = (-32, 14, -13, 40)  # too small for the map of land
# Europe, swapped, lands in these two. Registers from the first are rare; from the second, not.
SOMALIA_AND_ARABIA = (42.5, -10, 61, 24)
EAST_AFRICA = (34.5, -10, 42.5, 24)
FARMED_LATITUDES = (-56, 72)
BORDER_MARGIN_DEGREES = 0.25


def likelier_swapped(crs: CRS, read: Degrees, swapped: Degrees) -> Mask:
    """Where swapping x and y gives a more believable place.

    Both arrays hold a row of longitudes and a row of latitudes.
    """
    fits, would_fit = (
        near_area_of_use(crs, x, y, BORDER_MARGIN_DEGREES) for x, y in (read, swapped)
    )
    suspect = would_fit & ~fits
    if crs.is_geographic:
        doubtful = would_fit & ~_within(EUROPE, *read) & ~_within(ATLANTIC_ISLANDS, *read)
        here, there = read[:, doubtful], swapped[:, doubtful]
        mirrored = _within(SOMALIA_AND_ARABIA, *here) & _within(EUROPE, *there)
        suspect[doubtful] |= on_land(*there) & (mirrored | ~on_land(*here))
    return suspect


def mirrors_europe(crs: CRS, read: Degrees) -> Mask:
    """Where both places are believable: East Africa, or Iberia and Italy."""
    return _within(EAST_AFRICA, *read) & on_land(*read[::-1]) & crs.is_geographic


def near_area_of_use(crs: CRS, longitude: Degrees, latitude: Degrees, margin: float) -> Mask:
    area = crs.area_of_use
    if area is None and (code := crs.to_epsg()):  # a .prj file carries no area of its own
        area = CRS.from_epsg(code).area_of_use
    if area is None:
        return np.isfinite(longitude) & (np.abs(latitude) <= 90)
    width = (area.east - area.west) % 360 or 360
    with np.errstate(invalid="ignore"):
        along = (longitude - area.west + margin) % 360 <= width + 2 * margin
    return along & (latitude >= area.south - margin) & (latitude <= area.north + margin)


def on_land(longitude: Degrees, latitude: Degrees) -> Mask:
    """On or near land that can be farmed. Small islands are not known."""
    south, north = FARMED_LATITUDES
    farmed = (latitude > south) & (latitude < north)
    return farmed & shapely.contains_xy(_land(), longitude, latitude)


def _within(box: tuple[float, ...], longitude: Degrees, latitude: Degrees) -> Mask:
    west, south, east, north = box
    return (longitude > west) & (longitude < east) & (latitude > south) & (latitude < north)


@cache
def _land() -> shapely.Geometry:
    """Natural Earth's 1:110m countries (public domain), merged and widened by half a degree."""
    land = shapely.from_wkt(Path(__file__).with_name("land.wkt").read_text())
    shapely.prepare(land)
    return land

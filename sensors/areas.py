"""The areas that risks are asked for. Each is a condition in SQL, and a quick test of boxes."""

from typing import Protocol

import numpy as np
import pyproj
import shapely
from django.contrib.gis.geos import GEOSGeometry, Polygon
from django.db.models import BooleanField, Func, Q, TextField, Value
from numpy.typing import NDArray

from core.places import Box, boxes_around

OUTSIDE, UNSURE, INSIDE = np.uint8(0), np.uint8(1), np.uint8(2)
EARTH = pyproj.Geod(ellps="WGS84")
LONGEST_DEGREE_M = 111_700

Edges = NDArray[np.float64]  # four rows: west, south, east, north
Sides = NDArray[np.uint8]


class Area(Protocol):
    def touching(self, field: str) -> Q: ...

    def sides(self, edges: Edges) -> Sides:
        """Where each box lies. `UNSURE` is always allowed."""


class Boxes:
    def __init__(self, boxes: list[Box]) -> None:
        self.boxes = boxes

    def touching(self, field: str, lookup: str = "intersects") -> Q:
        each = ((f"{field}__{lookup}", Polygon.from_bbox(box)) for box in self.boxes)
        return Q(*each, _connector=Q.OR)

    def sides(self, edges: Edges) -> Sides:
        west, south, east, north = edges
        sides = np.full(len(west), OUTSIDE)
        for left, bottom, right, top in self.boxes:
            touches = (west <= right) & (east >= left) & (south <= top) & (north >= bottom)
            within = (west >= left) & (east <= right) & (south >= bottom) & (north <= top)
            sides = np.maximum(sides, touches.view(np.uint8) + within)
        return sides


class Outline:
    def __init__(self, outline: GEOSGeometry) -> None:
        self.outline, self.shape = outline, shapely.from_wkb(bytes(outline.wkb))
        self.around = Boxes([self.shape.bounds])
        shapely.prepare(self.shape)

    def touching(self, field: str) -> Q:
        return Q((f"{field}__intersects", self.outline))

    def sides(self, edges: Edges) -> Sides:
        sides = self.around.sides(edges)
        near = np.flatnonzero(sides)
        boxes = shapely.box(*edges[:, near])
        sides[near] = touches = shapely.intersects(self.shape, boxes)
        sides[near[touches]] += shapely.contains_properly(self.shape, boxes[touches])
        return sides


class Circle:
    """A parcel is measured to its nearest edge."""

    def __init__(self, centre: tuple[float, float], radius_m: float) -> None:
        self.centre, self.radius_m = centre, radius_m
        self.around = Boxes(boxes_around(*centre, radius_m))

    def touching(self, field: str) -> Q:
        """The database's index answers the boxes, and only what they hold is measured."""
        centre = Func(*self.centre, function="ST_Point", output_field=TextField())
        places = (Func(place, function="geography") for place in (field, centre))
        return self.around.touching(field, "bboverlaps") & Q(
            Func(*places, Value(self.radius_m), function="ST_DWithin", output_field=BooleanField())
        )

    def sides(self, edges: Edges) -> Sides:
        sides = self.around.sides(edges)
        near = np.flatnonzero(sides)
        west, south, east, north = edges[:, near]
        longitude, latitude = (np.full(len(near), axis) for axis in self.centre)
        middle = ((south + north) / 2).clip(-90, 90)
        *_, apart_m = EARTH.inv(longitude, latitude, (west + east) / 2, middle)
        widest = np.cos(np.radians(np.clip(0, south, north)))
        reach_m = np.hypot((east - west) * widest, north - south) / 2 * LONGEST_DEGREE_M + 1
        touches, within = (apart_m + side * reach_m <= self.radius_m for side in (-1, 1))
        sides[near] = touches.view(np.uint8) + within
        return sides

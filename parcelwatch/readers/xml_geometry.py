"""Builds geometries from GML 2, GML 3 and KML, whose elements are much alike."""

import re
from xml.etree.ElementTree import Element

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.errors import ShapelyError

POLYGONS = frozenset({"Polygon", "PolygonPatch"})
LINES = frozenset({"LineString", "Curve"})
GEOMETRIES = frozenset(
    {"Point", "Polygon", "Surface", "CompositeSurface", "OrientableSurface", *LINES}
    | {f"Multi{kind}" for kind in ("Point", "LineString", "Curve", "Polygon", "Surface")}
    | {"MultiGeometry"}
)
CURVED = ("Arc", "Circle", "CubicSpline", "BSpline", "Bezier", "Clothoid", "OrientableCurve")
SHELLS = ("exterior", "outerBoundaryIs")
HOLES = ("interior", "innerBoundaryIs")


class CurvedError(Exception):
    """The geometry has arcs, whose control points alone would give a wrong outline."""


def build_geometry(
    element: Element, *, dimension: int = 2, north_first: bool = False
) -> shapely.Geometry | None:
    """The polygons in `element`, or else its points, or else its lines. None if it is broken."""
    parts = list(element.iter())
    if any(part.tag.startswith(CURVED) for part in parts):
        raise CurvedError
    if any(part.tag.endswith("Member") and not len(part) for part in parts):
        return None  # a part is only linked to, so the rest would be too small a parcel

    def positions(holder: Element) -> NDArray[np.float64]:
        points = np.concatenate(
            [
                _numbers(listed, dimension)
                for listed in holder.iter()
                if listed.tag in ("posList", "pos", "coordinates", "coord")
            ]
        )
        if north_first:
            points[:, [0, 1]] = points[:, [1, 0]]
        # KML writers pad flat outlines with a height of 0.
        return points if points[:, 2:].any() else points[:, :2]

    def polygon(part: Element) -> shapely.Polygon:
        [shell] = [ring for side in part if side.tag in SHELLS for ring in side]
        holes = [ring for side in part if side.tag in HOLES for ring in side]
        return shapely.Polygon(positions(shell), [positions(hole) for hole in holes])

    try:
        dimension = next(
            (int(part.attrib["srsDimension"]) for part in parts if "srsDimension" in part.attrib),
            dimension,
        )
        with np.errstate(invalid="ignore"):
            if polygons := [polygon(part) for part in parts if part.tag in POLYGONS]:
                return polygons[0] if len(polygons) == 1 else shapely.multipolygons(polygons)
            if points := [shapely.Point(positions(part)) for part in element.iter("Point")]:
                return points[0] if len(points) == 1 else shapely.multipoints(points)
            return shapely.LineString(positions(element))
    except (ValueError, IndexError, OverflowError, ShapelyError):
        return None


def _numbers(listed: Element, dimension: int) -> NDArray[np.float64]:
    text = " ".join(listed.itertext())
    if listed.tag == "coordinates":
        marks = listed.get("decimal", ".") + listed.get("cs", ",") + listed.get("ts", " ")
        tuples = re.sub(
            r" ?, ?", ",", " ".join(text.translate(str.maketrans(marks, "., ")).split())
        )
        return np.array([position.split(",") for position in tuples.split()], dtype=float)
    values = np.array(text.split(), dtype=float)
    return values.reshape(-1, dimension if listed.tag == "posList" else len(values))

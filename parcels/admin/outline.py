"""A parcel's outline as inline SVG. Django's GIS widget would load a map from a CDN."""

import math

import shapely
from django.template.loader import render_to_string

from parcels.models import Parcel

SIDE_PX = 160


def outline(parcel: Parcel) -> str:
    context = {"parcel": parcel, "path": _svg_path(parcel)}
    return render_to_string("parcels/outline.html", context)


def _svg_path(parcel: Parcel) -> str:
    """North up and true to shape, centred on the origin. Empty for a point."""
    polygons = shapely.get_parts(shapely.from_wkb(bytes(parcel.geometry.wkb)))
    west, south, east, north = parcel.geometry.extent
    narrowing = math.cos(math.radians(parcel.latitude))
    span = max((east - west) * narrowing, north - south)
    centre = ((west + east) / 2, (south + north) / 2)
    rings = (
        (shapely.get_coordinates(ring) - centre) * (narrowing, -1) * SIDE_PX / span
        for ring in shapely.get_rings(polygons)
    )
    return "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in ring) + "Z" for ring in rings)

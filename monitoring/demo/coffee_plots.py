"""Invented coffee plots on three hills, with what their growers and scouts know of them."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

import geopandas as gpd
import numpy as np
import shapely

METRES_PER_DEGREE = 111_000
HILL_RADIUS_M = 520
PLOTS_PER_HOLDING = 5
VISITS, VISIT_EVERY_DAYS, LEAVES = 12, 14, 120


class Hill(NamedTuple):
    name: str
    longitude: float
    latitude: float
    summit_m: float
    plots: int


CLOUD_RIDGE = Hill("Cloud ridge", -83.702, 9.903, 1290, 38)
LEE_SLOPE = Hill("Lee slope", -83.6905, 9.8985, 1060, 30)
# Too far above either station for its weather to count.
HIGH_PEAK = Hill("High peak", -83.6925, 9.9085, 1680, 12)
HILLS = [CLOUD_RIDGE, LEE_SLOPE, HIGH_PEAK]


def plots() -> gpd.GeoDataFrame:
    rng = np.random.default_rng(8)
    rows = [row for hill in HILLS for row in _plots_on(hill, rng)]
    frame = gpd.GeoDataFrame(rows, crs=4326)
    return frame.assign(parcel_id=[f"CAFE-{at + 1:03}" for at in frame.index], crop="coffee")


def _plots_on(hill: Hill, rng: np.random.Generator) -> Iterator[dict[str, object]]:
    radius_m = HILL_RADIUS_M * np.sqrt(hill.plots / CLOUD_RIDGE.plots)
    turns = np.arange(hill.plots)
    spiral = np.sqrt((turns + 0.5) / hill.plots) * np.exp(2.4j * turns)
    centres = radius_m * np.c_[spiral.real, spiral.imag] + rng.normal(0, 28, (hill.plots, 2))
    points = shapely.multipoints(centres)
    farmed = points.convex_hull.buffer(60, quad_segs=2)
    cells = shapely.voronoi_polygons(points, extend_to=farmed, ordered=True)
    for at, cell in enumerate(cells.geoms):
        outline = cell.intersection(farmed).buffer(-rng.uniform(4, 14), join_style="mitre")
        yield {
            "holding": f"{hill.name} farm {at // PLOTS_PER_HOLDING + 1}",
            "altitude": round(hill.summit_m - 130 * abs(spiral[at])),
            "geometry": shapely.transform(
                outline, lambda metres: metres / METRES_PER_DEGREE + (hill.longitude, hill.latitude)
            ),
        }


def site_values(rng: np.random.Generator) -> dict[str, float]:
    """Some were never measured."""
    values = {
        "density": round(rng.normal(6200, 1100), -2),
        "shade": round(rng.uniform(5, 48)),
        "ph": round(rng.normal(5.6, 0.45), 1),
    }
    return {key: value for key, value in values.items() if rng.random() > 0.08}


def visits(rng: np.random.Generator, today: date) -> Iterator[tuple[date, int]]:
    """Each visit's date and leaves with rust, out of LEAVES, in an epidemic that builds up."""
    ceiling, lag_days = rng.uniform(0.1, 0.5), int(rng.integers(1, 8))
    for visit in range(VISITS):
        days_ago = lag_days + VISIT_EVERY_DAYS * visit
        share = 0.01 + ceiling / (1 + np.exp((days_ago - 45) / 30))
        yield today - timedelta(days=days_ago), int(rng.binomial(LEAVES, share))

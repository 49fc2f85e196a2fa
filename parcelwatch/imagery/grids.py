"""The pixel grid of a raster, and where outlines lie on it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import NDArray
from pyproj import CRS, Transformer

from parcelwatch.errors import InputError
from parcelwatch.imagery.rasters import without_secrets

Floats = NDArray[np.float64]
Rows = NDArray[np.int64]
Outlines = NDArray[np.object_]

DEGREES = "EPSG:4326"
SEARCH_MARGIN_DEGREES = 0.01  # a grid's sides are curves in degrees


@dataclass(frozen=True)
class Grid:
    crs: str
    left: float
    top: float
    step_x: float
    step_y: float  # negative when north is up
    width: int
    height: int

    @classmethod
    def of(cls, dataset: Any, address: str) -> Self:
        place = dataset.transform
        name = without_secrets(address)
        crs = dataset.crs
        if not crs or not (crs.is_projected or crs.is_geographic) or place.is_identity:
            raise InputError(name, "the raster does not say where it lies; give it a CRS")
        if place.b or place.d:
            raise InputError(name, "the raster is rotated; warp it so that north is up")
        return cls(crs.to_wkt(), place.c, place.f, place.a, place.e, dataset.width, dataset.height)

    @cached_property
    def from_degrees(self) -> Transformer:
        return Transformer.from_crs(DEGREES, self.crs, always_xy=True)

    def to_pixels(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Columns and lines, in which the first pixel reaches from 0 to 1."""
        return (x - self.left) / self.step_x, (y - self.top) / self.step_y

    def to_map(self, columns: NDArray[Any], lines: NDArray[Any]) -> tuple[Floats, Floats]:
        return self.left + columns * self.step_x, self.top + lines * self.step_y

    def _extent_degrees(self) -> tuple[float, float, float, float]:
        xs = sorted([self.left, self.left + self.width * self.step_x])
        ys = sorted([self.top, self.top + self.height * self.step_y])
        return self.from_degrees.transform_bounds(xs[0], ys[0], xs[1], ys[1], direction="INVERSE")

    def near(self, boxes: Floats) -> Rows:
        """The positions of the boxes, in degrees, that may touch the grid."""
        west, south, east, north = self._extent_degrees()
        margin = SEARCH_MARGIN_DEGREES
        after, before = boxes[:, 2] >= west - margin, boxes[:, 0] <= east + margin
        along = after & before if west <= east else after | before  # across the antimeridian
        return np.flatnonzero(
            along & (boxes[:, 3] >= south - margin) & (boxes[:, 1] <= north + margin)
        )

    @cached_property
    def metric(self) -> tuple[Transformer, Transformer]:
        """From degrees to true metres, and from those to the grid's CRS."""
        crs = CRS(self.crs)
        if not crs.utm_zone:
            west, south, east, north = self._extent_degrees()
            crs = CRS(proj="sterea", lon_0=(west + east) / 2, lat_0=(south + north) / 2)
        return (
            Transformer.from_crs(DEGREES, crs, always_xy=True),
            Transformer.from_crs(crs, self.crs, always_xy=True),
        )


def projected(outlines: Outlines, transformer: Transformer) -> Outlines:
    moved: Outlines = shapely.transform(outlines, transformer.transform, interleaved=False)
    return moved

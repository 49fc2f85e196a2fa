"""The altitude of parcels, from an elevation model."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from parcelwatch.errors import InputError
from parcelwatch.imagery.footprints import rasterise
from parcelwatch.imagery.grids import Floats, Grid, Outlines
from parcelwatch.imagery.layers import Quantity
from parcelwatch.imagery.rasters import open_band
from parcelwatch.imagery.scanlines import COUNT, SUM
from parcelwatch.imagery.scenes import Band

MAX_HEIGHT_M = 9_000.0  # also keeps out -9999 and -32768 where they are not declared
MIN_HEIGHT_M = -500.0


def altitudes_m(outlines: Outlines, dem: str) -> Floats:
    """The mean height in each outline, NaN where unknown. `dem` is a GeoTIFF or a folder."""
    tiles = [_heights(path) for path in _files(Path(dem))]
    _require_distinct(tiles, dem)
    outlines = np.asarray(outlines, object)
    heights = _means(outlines, tiles)
    # A parcel may fall between the pixel centres of a coarse model.
    missed = np.isnan(heights)
    heights[missed] = _means(shapely.point_on_surface(outlines[missed]), tiles)
    return np.where(heights >= MIN_HEIGHT_M, heights, np.nan)


def _files(dem: Path) -> list[Path]:
    if dem.is_file():
        return [dem]
    if not dem.is_dir():
        raise InputError(str(dem), "there is no such file or folder")
    found = sorted(path for path in dem.rglob("*") if path.suffix.lower() in (".tif", ".tiff"))
    if not found:
        raise InputError(str(dem), "the folder holds no GeoTIFF")
    return found


def _heights(path: Path) -> Quantity:
    band = Band(str(path.absolute()), "GTiff")
    with open_band(band) as dataset:
        band = replace(band, scale=dataset.scales[0], offset=dataset.offsets[0])
    return Quantity(band, MAX_HEIGHT_M)


def _require_distinct(tiles: list[Quantity], dem: str) -> None:
    """Models come with water and quality masks on the same grid, which would pass for heights."""
    names: dict[Grid, str] = {}
    for tile in tiles:
        grid, name = tile.grid(), Path(tile.band.address).name
        if grid in names:
            raise InputError(
                dem,
                f"{names[grid]} and {name} cover the same ground; "
                "give the file of heights, or a folder with nothing else",
            )
        names[grid] = name


def _means(outlines: Outlines, tiles: list[Quantity]) -> Floats:
    boxes = shapely.bounds(outlines)
    sums, counts = np.zeros((2, len(outlines)))
    for tile in tiles:
        grid = tile.grid()
        footprints = rasterise(outlines, grid.near(boxes), grid, buffer_m=0)
        totals = tile.totals(footprints.cells, len(footprints.rows))
        sums[footprints.rows] += totals[:, SUM]
        counts[footprints.rows] += totals[:, COUNT]
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))

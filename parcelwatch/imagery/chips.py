"""Small pictures of what the satellite saw, on one scale so that dates can be compared."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image, ImageDraw

from parcelwatch.imagery.extraction import Extractor
from parcelwatch.imagery.grids import Floats, Grid
from parcelwatch.imagery.layers import Layer, Quantity, open_layers
from parcelwatch.imagery.scenes import Scene

CHIP_PIXELS = 256
MIN_SCENE_PIXELS = 24
SURROUNDINGS = 1.5  # the chip's side over the parcel's
WHITE_REFLECTANCE = 0.3
GAMMA = 1.6
NDVI_STOPS = (0.0, 0.2, 0.45, 0.7, 0.9)
NDVI_COLOURS = ((120, 85, 60), (190, 150, 100), (225, 220, 130), (90, 165, 70), (10, 80, 40))
NO_DATA_COLOUR = (128, 128, 128)
STROKES = (("black", 4), ("white", 2))  # shows on any ground
POINT_RADIUS = 8


@dataclass(frozen=True)
class Chip:
    png: bytes
    data_share: float


def render_chips(scenes: Sequence[Scene], outline: shapely.Geometry) -> bytes | None:
    """A PNG from the best of a day's scenes, or None if none covers the outline (EPSG:4326)."""
    if len(scenes) > 1:
        found = Extractor(np.array([outline]), buffer_m=0).observe(scenes, warn=lambda text: None)
        scenes = [scenes[at] for at in found.scene] or scenes
    chips = []
    for scene in scenes:
        with chip_painter(scene) as paint:
            chips.append(paint(outline))
    best = max(filter(None, chips), key=lambda chip: chip.data_share, default=None)
    return best.png if best else None


@contextmanager
def chip_painter(scene: Scene) -> Iterator[Callable[[shapely.Geometry], Chip | None]]:
    """Keeps a scene open for many outlines."""
    quantity = Quantity.ndvi(scene)
    true_colour = scene.red and scene.green and scene.blue
    bands = [scene.red, scene.green, scene.blue] if true_colour else [quantity.band, quantity.nir]
    with open_layers(bands) as layers:
        yield lambda outline: _paint([layer for layer in layers if layer], outline)


def _paint(layers: list[Layer], outline: shapely.Geometry) -> Chip | None:
    grid = layers[0].grid
    if not len(grid.near(shapely.bounds([outline]))):
        return None
    shape = shapely.transform(
        outline, lambda x, y: grid.to_pixels(*grid.from_degrees.transform(x, y)), interleaved=False
    )
    if not shape.intersects(shapely.box(0, 0, grid.width, grid.height)):
        return None
    in_degrees = layers[0].dataset.crs.is_geographic
    corner, steps = _frame(shape, grid, outline.centroid.y if in_degrees else 0)
    centres = corner + np.outer(np.arange(CHIP_PIXELS) + 0.5, steps)
    x, y = grid.to_map(*centres.T)
    colours = _colours([_values(layer, x, y) for layer in layers])
    missing = np.isnan(colours).any(axis=-1)
    if missing.all():
        return None
    colours[missing] = NO_DATA_COLOUR
    image = Image.fromarray(colours.round().astype(np.uint8))
    _draw(image, shapely.transform(shape, lambda places: (places - corner) / steps))
    png = io.BytesIO()
    image.save(png, "PNG")
    return Chip(png.getvalue(), 1 - float(missing.mean()))


def _frame(shape: shapely.Geometry, grid: Grid, latitude: float) -> tuple[Floats, Floats]:
    """The chip's north-west corner and its steps, in scene pixels, for a square of ground."""
    low, high = np.reshape(shape.bounds, (2, 2))
    ground = np.array([grid.step_x * np.cos(np.radians(latitude)), -grid.step_y])
    side = (np.maximum((high - low) * SURROUNDINGS, MIN_SCENE_PIXELS) * abs(ground)).max()
    return (low + high - side / ground) / 2, side / ground / CHIP_PIXELS


def _values(layer: Layer, x: Floats, y: Floats) -> Floats:
    window, lines, columns = layer.nearest(x, y)
    stored = window[np.ix_(lines, columns)].astype(np.float64)
    stored[np.isin(stored, layer.voids) | (lines < 0)[:, None] | (columns < 0)] = np.nan
    return stored * layer.band.scale + layer.band.offset


def _colours(bands: list[Floats]) -> Floats:
    """From red, green and blue; from red and NIR; or from NDVI."""
    if len(bands) == 3:
        return 255 * np.clip(np.dstack(bands) / WHITE_REFLECTANCE, 0, 1) ** (1 / GAMMA)
    ndvi = bands[0]
    if len(bands) == 2:
        red, nir = np.maximum(bands, 1e-6)
        ndvi = (nir - red) / (nir + red)
    ramps = np.transpose(NDVI_COLOURS)
    return np.dstack([np.interp(ndvi, NDVI_STOPS, ramp) for ramp in ramps])


def _draw(image: Image.Image, shape: shapely.Geometry) -> None:
    if isinstance(shape, shapely.Point):
        shape = shape.buffer(POINT_RADIUS)
    pen = ImageDraw.Draw(image)
    for colour, width in STROKES:
        for ring in shapely.get_rings(shapely.get_parts(shape)):
            pen.line(shapely.get_coordinates(ring).ravel().tolist(), colour, width, joint="curve")

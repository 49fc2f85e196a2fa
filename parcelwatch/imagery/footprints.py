"""The pixels of every parcel on one grid, worked out once and kept by window."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from parcelwatch.claims.chunks import for_each_chunk
from parcelwatch.imagery.grids import Floats, Grid, Outlines, Rows, projected
from parcelwatch.imagery.scanlines import GRAZE_PIXELS, Runs, trace

CELL_PIXELS = 1024  # the side of the blocks in which Sentinel-2 is stored
OUTLINES_PER_CHUNK = 8192


@dataclass(frozen=True)
class Cell:
    """A window of the raster, and the runs in it. `starts` divides them among `owners`."""

    left: int
    top: int
    width: int
    height: int
    owners: Rows
    starts: Rows
    runs: Runs


@dataclass(frozen=True)
class Footprints:
    grid: Grid
    rows: Rows  # of the outlines near the grid; a cell's owners are positions in this
    within: NDArray[np.bool_]  # whether the whole outline lies on the grid
    pixels: Rows
    cells: list[Cell]

    @property
    def size_bytes(self) -> int:
        runs = sum(cell.runs.nbytes + 2 * cell.starts.nbytes for cell in self.cells)
        return runs + self.rows.nbytes + self.within.nbytes + self.pixels.nbytes


def rasterise(outlines: Outlines, rows: Rows, grid: Grid, buffer_m: float | None) -> Footprints:
    """Pixels wholly inside each of `rows`, or with `buffer_m`, centres that far inside."""
    within = np.zeros(len(rows), np.bool_)
    pixels = np.zeros(len(rows), np.int64)
    traced: dict[int, dict[tuple[int, int], tuple[Rows, Rows, Runs]]] = {}

    def work(owners: Rows) -> None:
        shapes = outlines[rows[owners]]
        x, y, ring_ends, spans = _vertices(shapes, grid, buffer_m)
        boxes = _boxes(x, y, spans)
        # An outline that the buffer removed still has a place.
        whole = boxes.copy()
        if (gone := spans[:, 0] == spans[:, 1]).any():
            gone_x, gone_y, _, gone_spans = _vertices(shapes[gone], grid, None)
            whole[gone] = _boxes(gone_x, gone_y, gone_spans)
        size = [grid.width, grid.height]
        within[owners] = ((whole[:, :2] >= 0) & (whole[:, 2:] <= size)).all(axis=1)
        on_grid = np.clip(np.nan_to_num(boxes), 0, size * 2).astype(np.int64)
        parts = traced[int(owners[0])] = {}
        for (left, top), members in _by_cell(on_grid).items():
            corner = np.array([left, top] * 2)
            clipped = np.clip(on_grid[members], corner, corner + CELL_PIXELS)
            runs, starts = trace(
                x, y, ring_ends, spans[members], clipped, left, top, buffer_m is None
            )
            if len(runs):
                reached = np.r_[0, np.cumsum(runs[:, 2] - runs[:, 1], dtype=np.int64)]
                pixels[owners[members]] += np.diff(reached[starts])
                parts[top, left] = owners[members], np.diff(starts), runs

    for_each_chunk(work, np.arange(len(rows)), chunk_size=OUTLINES_PER_CHUNK)
    gathered = defaultdict(list)
    for chunk in sorted(traced):
        for corner, part in traced.pop(chunk).items():
            gathered[corner].append(part)
    cells = [
        _cell(left, top, *map(np.concatenate, zip(*gathered.pop((top, left)), strict=True)))
        for top, left in sorted(gathered)
    ]
    return Footprints(grid, rows, within, pixels, cells)


def single_pixels(footprints: Footprints, rows: Rows) -> tuple[list[Cell], Rows, Rows, Rows]:
    """Cells in which each pixel of `rows` is its own owner; and each one's row, column and line."""
    wanted = np.isin(footprints.rows, rows)
    cells, places, count = [], [np.empty((3, 0), np.int64)], 0
    for cell in footprints.cells:
        owners = np.repeat(cell.owners, np.diff(cell.starts))
        runs, owners = cell.runs[wanted[owners]].astype(np.int64), owners[wanted[owners]]
        if len(runs):
            run, step = _spread(runs[:, 2] - runs[:, 1])
            columns, lines = runs[run, 1] + step, runs[run, 0]
            singles = np.column_stack([lines, columns, columns + 1]).astype(np.int16)
            numbers = count + np.arange(len(run))
            cells.append(_cell(cell.left, cell.top, numbers, np.ones_like(numbers), singles))
            places.append(
                np.stack([footprints.rows[owners[run]], cell.left + columns, cell.top + lines])
            )
            count += len(run)
    pixel_rows, columns, lines = np.concatenate(places, axis=1)
    return cells, pixel_rows, columns, lines


def _vertices(
    shapes: Outlines, grid: Grid, buffer_m: float | None
) -> tuple[Floats, Floats, NDArray[np.bool_], Rows]:
    """Every vertex in pixels, whether it closes a ring, and each shape's span of them."""
    to_grid = grid.from_degrees
    if buffer_m:
        to_metres, to_grid = grid.metric
        shapes = projected(shapes, to_metres)
        areas = shapely.get_dimensions(shapes) == 2
        shapes[areas] = shapely.buffer(shapes[areas], -buffer_m)
    x, y = grid.to_pixels(*to_grid.transform(*shapely.get_coordinates(shapes).T))
    counts = shapely.get_num_coordinates(shapes).astype(np.int64)
    ends = np.cumsum(counts)
    # Taking shapes apart is slow, and most have only one ring.
    first_parts = shapely.get_geometry(shapes, 0)
    several = np.flatnonzero(
        (shapely.get_num_geometries(shapes) > 1) | (shapely.get_num_interior_rings(first_parts) > 0)
    )
    rings = shapely.get_rings(shapely.get_parts(shapes[several]))
    shape, step = _spread(counts[several])
    vertices = (ends - counts)[several][shape] + step
    ring_ends = np.zeros(len(x), np.bool_)
    ring_ends[vertices[np.cumsum(shapely.get_num_coordinates(rings)) - 1]] = True
    return x, y, ring_ends, np.column_stack([ends - counts, ends])


def _boxes(x: Floats, y: Floats, spans: Rows) -> Floats:
    """The whole pixels around each span of vertices; NaN where it has no place."""
    boxes = np.full((len(spans), 4), np.nan)
    filled = spans[:, 1] > spans[:, 0]
    if filled.any():
        for axis, values in enumerate((x, y)):
            low = np.floor(np.minimum.reduceat(values, spans[filled, 0]) + GRAZE_PIXELS)
            high = np.ceil(np.maximum.reduceat(values, spans[filled, 0]) - GRAZE_PIXELS)
            boxes[filled, axis], boxes[filled, axis + 2] = low, np.maximum(high, low + 1)
    boxes[~np.isfinite(boxes).all(axis=1)] = np.nan
    return boxes


def _by_cell(boxes: Rows) -> dict[tuple[int, int], Rows]:
    """The boxes that touch each cell, by the cell's left and top."""
    on_grid = np.flatnonzero((boxes[:, 2:] > boxes[:, :2]).all(axis=1))
    if not len(on_grid):
        return {}
    first = boxes[on_grid, :2] // CELL_PIXELS
    across, down = ((boxes[on_grid, 2:] - 1) // CELL_PIXELS - first + 1).T
    box, step = _spread(across * down)
    lefts = (first[box, 0] + step % across[box]) * CELL_PIXELS
    tops = (first[box, 1] + step // across[box]) * CELL_PIXELS
    order = np.lexsort((lefts, tops))
    cuts = np.flatnonzero(np.diff(lefts[order]) | np.diff(tops[order])) + 1
    return {
        (int(lefts[group[0]]), int(tops[group[0]])): on_grid[box[group]]
        for group in np.split(order, cuts)
    }


def _spread(counts: Rows) -> tuple[Rows, Rows]:
    """Each position as often as its count, and beside it 0, 1, 2 and so on."""
    positions = np.repeat(np.arange(len(counts)), counts)
    return positions, np.arange(len(positions)) - (np.cumsum(counts) - counts)[positions]


def _cell(left: int, top: int, owners: Rows, run_counts: Rows, runs: Runs) -> Cell:
    """The smallest window around the runs."""
    line, column = int(runs[:, 0].min()), int(runs[:, 1].min())
    width, height = int(runs[:, 2].max()) - column, int(runs[:, 0].max()) + 1 - line
    runs -= np.array([line, column, column], np.int16)
    starts = np.r_[0, np.cumsum(run_counts)]
    return Cell(left + column, top + line, width, height, owners, starts, runs)

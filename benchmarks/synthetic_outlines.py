"""Synthetic field outlines, as irregular as those of real registers.

Samples of the Bavarian, Dutch, Finnish, Flemish, French and Slovene registers have medians of 10 to
32 vertices, 95th percentiles of 38 to 324, and holes in up to 15% of their parcels.
"""

import numpy as np
import shapely
from numpy.typing import NDArray

Floats = NDArray[np.float64]

CELL_M = 1000  # each holds one block of fields, so that blocks never overlap
MEDIAN_AREA_M2, AREA_SIGMA = 8_000, 1.0
MEDIAN_VERTICES, VERTICES_SIGMA = 20, 1.0
AREA_VERTICES_CORRELATION = 0.5
HOLED_SHARE, PARTED_SHARE = 0.04, 0.01
UNIT_SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


def field_outlines(xy_m: Floats, seed: int = 0) -> NDArray[np.object_]:
    """A field for each place, in the block of that place's square kilometre. None overlap."""
    rng, count = np.random.default_rng(seed), len(xy_m)
    cells = np.floor(xy_m / CELL_M)
    order = np.lexsort(cells.T)
    cells = cells[order]
    starts = np.flatnonzero(np.r_[True, np.diff(cells, axis=0).any(axis=1)])
    size, own = rng.normal(size=(2, count))
    area_m2 = MEDIAN_AREA_M2 * np.exp(AREA_SIGMA * size)
    blocks = _blocks(cells[starts], np.add.reduceat(area_m2, starts), rng)
    corners = _divided(blocks, starts, area_m2, rng)
    detail = AREA_VERTICES_CORRELATION * size + np.sqrt(1 - AREA_VERTICES_CORRELATION**2) * own
    vertices = np.maximum(MEDIAN_VERTICES * np.exp(VERTICES_SIGMA * detail), 4).astype(int)
    batches = np.array_split(np.arange(count), count // 20_000 + 1)
    outlines = np.concatenate([_traced(corners[rows], vertices[rows], rng) for rows in batches])
    _cut_ponds_and_tracks(outlines, corners, rng)
    return outlines[np.argsort(order)]


def _blocks(cells: Floats, area_m2: Floats, rng: np.random.Generator) -> Floats:
    """The corners of a turned square in each cell. A crowded cell's fields get smaller."""
    angle = rng.uniform(0, np.pi / 2, len(cells))
    cos, sin = np.cos(angle), np.sin(angle)
    side_m = np.minimum(np.sqrt(area_m2), CELL_M / (cos + sin))
    room_m = CELL_M - side_m * (cos + sin)
    centres = (cells + 0.5) * CELL_M + room_m[:, None] * rng.uniform(-0.5, 0.5, cells.shape)
    turns = np.moveaxis(side_m * np.array([[cos, sin], [-sin, cos]]), 2, 0)
    return centres[:, None] + UNIT_SQUARE @ turns


def _divided(
    quads: Floats, starts: NDArray[np.intp], area_m2: Floats, rng: np.random.Generator
) -> Floats:
    """Cuts each block in two, aslant, and so on until each field has its four corners."""
    corners, before_m2 = np.empty((len(area_m2), 4, 2)), np.r_[0, np.cumsum(area_m2)]
    ends = np.r_[starts[1:], len(area_m2)]
    while len(quads):
        single = ends - starts == 1
        corners[starts[single]] = quads[single]
        quads, starts, ends = quads[~single], starts[~single], ends[~single]
        sides_m = np.linalg.norm(quads - np.roll(quads, -1, axis=1), axis=2)
        # Mostly across the longer way; the exceptions make strips.
        turn = sides_m[:, 0] * rng.lognormal(0, 0.6, len(quads)) < sides_m[:, 1]
        quads[turn] = np.roll(quads[turn], -1, axis=1)
        middles = (starts + ends) // 2
        share = (before_m2[middles] - before_m2[starts]) / (before_m2[ends] - before_m2[starts])
        slant = np.minimum(share, 1 - share) * rng.uniform(-0.25, 0.25, len(quads))
        a, b, c, d = np.moveaxis(quads, 1, 0)
        near = a + (share + slant)[:, None] * (b - a)
        far = d + (share - slant)[:, None] * (c - d)
        quads = np.r_[np.stack([a, near, far, d], 1), np.stack([near, b, c, far], 1)]
        starts, ends = np.r_[starts, middles], np.r_[middles, ends]
    return corners


def _traced(
    corners: Floats, vertices: NDArray[np.int_], rng: np.random.Generator
) -> NDArray[np.object_]:
    """Edges bend only towards the centre, so that a ring crosses neither itself nor another."""
    field = np.repeat(np.arange(len(corners)), vertices)
    number, total = np.arange(len(field)) - (np.cumsum(vertices) - vertices)[field], vertices[field]
    side = 4 * number // total
    first, after = -(-side * total // 4), -(-(side + 1) * total // 4)
    along = (number - first + (number > first) * rng.uniform(-0.4, 0.4, len(side))) / (
        after - first
    )
    start, end = corners[field, side], corners[field, (side + 1) % 4]
    bends = rng.uniform(1, 8, corners.shape[:2])[field, side]
    depth = 0.2 * rng.random(corners.shape[:2])[field, side] ** 3
    inset = 0.005 + depth * np.sin(bends * along) ** 2 + 0.01 * rng.random(len(side))
    edge = start + along[:, None] * (end - start)
    points = edge + inset[:, None] * (corners.mean(axis=1)[field] - edge)
    return shapely.polygons(shapely.linearrings(points, indices=field))


def _cut_ponds_and_tracks(
    outlines: NDArray[np.object_], corners: Floats, rng: np.random.Generator
) -> None:
    lot = rng.random(len(outlines))
    holed, parted = lot < HOLED_SHARE, lot > 1 - PARTED_SHARE
    centres = corners[holed].mean(axis=1, keepdims=True)
    ponds = shapely.polygons(centres + 0.15 * (corners[holed] - centres))
    outlines[holed] = shapely.difference(outlines[holed], ponds)
    shares = np.array([[11, 9, 0, 0], [9, 11, 0, 0], [0, 0, 11, 9], [0, 0, 9, 11]]) / 20
    tracks = shapely.polygons(shares @ corners[parted])
    outlines[parted] = shapely.difference(outlines[parted], tracks)

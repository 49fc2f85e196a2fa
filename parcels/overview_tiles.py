"""The claims' tiles, as `parcels.tiles` draws them, but from the overview."""

import numpy as np
import shapely
from numpy.typing import NDArray

from core import vector_tiles
from core.vector_tiles import EXTENT, Integers, Shapes
from parcels.overview import Overview
from parcels.overview_index import Filters, z_order
from parcels.overview_table import (
    PLACE_BITS,
    STATUS_WORDS,
    VERDICT_WORDS,
    ClaimTable,
    fetch_binary,
    mercator,
)
from parcels.tiles import CELLS_ACROSS, MARGIN, outline_limit, tile_box

CELL_BITS = CELLS_ACROSS.bit_length() - 1
# Cutting is slow, and renderers cope with outlines that reach this share of a tile beyond it.
OVERHANG = 0.5
# The subquery hides the ids from the planner, which would take longer to weigh them than to fetch.
OUTLINES = """
    SELECT ST_AsBinary(geometry) FROM parcels_parcel
    WHERE id = ANY((SELECT %s::int8[])::int8[]) ORDER BY id
"""


def overview_tile(overview: Overview, filters: Filters, zoom: int, x: int, y: int) -> bytes:
    limit = outline_limit(zoom)
    if limit != 0:
        box = tile_box(zoom, x, y, MARGIN)
        found = [(part.table, part.overlapping(filters, box)) for part in overview.parts]
        if limit is None or sum(len(rows) for _, rows in found) <= limit:
            claims = ClaimTable.joined([table.take(rows) for table, rows in found])
            claims.columns["count"] = np.ones(len(claims), int)
            drawn, shapes = draw_outlines(claims["pk"], zoom, x, y)
            return _layer(claims.take(drawn), shapes)
    claims = _cells(overview, filters, zoom, x, y)
    centres = (claims[axis] / 2**PLACE_BITS for axis in "xy")
    return _layer(claims, vector_tiles.points(*_in_tile(*centres, zoom=zoom, x=x, y=y)))


def cells_around(zoom: int, x: int, y: int) -> NDArray[np.uint64]:
    """The sorted `z_order` numbers of the cells in a tile and of one more on each side."""
    across, down = (np.arange(at * CELLS_ACROSS - 1, (at + 1) * CELLS_ACROSS + 1) for at in (x, y))
    on_earth = (axis[(axis >= 0) & (axis < CELLS_ACROSS << zoom)] for axis in (across, down))
    return np.sort(z_order(*np.meshgrid(*on_earth)), axis=None)


def draw_outlines(ids: Integers, zoom: int, x: int, y: int) -> tuple[Integers, Shapes]:
    """Where in `ids` the parcels are that are large enough to draw, and their shapes."""
    distinct, which = np.unique(ids, return_inverse=True)
    stored = fetch_binary(OUTLINES, ["{" + ",".join(map(str, distinct.tolist())) + "}"])
    outlines = shapely.from_wkb([outline for (outline,) in stored])[which]
    points = np.flatnonzero(shapely.get_dimensions(outlines) == 0)
    centres = mercator(*shapely.get_coordinates(outlines[points]).T)
    box, bounds = tile_box(zoom, x, y, OVERHANG), shapely.bounds(outlines)
    is_long = ((bounds[:, :2] < box[:2]) | (bounds[:, 2:] > box[2:])).any(axis=1)
    outlines[is_long] = shapely.intersection(outlines[is_long], shapely.box(*box))

    parts, owner = shapely.get_parts(outlines, return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    vertices, ring = shapely.get_coordinates(rings, return_index=True)
    across, down = _in_tile(*mercator(*vertices.T), zoom=zoom, x=x, y=y)
    is_shell = np.diff(part, prepend=-1) > 0
    drawn, polygons = vector_tiles.polygons(across, down, ring, is_shell, owner[part])
    dots = vector_tiles.points(*_in_tile(*centres, zoom=zoom, x=x, y=y))
    return np.append(drawn, points), vector_tiles.joined(polygons, dots)


def _cells(overview: Overview, filters: Filters, zoom: int, x: int, y: int) -> ClaimTable:
    """The most pressing claim of each cell."""
    cell_zoom, cells = zoom + CELL_BITS, cells_around(zoom, x, y)
    found = [part.most_pressing(filters, cell_zoom, cells) for part in overview.parts]
    if len(found) == 1:
        return found[0]
    claims = ClaimTable.joined(found)
    cell = z_order(*(claims[axis].astype("u8") >> PLACE_BITS - cell_zoom for axis in "xy"))
    order = np.lexsort((claims["pk"], ~claims.urgency(), cell))
    firsts = np.unique(cell[order], return_index=True)[1]
    best = claims.take(order[firsts])
    best.columns["count"] = np.add.reduceat(claims["count"][order], firsts)
    return best


def _in_tile(*shares: np.ndarray, zoom: int, x: int, y: int) -> list[Integers]:
    places = zip(shares, (x, y), strict=True)
    return [np.rint((share * 2**zoom - at) * EXTENT).astype(int) for share, at in places]


def _layer(claims: ClaimTable, shapes: Shapes) -> bytes:
    if not len(claims):
        return b""
    properties = {
        "parcel_id": vector_tiles.texts(claims.parcel_ids()),
        "crop": vector_tiles.words(claims["crop"], claims.crops),
        "status": vector_tiles.words(claims["status"], STATUS_WORDS),
        "verdict": vector_tiles.words(claims["verdict"], VERDICT_WORDS),
        "count": vector_tiles.counts(claims["count"]),
    }
    return vector_tiles.layer("claims", claims["pk"], shapes, properties)

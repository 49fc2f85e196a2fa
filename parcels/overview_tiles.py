"""The claims' tiles, as `parcels.tiles` draws them, but from the overview."""

import numpy as np
import shapely

from core import vector_tiles
from core.vector_tiles import EXTENT, Integers, Shapes
from parcels.overview import Overview
from parcels.overview_index import Filters, z_order
from parcels.overview_table import (
    EDGES,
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


def overview_tile(overview: Overview, filters: Filters, zoom: int, x: int, y: int) -> bytes:
    limit = outline_limit(zoom)
    if limit != 0:
        box = tile_box(zoom, x, y, MARGIN)
        found = [(part.table, part.overlapping(filters, box)) for part in overview.parts]
        if limit is None or sum(len(rows) for _, rows in found) <= limit:
            claims = ClaimTable.joined([table.take(rows) for table, rows in found])
            return _layer(*_outlines(claims, zoom, x, y)) if len(claims) else b""
    claims = _cells(overview, filters, zoom, x, y)
    return _layer(claims, _centres(claims, zoom, x, y))


def _cells(overview: Overview, filters: Filters, zoom: int, x: int, y: int) -> ClaimTable:
    """The most pressing claim of each cell, in the tile and one cell around it."""
    cell_zoom = zoom + CELL_BITS
    across, down = (
        np.arange(max(at * CELLS_ACROSS - 1, 0), min((at + 1) * CELLS_ACROSS + 1, 2**cell_zoom))
        for at in (x, y)
    )
    cells = np.sort(z_order(*np.meshgrid(across, down)), axis=None)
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


def _centres(claims: ClaimTable, zoom: int, x: int, y: int) -> Shapes:
    shares = (claims[axis] / 2**PLACE_BITS for axis in "xy")
    return vector_tiles.points(*_in_tile(*shares, zoom=zoom, x=x, y=y))


def _outlines(claims: ClaimTable, zoom: int, x: int, y: int) -> tuple[ClaimTable, Shapes]:
    claims = claims.take(np.argsort(claims["pk"]))
    stored = fetch_binary(
        "SELECT ST_AsBinary(geometry) FROM parcels_parcel WHERE id = ANY(%s::int8[]) ORDER BY id",
        ["{" + ",".join(map(str, claims["pk"].tolist())) + "}"],
    )
    outlines = shapely.from_wkb([outline for (outline,) in stored])
    points = np.flatnonzero(shapely.get_dimensions(outlines) == 0)
    west, south, east, north = (claims[edge] for edge in EDGES)
    box = tile_box(zoom, x, y, OVERHANG)
    is_long = (west <= box[0]) | (south <= box[1]) | (east >= box[2]) | (north >= box[3])
    outlines[is_long] = shapely.intersection(outlines[is_long], shapely.box(*box))

    parts, owner = shapely.get_parts(outlines, return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    vertices, ring = shapely.get_coordinates(rings, return_index=True)
    across, down = _in_tile(*mercator(*vertices.T), zoom=zoom, x=x, y=y)
    is_shell = np.diff(part, prepend=-1) > 0
    drawn, polygons = vector_tiles.polygons(across, down, ring, is_shell, owner[part])
    shapes = vector_tiles.joined(polygons, _centres(claims.take(points), zoom, x, y))
    shown = claims.take(np.concatenate([drawn, points]))
    shown.columns["count"] = np.ones(len(shown), int)
    return shown, shapes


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

"""The claims' tiles, as `parcels.tiles` draws them, but from the overview."""

import numpy as np

from core import vector_tiles
from core.tile_grid import CELL_BITS, PLACE_BITS, Tile, z_order
from core.vector_tiles import Shapes
from parcels.overview import Overview
from parcels.overview_index import Filters
from parcels.overview_table import STATUS_WORDS, VERDICT_WORDS, ClaimTable
from parcels.tiles import draw_outlines, outline_limit


def overview_tile(overview: Overview, filters: Filters, zoom: int, x: int, y: int) -> bytes:
    tile, limit = Tile(zoom, x, y), outline_limit(zoom)
    if limit != 0:
        found = [(part.table, part.overlapping(filters, tile.box())) for part in overview.parts]
        if limit is None or sum(len(rows) for _, rows in found) <= limit:
            claims = ClaimTable.joined([table.take(rows) for table, rows in found])
            claims.columns["count"] = np.ones(len(claims), int)
            drawn, shapes = draw_outlines(claims["pk"], tile)
            return _layer(claims.take(drawn), shapes)
    claims = _cells(overview, filters, tile)
    centres = (claims[axis] / 2**PLACE_BITS for axis in "xy")
    return _layer(claims, vector_tiles.points(*tile.pixels(*centres)))


def _cells(overview: Overview, filters: Filters, tile: Tile) -> ClaimTable:
    """The most pressing claim of each cell."""
    cell_zoom, cells = tile.zoom + CELL_BITS, tile.cells_around()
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

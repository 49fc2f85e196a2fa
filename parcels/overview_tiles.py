"""The claims' tiles of cells, as `parcels.tiles` draws them, but from the overview."""

import json

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from parcels.models import Status
from parcels.overview import PLACE_BITS, WORDS, Overview
from parcels.tiles import CELLS_ACROSS, EXTENT, outline_limit

CELL_BITS = CELLS_ACROSS.bit_length() - 1
SIDE = CELLS_ACROSS + 2  # with the margin of one cell

FEATURES = f"""
    SELECT ST_AsMVT(feature, 'claims', {EXTENT}, 'geometry', 'id') FROM (
        SELECT id, (SELECT parcel_id FROM parcels_parcel WHERE id = cell.id) AS parcel_id,
               crop, status, NULLIF(verdict, '') AS verdict, count, ST_Point(x, y) AS geometry
        FROM json_to_recordset(%s) AS cell
             (id int8, crop text, status text, verdict text, count int8, x int4, y int4)
    ) AS feature
"""


def cells_tile(
    overview: Overview, chosen: NDArray[np.bool_], zoom: int, x: int, y: int
) -> bytes | None:
    """For zooms with an `outline_limit`. None if there are few enough claims for outlines."""
    limit, columns = outline_limit(zoom), overview.columns
    across, down = (
        (columns[name] >> (PLACE_BITS - zoom - CELL_BITS)).astype("i4") - (at * CELLS_ACROSS - 1)
        for name, at in (("x", x), ("y", y))
    )
    rows = np.flatnonzero(chosen & (across >= 0) & (across < SIDE) & (down >= 0) & (down < SIDE))
    if limit and len(rows) <= limit:
        return None
    cells = (across * SIDE + down)[rows]
    counts = np.bincount(cells)
    rows, cells = _most_pressing(overview, rows, cells)
    features = {"id": columns["pk"][rows], "count": counts[cells]}
    features |= {name: np.array(overview.words, object)[columns[name][rows]] for name in WORDS}
    for name, at in ("x", x), ("y", y):
        tiles = columns[name][rows] / 2 ** (PLACE_BITS - zoom)
        features[name] = np.rint((tiles - at) * EXTENT).astype(int)
    values = zip(*(column.tolist() for column in features.values()), strict=True)
    records = [dict(zip(features, row, strict=True)) for row in values]
    with connection.cursor() as cursor:
        cursor.execute(FEATURES, [json.dumps(records)])
        return bytes(cursor.fetchone()[0])


def _most_pressing(overview: Overview, rows: NDArray, cells: NDArray) -> tuple[NDArray, NDArray]:
    """One row for each cell: by status, then priority, then id."""
    ranks = {status: rank for rank, status in enumerate(Status.values)}
    pressing = np.array([ranks.get(word, 0) for word in overview.words], float)
    for name, sort_key in ("status", pressing.take), ("priority", np.negative), ("pk", np.float64):
        keys, lowest = sort_key(overview.columns[name][rows]), np.full(SIDE**2, np.inf)
        np.minimum.at(lowest, cells, keys)
        is_best = keys == lowest[cells]
        rows, cells = rows[is_best], cells[is_best]
    return rows, cells

"""Vector tiles of any query of parcels' rows, so that they obey the same access rules."""

import numpy as np
import shapely
from django.contrib.gis.geos import Polygon
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Case, F, QuerySet, When

from core import vector_tiles
from core.api.statements import array_text
from core.bulk import fetch_binary
from core.tile_grid import CELLS_ACROSS, Tile, mercator
from core.vector_tiles import EXTENT, Integers, Shapes
from parcels.models import Status

MAX_ZOOM = 24
OUTLINES_FROM_ZOOM = 11
ALWAYS_OUTLINES_FROM_ZOOM = 13
MAX_OUTLINES = 2000
# Cutting is slow, and renderers cope with outlines that reach this share of a tile beyond it.
OVERHANG = 0.5
# The subquery hides the ids from the planner, which would take longer to weigh them than to fetch.
STORED_OUTLINES = """
    SELECT ST_AsBinary(geometry) FROM parcels_parcel
    WHERE id = ANY((SELECT %s::int8[])::int8[]) ORDER BY id
"""

OUTLINES = """
    SELECT id, name AS parcel_id, {properties}, 1 AS count,
           ST_AsMVTGeom(ST_Transform(outline, 3857), box) AS geometry
    FROM shown, tile WHERE {wanted}
"""
# Outlines would be specks when zoomed out, so each cell shows its most pressing row.
CELLS = """
    SELECT DISTINCT ON (across, up) id, name AS parcel_id, {properties},
           count(*) OVER (PARTITION BY across, up) AS count,
           ST_AsMVTGeom(point, box) AS geometry
    FROM shown, tile,
         ST_Transform(ST_Point(longitude, latitude, 4326), 3857) AS point,
         floor(ST_X(point) / (ST_XMax(box) - ST_XMin(box)) * {cells}) AS across,
         floor(ST_Y(point) / (ST_YMax(box) - ST_YMin(box)) * {cells}) AS up
    WHERE NOT {wanted}
    ORDER BY across, up, pressing, priority DESC NULLS LAST, id
"""


def claims_tile(claims: QuerySet, zoom: int, x: int, y: int) -> bytes:
    rows = claims.values(
        "crop",
        "status",
        "verdict",
        id=F("pk"),
        pressing=Case(*(When(status=status, then=at) for at, status in enumerate(Status.values))),
        priority=F("current__priority"),
    )
    return parcels_tile(rows, "claims", "crop, status, verdict", zoom, x, y)


def parcels_tile(rows: QuerySet, layer: str, properties: str, zoom: int, x: int, y: int) -> bytes:
    """`rows` are values of a model with a `parcel`, and `properties` is SQL that selects from them.

    They hold `id`, `pressing` (lowest first) and `priority` (highest first).
    """
    box = Polygon.from_bbox(Tile(zoom, x, y).box())
    inside = rows.filter(parcel__geometry__bboverlaps=box)
    shown = inside.order_by().annotate(
        name=F("parcel__parcel_id"),
        outline=F("parcel__geometry"),
        longitude=F("parcel__longitude"),
        latitude=F("parcel__latitude"),
    )
    shown.query.subquery = True  # or else GeoDjango casts the outline to bytes
    try:
        selection, parameters = shown.query.sql_with_params()
    except EmptyResultSet:
        return b""
    limit = outline_limit(zoom)
    features = f"({OUTLINES}) UNION ALL ({CELLS})" if limit else CELLS if limit == 0 else OUTLINES
    wanted = f"(SELECT count(*) <= {limit} FROM shown)" if limit else str(limit is None)
    features = features.format(properties=properties, cells=CELLS_ACROSS, wanted=wanted)
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            WITH shown AS ({selection}), tile AS (SELECT ST_TileEnvelope(%s, %s, %s) AS box)
            SELECT ST_AsMVT(feature, %s, {EXTENT}, 'geometry', 'id')
            FROM ({features}) AS feature
            """,
            [*parameters, zoom, x, y, layer],
        )
        return bytes(cursor.fetchone()[0])


def outline_limit(zoom: int) -> int | None:
    """A tile with more parcels than this holds cells instead."""
    if zoom >= ALWAYS_OUTLINES_FROM_ZOOM:
        return None
    return MAX_OUTLINES if zoom >= OUTLINES_FROM_ZOOM else 0


def draw_outlines(ids: Integers, tile: Tile) -> tuple[Integers, Shapes]:
    """Where in `ids` the parcels are that are large enough to draw, and their shapes."""
    distinct, which = np.unique(ids, return_inverse=True)
    stored = fetch_binary(STORED_OUTLINES, [array_text(distinct.tolist())])
    outlines = shapely.from_wkb([outline for (outline,) in stored])[which]
    points = np.flatnonzero(shapely.get_dimensions(outlines) == 0)
    centres = mercator(*shapely.get_coordinates(outlines[points]).T)
    box, bounds = tile.box(OVERHANG), shapely.bounds(outlines)
    is_long = ((bounds[:, :2] < box[:2]) | (bounds[:, 2:] > box[2:])).any(axis=1)
    outlines[is_long] = shapely.intersection(outlines[is_long], shapely.box(*box))

    parts, owner = shapely.get_parts(outlines, return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    vertices, ring = shapely.get_coordinates(rings, return_index=True)
    across, down = tile.pixels(*mercator(*vertices.T))
    is_shell = np.diff(part, prepend=-1) > 0
    drawn, polygons = vector_tiles.polygons(across, down, ring, is_shell, owner[part])
    dots = vector_tiles.points(*tile.pixels(*centres))
    return np.append(drawn, points), vector_tiles.joined(polygons, dots)

"""Vector tiles of any query of parcels' rows, so that they obey the same access rules."""

import math

from django.contrib.gis.geos import Polygon
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Case, F, QuerySet, When

from core.places import Box
from core.vector_tiles import EXTENT
from parcels.models import Status

MAX_ZOOM = 24
OUTLINES_FROM_ZOOM = 11
ALWAYS_OUTLINES_FROM_ZOOM = 13
MAX_OUTLINES = 2000
# Outlines would be specks when zoomed out, so each cell shows its most pressing row.
CELLS_ACROSS = 64
MARGIN = 1 / CELLS_ACROSS

OUTLINES = """
    SELECT id, name AS parcel_id, {properties}, 1 AS count,
           ST_AsMVTGeom(ST_Transform(outline, 3857), box) AS geometry
    FROM shown, tile WHERE {wanted}
"""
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
    box = Polygon.from_bbox(tile_box(zoom, x, y, MARGIN))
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


def tile_box(zoom: int, x: int, y: int, margin: float) -> Box:
    """`margin` is a share of the tile's width."""
    west, north = _corner(zoom, x - margin, y - margin)
    east, south = _corner(zoom, x + 1 + margin, y + 1 + margin)
    return west, south, east, north


def _corner(zoom: int, x: float, y: float) -> tuple[float, float]:
    tiles = 2**zoom
    return x / tiles * 360 - 180, math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * y / tiles))))

"""Vector tiles of any query of claims, so that they obey the same access rules and filters."""

import math

from django.contrib.gis.geos import Polygon
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import F, QuerySet

from parcels.models import Status

MAX_ZOOM = 24
OUTLINES_FROM_ZOOM = 11
EXTENT = 4096
MARGIN = 64 / EXTENT
# Outlines would be specks when zoomed out, so each cell shows its most pressing claim.
CELLS_ACROSS = 128

OUTLINES = """
    SELECT id, name AS parcel_id, crop, status, verdict, 1 AS count,
           ST_AsMVTGeom(ST_Transform(outline, 3857), box) AS geometry
    FROM claims, tile
"""
CELLS = f"""
    SELECT DISTINCT ON (across, up) id, name AS parcel_id, crop, status, verdict,
           count(*) OVER (PARTITION BY across, up) AS count,
           ST_AsMVTGeom(point, box) AS geometry
    FROM claims, tile,
         ST_Transform(ST_Point(longitude, latitude, 4326), 3857) AS point,
         floor(ST_X(point) / (ST_XMax(box) - ST_XMin(box)) * {CELLS_ACROSS}) AS across,
         floor(ST_Y(point) / (ST_YMax(box) - ST_YMin(box)) * {CELLS_ACROSS}) AS up
    ORDER BY across, up, array_position(pressing, status::text), priority DESC NULLS LAST, id
"""


def claims_tile(claims: QuerySet, zoom: int, x: int, y: int) -> bytes:
    west, north = _corner(zoom, x - MARGIN, y - MARGIN)
    east, south = _corner(zoom, x + 1 + MARGIN, y + 1 + MARGIN)
    inside = claims.filter(
        parcel__geometry__bboverlaps=Polygon.from_bbox((west, south, east, north))
    )
    rows = inside.order_by().values(
        "crop",
        "status",
        "verdict",
        id=F("pk"),
        name=F("parcel__parcel_id"),
        priority=F("current__priority"),
        outline=F("parcel__geometry"),
        longitude=F("parcel__longitude"),
        latitude=F("parcel__latitude"),
    )
    rows.query.subquery = True  # or else GeoDjango casts the outline to bytes
    try:
        selection, parameters = rows.query.sql_with_params()
    except EmptyResultSet:
        return b""
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            WITH claims AS ({selection}),
                 tile AS (SELECT ST_TileEnvelope(%s, %s, %s) AS box, %s::text[] AS pressing)
            SELECT ST_AsMVT(feature, 'claims', {EXTENT}, 'geometry', 'id')
            FROM ({OUTLINES if zoom >= OUTLINES_FROM_ZOOM else CELLS}) AS feature
            """,
            [*parameters, zoom, x, y, Status.values],
        )
        return bytes(cursor.fetchone()[0])


def _corner(zoom: int, x: float, y: float) -> tuple[float, float]:
    tiles = 2**zoom
    return x / tiles * 360 - 180, math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * y / tiles))))

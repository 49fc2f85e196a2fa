import subprocess
import sys

import pytest
from django.contrib.gis.geos import Point
from django.db import connection

# On the central meridian of UTM zone 32, at the equator.
LON_LAT, EAST_NORTH = (9, 0), (500_000, 0)


def test_geodjango_reprojects_with_the_bundled_libraries():
    point = Point(*LON_LAT, srid=4326).transform(32632, clone=True)
    assert point.coords == pytest.approx(EAST_NORTH, abs=1e-3)


@pytest.mark.django_db
def test_postgis_reprojects_and_draws_tiles():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT ST_X(ST_Transform(ST_Point(%s, %s, 4326), 32632)), length(ST_AsMVT(tile)) > 0"
            " FROM (SELECT ST_Point(1, 1) AS geom) AS tile",
            LON_LAT,
        )
        assert cursor.fetchone() == (pytest.approx(EAST_NORTH[0]), True)


@pytest.mark.django_db
def test_database_knows_letter_case_beyond_ascii():
    with connection.cursor() as cursor:
        cursor.execute("SELECT upper('пшеница')")
        assert cursor.fetchone() == ("ПШЕНИЦА",)


def test_the_settings_load_no_table_library():
    code = "import sys, monitoring.settings; print({'pandas', 'pyogrio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"

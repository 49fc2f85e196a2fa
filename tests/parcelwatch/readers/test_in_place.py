"""Cleaning outlines in batches and in place must not show. The registers are synthetic."""

import geopandas as gpd
import pytest
import shapely
from geopandas.testing import assert_geodataframe_equal

from parcelwatch.errors import InputError
from parcelwatch.readers import in_place
from parcelwatch.readers.parcels import read_parcels

X, Y = 650_000, 5_300_000
FIELDS = [shapely.box(X + 200 * n, Y, X + 200 * n + 100, Y + 100) for n in range(4)]
BOW_TIE = shapely.Polygon([(X, Y - 200), (X + 90, Y - 110), (X + 90, Y - 200), (X, Y - 110)])
USABLE = [*FIELDS, BOW_TIE, shapely.force_3d(FIELDS[0]), shapely.Point(X, Y + 500)]


def register(geometry):
    ids = [f"p{n}" for n in range(len(geometry))]
    return gpd.GeoDataFrame({"parcel_id": ids, "crop": "rye"}, geometry=geometry, crs=25832)


def test_the_batch_size_changes_neither_parcels_nor_warnings(tmp_path, monkeypatch):
    register(USABLE).to_parquet(path := tmp_path / "p.parquet")
    whole = read_parcels(path)
    monkeypatch.setattr(in_place, "BATCH_SIZE", 2)
    batched = read_parcels(path)
    assert_geodataframe_equal(batched.frame, whole.frame)
    assert batched.warnings == whole.warnings != []


def test_an_error_in_a_later_batch_names_its_row_and_the_coordinates_as_given(monkeypatch):
    monkeypatch.setattr(in_place, "BATCH_SIZE", 2)
    astray = shapely.Polygon([(9e9, 7), (9e9, 8), (8e9, 8)])
    with pytest.raises(InputError) as raised:
        read_parcels(register([None, *FIELDS[:3], astray]))
    missing, impossible = raised.value.problems
    assert (missing.row, impossible.row) == (1, 5)
    assert "near (9000000000, 7)" in impossible.cause


def test_the_callers_table_is_left_as_it_was():
    source = register(USABLE)
    before = source.geometry.to_wkb().tolist()
    read_parcels(source)
    assert source.geometry.to_wkb().tolist() == before

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from parcelwatch import writers
from parcelwatch.errors import InputError
from parcelwatch.writers import require_writable, spreadsheet_safe, write_table


@pytest.fixture
def result():
    return gpd.GeoDataFrame(
        {
            "parcel_id": ["007", "=1+1"],
            "score": np.array([-0.123456789, np.nan], np.float32),
            "season": pd.array([2018, None], "Int64"),
        },
        geometry=[shapely.Point(11, 48), shapely.MultiPolygon([shapely.box(11, 48, 12, 49)])],
        crs="EPSG:4326",
    )


def test_coordinates_keep_a_metre():
    assert writers.csv_text(pd.DataFrame({"longitude": [145.1234567]})) == "longitude\n145.12346\n"


def test_csv_is_rounded_guarded_and_empty_where_unknown(tmp_path, result, monkeypatch):
    monkeypatch.setattr(writers, "CSV_BATCH_ROWS", 1)
    write_table(result, tmp_path / "out.CSV")
    assert (tmp_path / "out.CSV").read_text() == (
        "parcel_id,score,season\n007,-0.123457,2018\n'=1+1,,\n"
    )


@pytest.mark.parametrize("suffix", [".parquet", ".gpkg", ".geojson"])
def test_typed_formats_keep_text_as_it_is(tmp_path, result, suffix):
    path = tmp_path / "final!" / f"out{suffix}"  # GDAL's mark for a path inside an archive
    path.parent.mkdir()
    write_table(result, path)
    write_table(result, path)
    assert list(path.parent.iterdir()) == [path]
    path = path.rename(tmp_path / path.name)
    back = pd.read_parquet(path) if suffix == ".parquet" else gpd.read_file(path)
    assert list(back["parcel_id"]) == ["007", "=1+1"]
    np.testing.assert_array_equal(back["score"], [-0.123457, np.nan])
    assert suffix == ".parquet" or back.geom_equals(result).all()


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("=A1", "'=A1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("-2+3", "'-2+3"),
        (" +A1", "' +A1"),
        ("a;=A1", "a;'=A1"),
        ("a\t=A1", "a\t'=A1"),
        *((text, text) for text in ["-12", "-1.5;-2", "by-000", "007", "a=b", "x@y", ""]),
    ],
)
def test_only_formulas_are_marked_as_text(text, safe):
    assert spreadsheet_safe(text) == safe


def test_a_failed_write_keeps_the_old_file(tmp_path, result, monkeypatch):
    def fill_the_disk(table, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.csv"
    path.write_text("old")
    monkeypatch.setitem(writers.WRITERS, ".csv", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        write_table(result, path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("out.xlsx", "must end in"),
        ("absent/out.csv", "no folder"),
        ("folder.csv", "is a folder"),
        ("input.csv", "an input"),
        ("link.csv", "an input"),
    ],
)
def test_unusable_outputs(tmp_path, name, cause):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "input.csv").touch()
    (tmp_path / "link.csv").symlink_to(tmp_path / "input.csv")
    with pytest.raises(InputError, match=cause):
        require_writable(tmp_path / name, inputs=[tmp_path / "input.csv"])

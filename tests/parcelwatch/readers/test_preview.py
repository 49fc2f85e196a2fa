import json
from dataclasses import asdict

import geopandas as gpd
import pytest
import shapely

from parcelwatch.errors import InputError
from parcelwatch.readers.preview import preview_register


def register(count):
    columns = {"parcel_id": [f"{n:05}" for n in range(count)], "crop": ["Blé"] * count}
    return gpd.GeoDataFrame(columns, geometry=[shapely.Point(11, 48)] * count, crs=4326)


@pytest.mark.parametrize(
    ("suffix", "count"),
    [(".gpkg", 1200), (".shp", 1200), (".geojson", 1200), (".parquet", 1200), (".gml", None)],
)
def test_a_preview_shows_the_start_of_the_file(tmp_path, suffix, count):
    frame, path = register(1200).to_crs(25832), tmp_path / f"p{suffix}"
    (frame.to_parquet if suffix == ".parquet" else frame.to_file)(path)
    preview = preview_register(path, name="p")
    assert (preview.columns, preview.rows[9:]) == (["parcel_id", "crop"], [["00009", "Blé"]])
    assert (preview.feature_count, preview.crs, preview.problem) == (count, "EPSG:25832", "")
    assert (preview.id_candidates[0], preview.crop_candidates[0]) == ("parcel_id", "crop")
    outlines = json.loads(json.dumps(asdict(preview)))["outlines"]["features"]
    assert len(outlines) == 200
    assert outlines[0]["geometry"]["coordinates"] == pytest.approx([11, 48])


def test_outlines_wait_for_a_crs(tmp_path):
    path = tmp_path / "p.csv"
    path.write_text("parcel_id;crop;x;y\n007;Blé;690000;5300000\n")
    preview = preview_register(path, name="p")
    assert (preview.rows, preview.crs, preview.outlines) == ([["007", "Blé"]], None, None)
    assert "CRS" in preview.problem
    assert preview_register(path, name="p", crs="EPSG:4326").outlines is None
    assert preview_register(path, name="p", crs="EPSG:25832").outlines


def test_layers_are_offered(tmp_path):
    path = tmp_path / "p.gpkg"
    for name, count in (("empty", 0), ("north", 1), ("south", 2)):
        register(2).iloc[:count].to_file(path, layer=name)
    preview = preview_register(path, name="p")
    assert (preview.layers, preview.layer) == (["empty", "north", "south"], "north")
    assert preview_register(path, name="p", layer="south").feature_count == 2
    assert "no features" in preview_register(path, name="p", layer="empty").problem
    with pytest.raises(InputError, match="no layer 'east'"):
        preview_register(path, name="p", layer="east")


def test_swapped_axes_are_shown_only_once_settled(tmp_path):
    path = tmp_path / "p.csv"
    path.write_text("parcel_id,crop,lon,lat\n007,Blé,53.5,-7.5\n")
    preview = preview_register(path, name="p")
    assert preview.outlines is None
    assert "swapped" in preview.problem
    [feature] = preview_register(path, name="p", crs="EPSG:4326:yx").outlines["features"]
    assert feature["geometry"]["coordinates"] == [-7.5, 53.5]

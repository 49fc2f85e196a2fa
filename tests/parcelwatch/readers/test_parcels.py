import json
import sqlite3
import zipfile
from contextlib import closing

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from parcelwatch.errors import InputError
from parcelwatch.readers import layers, outlines
from parcelwatch.readers.parcels import read_parcels

FIELD = shapely.box(11, 48, 11.002, 48.002)
BOW_TIE = shapely.Polygon([(11, 48), (11.002, 48.002), (11.002, 48), (11, 48.002)])


def register(geometry=(FIELD, FIELD), crs="EPSG:4326", **columns):
    count = len(geometry)
    usual = {"parcel_id": [f"{n:03}" for n in range(count)], "crop": ["Blé"] * count}
    return gpd.GeoDataFrame(usual | columns, geometry=list(geometry), crs=crs)


def save(frame, path, **options):
    if path.suffix == ".parquet":
        frame.to_parquet(path, **options)
    elif path.suffix == ".zip":
        shapes = save(frame, path.with_suffix(".shp"))
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("__MACOSX/._parcels.shp", "")
            for part in path.parent.glob(f"{shapes.stem}.[sdpc]*"):
                archive.write(part, f"../export/{part.name.upper()}")
    else:
        frame.to_file(path, **options)
    return path


def problems(source, **options):
    with pytest.raises(InputError) as raised:
        read_parcels(source, **options)
    return [(problem.row, problem.cause) for problem in raised.value.problems]


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".shp", ".zip", ".parquet"])
@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:25832"])
def test_every_format_gives_the_same_parcels(tmp_path, suffix, crs):
    source = register(Season=[2018, None], altitude=[410.5, None], holding=["Hof 1", None])
    (tmp_path / "saved").mkdir()
    path = save(source.to_crs(crs), tmp_path / "saved" / f"p{suffix}")
    folder = path.parent.rename(tmp_path / "final!")  # GDAL's mark for a path inside an archive
    table = read_parcels(folder / path.name, season=2019)
    frame = table.frame
    assert frame[["row", "parcel_id", "crop", "season", "holding"]].to_numpy().tolist() == [
        [1, "000", "Blé", 2018, "Hof 1"],
        [2, "001", "Blé", 2019, ""],
    ]
    np.testing.assert_array_equal(frame["altitude"], [410.5, np.nan])
    np.testing.assert_allclose(frame[["longitude", "latitude"]], [[11.001, 48.001]] * 2, atol=1e-7)
    assert (frame.crs, set(frame.geom_type), table.warnings) == ("EPSG:4326", {"MultiPolygon"}, [])


def test_geoparquet_with_native_geometry(tmp_path):
    path = save(register(), tmp_path / "p.parquet", geometry_encoding="geoarrow")
    assert read_parcels(path).frame.geometry[0].equals(FIELD)


def test_optional_columns_default_to_unknown():
    [row] = read_parcels(register([shapely.Point(11, 48)], crop=[None])).frame.itertuples()
    assert (row.crop, row.holding, row.geometry) == ("", "", shapely.Point(11, 48))
    assert row.season is pd.NA
    assert np.isnan(row.altitude)


def test_numeric_ids_and_crop_codes_lose_their_fraction(tmp_path):
    path = save(register(flik=[123456789012345.0, 8.0], code=[593.0, None]), tmp_path / "p.gpkg")
    frame = read_parcels(path, id_column="FLIK", crop_column="code").frame
    assert frame[["parcel_id", "crop"]].to_numpy().tolist() == [
        ["123456789012345", "593"],
        ["8", ""],
    ]
    assert list(read_parcels(path, id_column="fid").frame["parcel_id"]) == ["1", "2"]


def test_spellings_of_one_crop_are_one_crop():
    table = read_parcels(
        register([FIELD.centroid] * 5, crop=["BLÉ", " Blé ", "Ble\u0301", "Ble", "N/A"])
    )
    assert list(table.frame["crop"]) == ["Blé", "Blé", "Blé", "Ble", ""]
    assert [(w.row, w.cause) for w in table.warnings] == [
        (1, "the crop 'BLÉ' is read as 'Blé' (1 in all)")
    ]


def test_a_season_across_new_year_is_named_by_its_harvest():
    source = register([FIELD] * 3, season=["2017/18", "2017-2018", "2018"])
    assert list(read_parcels(source).frame["season"]) == [2018] * 3


def test_an_id_may_return_in_another_season():
    assert len(read_parcels(register(parcel_id=["a", "a"], season=[2018, 2019])).frame) == 2


def test_outlines_are_repaired_and_flattened_with_a_warning():
    stray_line = shapely.LineString([(11, 48), (11.1, 48)])
    source = [BOW_TIE, shapely.force_3d(FIELD, 5), shapely.GeometryCollection([FIELD, stray_line])]
    table = read_parcels(register(source, season=[2018, 2019, 2020]))
    assert table.frame.is_valid.all()
    assert not table.frame.has_z.any()
    assert set(table.frame.geom_type) == {"MultiPolygon"}
    np.testing.assert_allclose(shapely.area(table.frame.geometry.to_numpy()), [2e-6, 4e-6, 4e-6])
    assert [(w.row, w.cause) for w in table.warnings] == [
        (None, "the Z values of the geometries are left out (1 in all)"),
        (None, "a multipolygon of several parts is one parcel (1 in all)"),
        (1, "the outline was repaired (self-intersection)"),
    ]


@pytest.mark.parametrize(
    ("geometry", "cause"),
    [
        (None, "missing or broken"),
        (shapely.Polygon(), "geometry is empty"),
        (shapely.LineString([(11, 48), (11.1, 48)]), "is a LineString"),
        (shapely.Polygon([(11, 48), (11.1, 48), (11.2, 48)]), "encloses no area"),
        (shapely.Point(690_000, 5_300_000), "(690000, 5300000) are impossible in the CRS WGS 84"),
        (shapely.Polygon([(11, 48), (11.1, 48), (0, 0)]), "stray vertex"),
    ],
)
def test_unusable_geometry_is_refused_by_row(tmp_path, geometry, cause):
    [(row, found)] = problems(save(register([FIELD, geometry]), tmp_path / "p.gpkg"))
    assert row == 2
    assert cause in found


def test_all_bad_attributes_are_reported_together():
    source = register(
        [FIELD] * 8,
        parcel_id=["a", "a ", None, "x" * 201, "e", "f", "g", "h"],
        crop=["rye"] * 4 + ["r\x00ye"] + ["rye"] * 3,
        season=[2018] * 5 + ["spring", 2018, 2018],
        altitude=["410,5"] * 6 + ["1,200", "-9999"],
    )
    causes = ["duplicate of row 1", "empty", "200", "NUL", "harvest year", "thousands", "outside"]
    found = problems(source)
    assert [row for row, _ in found] == list(range(2, 9))
    for (_, cause), expected in zip(found, causes, strict=True):
        assert expected in cause


def test_a_missing_column_lists_the_candidates(tmp_path):
    path = save(register().rename(columns={"crop": "gewas"}), tmp_path / "stored.gpkg")
    with pytest.raises(InputError, match=r"^mine.gpkg: .*'crop'.*'gewas'.*--crop-column"):
        read_parcels(path, name="mine.gpkg")


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".parquet"])
def test_a_missing_crs_is_never_assumed(tmp_path, suffix):
    source = register().to_crs(25832).set_crs(None, allow_override=True)
    path = save(source, tmp_path / f"p{suffix}")
    assert "--crs" in problems(path)[0][1]
    assert "'EPSG:99' is unknown" in problems(path, crs="EPSG:99")[0][1]
    assert read_parcels(path, crs="EPSG:25832").frame["longitude"][0] == pytest.approx(11.001)


@pytest.mark.parametrize("point", [(11, 48), (5_300_000, 690_000)], ids=["degrees", "swapped"])
def test_coordinates_that_do_not_fit_a_projection(point):
    [(_, cause)] = problems(register([shapely.Point(point)], crs="EPSG:25832"))
    assert "impossible" in cause


def test_several_layers_need_a_choice(tmp_path):
    path = save(register(), tmp_path / "p.gpkg", layer="north")
    save(register([FIELD]), path, layer="south")
    assert "'north', 'south' with --layer" in problems(path)[0][1]
    assert "no layer 'east'" in problems(path, layer="east")[0][1]
    assert len(read_parcels(path, layer="south").frame) == 1


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".shp", ".zip", ".parquet"])
def test_a_file_cut_short_is_refused(tmp_path, suffix):
    path = save(register(), tmp_path / f"p{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=r"damaged|broken"):
        read_parcels(path)


def test_a_shapefile_needs_its_other_files(tmp_path):
    path = save(register(), tmp_path / "p.shp")
    path.with_suffix(".dbf").unlink()
    assert "lacks its .dbf" in problems(path)[0][1]


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".shp", ".vrt", ".zip"])
def test_a_file_that_points_at_another_is_not_followed(tmp_path, suffix):
    other = save(register(), tmp_path / "other.gpkg")
    pointer = (
        f'<OGRVRTDataSource><OGRVRTLayer name="other"><SrcDataSource>{other}</SrcDataSource>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )
    path = tmp_path / f"upload{suffix}"
    path.write_text(pointer)
    if suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("parcels.gpkg", pointer)
    assert "not a GeoPackage" in problems(path)[0][1]


def test_a_crs_link_in_geojson_is_not_followed(tmp_path):
    definition = tmp_path / "crs.wkt"
    definition.write_text(register().crs.to_wkt())
    link = {"type": "link", "properties": {"href": definition.as_uri(), "type": "ogcwkt"}}
    path = tmp_path / "p.geojson"
    path.write_text(json.dumps(json.loads(register().to_json()) | {"crs": link}))
    assert "names no CRS" in problems(path)[0][1]


def test_a_geopackage_view_is_not_run(tmp_path):
    path = save(register(), tmp_path / "p.gpkg")
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE VIEW recent AS SELECT * FROM p")
    assert len(read_parcels(path).frame) == 2
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE gpkg_geometry_columns SET table_name = 'recent'")
    assert "'recent' is a view" in problems(path)[0][1]


def test_broken_geojson_geometry_is_reported_by_feature(tmp_path):
    document = json.loads(register().to_json())
    document["features"][1]["geometry"]["coordinates"] = [[[11, 48], [11]]]
    path = tmp_path / "p.geojson"
    path.write_text(json.dumps(document))
    assert problems(path) == [(2, "the geometry is missing or broken")]


@pytest.mark.parametrize(
    ("module", "limit", "value", "cause"),
    [
        (layers, "MAX_FEATURES", 1, "more than 1 features"),
        (layers, "MAX_ZIP_MEMBERS", 0, "files in the archive"),
        (layers, "MAX_LAYER_BYTES", 20_000, "the unzipped data"),
        (outlines, "MAX_VERTICES", 9, "more than 9 vertices"),
        (outlines, "MAX_VERTICES_PER_PARCEL", 4, "outline has more than 4"),
    ],
)
def test_limits(tmp_path, monkeypatch, module, limit, value, cause):
    with zipfile.ZipFile(tmp_path / "p.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(save(register(), tmp_path / "p.gpkg"), "p.gpkg")
    monkeypatch.setattr(module, limit, value)
    assert cause in problems(tmp_path / "p.zip")[0][1]


def test_a_remark_among_geometries_with_an_srid_is_named_by_its_row(tmp_path):
    path = tmp_path / "p.csv"
    path.write_text("parcel_id,crop,wkt\na,rye,SRID=4326;POINT(11 48)\nb,rye,to follow\n")
    with pytest.raises(InputError, match="row 3: the geometry is missing or broken"):
        read_parcels(path)

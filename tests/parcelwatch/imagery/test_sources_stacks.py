from datetime import date

import pytest

from parcelwatch.errors import InputError
from parcelwatch.imagery.scenes import MaskKind
from parcelwatch.imagery.sources import find_scenes
from tests.harness.synthetic_rasters import BOUNDS, last_value, ndvi_of, write_raster


def find(source, **options):
    return find_scenes(str(source), **{"bounds": BOUNDS, "warn": print} | options)


@pytest.mark.parametrize(
    ("name", "written", "options"),
    [
        ("a_20240304.tif", {"names": ["NIR", "Red", "SCL"]}, {}),
        ("2024-03-04/a.TIF", {"names": ["B8", "B4", "SCL"]}, {}),
        ("a_2024-03-04_2024-03-10_B08-B04-SCL.tif", {}, {}),
        ("B08_B04_SCL.tif", {"tags": {"ACQUISITION_DATE": "2024-03-04"}}, {}),
        ("a.tif", {}, {"bands": "nir=1, RED=2,scl=3", "day": date(2024, 3, 4)}),
    ],
)
def test_a_stack_reads_the_same_however_it_is_labelled(tmp_path, name, written, options):
    write_raster(tmp_path / name, 3000, 500, 4, **written)
    (scene,) = find(tmp_path, **options)
    assert (scene.day, ndvi_of(scene), last_value(scene.mask)) == (date(2024, 3, 4), 0.7143, 4)


def test_files_of_one_band_are_joined_by_name_and_need_their_mask(tmp_path):
    for day, scl in ("20240304", 4), ("20240309", 9):
        for band, value in {"B04_10m": 500, "B08_10m": 3000, "B8A": 1, "SCL_20m": scl}.items():
            last = write_raster(tmp_path / f"T31TEJ_{day}T104021_{band}.tif", value)
    assert [(ndvi_of(s), last_value(s.mask)) for s in find(tmp_path)] == [(0.7143, 4), (0.7143, 9)]
    last.write_bytes(last.read_bytes()[:-100])
    assert [scene.day.day for scene in find(tmp_path)] == [4]


@pytest.mark.parametrize(
    ("name", "written", "options", "ndvi"),
    [
        ("a", {"scales": [1e-4] * 2, "offsets": [-0.1] * 2}, {}, 0.7143),
        ("a", {"scales": [1e-4] * 2, "offsets": [-0.1] * 2}, {"offset": -1000}, 0.7143),
        ("a", {"tags": {"PROCESSING_BASELINE": "05.10"}}, {}, 0.7143),
        ("a_N0510", {}, {}, 0.7143),
        ("a", {}, {"offset": 0}, 0.4545),
    ],
)
def test_the_offset_is_applied_once(tmp_path, name, written, options, ndvi):
    write_raster(tmp_path / f"{name}_20240304_B04_B08.tif", 1500, 4000, **written)
    assert ndvi_of(find(tmp_path, **options)[0]) == ndvi


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a_20240304.tif", {}, "--bands"),
        ("a_20240304.tif", {"bands": "red=1,nir=7"}, "the file has 2"),
        ("a_20240304.tif", {"bands": "red=1,nir=1"}, "not understood"),
        ("B04_B08.tif", {}, "--date"),
        ("04-03-2024_B04_B08.tif", {}, "--date"),
        ("20240304_B04_B08.tif", {}, "--offset"),
    ],
)
def test_what_is_ambiguous_names_its_option(tmp_path, name, options, cause):
    with pytest.raises(InputError, match=cause):
        find(write_raster(tmp_path / name, 1500, 4000), **options)


@pytest.mark.parametrize(("dtype", "value"), [("float32", 0.61), ("int16", 6100)])
def test_ndvi_takes_an_undated_mask_by_position(tmp_path, dtype, value):
    days = ["2024-03-04", "2024-03-09"]
    ndvi = write_raster(tmp_path / "ndvi.tif", value, value, names=days, dtype=dtype)
    scenes = find(ndvi, mask=str(write_raster(tmp_path / "m.tif", 0, 1)))
    assert [(ndvi_of(s), last_value(s.mask)) for s in scenes] == [(0.61, 0), (0.61, 1)]
    assert scenes[0].mask_kind == MaskKind.CLOUD
    with pytest.raises(InputError, match="one band for each date"):
        find(ndvi, mask=str(write_raster(tmp_path / "m.tif", 0)))


def test_ndvi_in_a_byte_needs_its_scale(tmp_path):
    path = tmp_path / "ndvi_20240304.tif"
    with pytest.raises(InputError, match="declare its scale"):
        find(write_raster(path, 170, dtype="uint8"))
    write_raster(path, 170, dtype="uint8", scales=[0.004], offsets=[-0.08])
    assert ndvi_of(find(path)[0]) == 0.6


def test_a_vrt_under_another_name_is_not_opened(tmp_path):
    real = write_raster(tmp_path / "real.tif", 1)
    (tmp_path / "ndvi_20240304.tif").write_text(
        '<VRTDataset rasterXSize="32" rasterYSize="32"><VRTRasterBand band="1"><SimpleSource>'
        f"<SourceFilename>{real}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
    )
    with pytest.raises(InputError, match="cannot be read"):
        find(tmp_path / "ndvi_20240304.tif")


def test_the_real_folders_need_no_options(shared_data):
    warnings = []
    herault, flanders, slovenia = (
        find(shared_data / "imagery" / name, bounds=(0, 40, 20, 55), warn=warnings.append)
        for name in ("s2_herault_2018", "s2_flanders_chips", "ndvi_slovenia_dem")
    )
    assert len(herault) == 10
    assert {(s.day.year, s.red.index, s.nir.index, s.red.offset) for s in flanders} == {
        (2024, 3, 4, 0)
    }
    assert sorted((s.ndvi.index, s.mask.index) for s in slovenia) == [(n, n) for n in range(1, 69)]
    assert ["saturated" in warning for warning in warnings] == [False, True]

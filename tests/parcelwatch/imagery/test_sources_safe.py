import shutil
import zipfile
from datetime import date

import pytest

from parcelwatch.errors import InputError
from parcelwatch.imagery.sources import find_scenes
from tests.harness.synthetic_rasters import BOUNDS, ndvi_of, write_raster

WITH_OFFSET, WITHOUT = 0.7143, 0.4545


def product(folder, baseline="0509", stamp="20230601T104021", tile="T31TEJ"):
    root = folder / f"S2A_MSIL2A_{stamp}_N{baseline}_R008_{tile}_20230901T000000.SAFE"
    for band, value in {"B04_10m": 1500, "B08_10m": 4000, "B03_10m": 1400, "SCL_20m": 4}.items():
        write_raster(root / f"GRANULE/L2A/IMG_DATA/{tile}_{stamp}_{band}.jp2", value)
    return root


def find(source, **options):
    return find_scenes(str(source), **{"bounds": BOUNDS} | options)


@pytest.mark.parametrize(("baseline", "ndvi"), [("0214", WITHOUT), ("0500", WITH_OFFSET)])
def test_without_xml_the_baseline_in_the_name_decides(tmp_path, baseline, ndvi):
    (scene,) = find(product(tmp_path, baseline, "20200322T104021"))
    assert (ndvi_of(scene), scene.day) == (ndvi, date(2020, 3, 22))
    assert scene.green
    assert not scene.blue


def test_real_xml_outranks_the_name(tmp_path, shared_data):
    root, found = product(tmp_path, "0300"), {}
    for xml in shared_data.glob("imagery/s2_metadata/mtd/*/*.xml"):
        shutil.copyfile(xml, root / xml.name)
        (scene,) = find(root)
        found[scene.baseline] = ndvi_of(scene)
    assert found == {2.12: WITHOUT, 2.14: WITHOUT, 4.0: WITH_OFFSET, 5.09: WITH_OFFSET}


def test_a_zip_is_read_in_place(tmp_path):
    root = product(tmp_path / "unzipped")
    shutil.make_archive(tmp_path / "in" / "a b", "zip", root.parent)
    (scene,) = find(tmp_path / "in")
    assert ndvi_of(scene) == WITH_OFFSET


def test_a_zip_member_may_not_point_outside(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("A.SAFE/GRANULE/../../../x_B04_10m.jp2", "")
    with pytest.raises(InputError, match="outside the zip"):
        find(tmp_path / "a.zip")


def test_xml_entities_are_refused(tmp_path):
    root = product(tmp_path)
    (root / "MTD_MSIL2A.xml").write_text('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>')
    with pytest.raises(InputError, match="xml cannot be used"):
        find(root)


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_half_copied_product_is_an_error_only_alone(tmp_path, kept):
    band = next(product(tmp_path).rglob("*B08*"))
    band.write_bytes(band.read_bytes()[: int(band.stat().st_size * kept)])
    with pytest.raises(InputError, match="half copied"):
        find(tmp_path)
    product(tmp_path, stamp="20230606T104021")
    (tmp_path / "next.zip").write_bytes(b"PK\x03\x04")
    warnings = []
    assert [scene.day.day for scene in find(tmp_path, warn=warnings.append)] == [6]
    assert len(warnings) == 2


def test_the_id_lasts_until_a_file_is_replaced(tmp_path):
    band = next(product(tmp_path).rglob("*B08*"))
    before = find(tmp_path)[0].id
    assert find(tmp_path)[0].id == before
    write_raster(band, 4001)
    assert find(tmp_path)[0].id != before


def test_days_are_local_and_other_days_and_places_are_left_out(tmp_path):
    product(tmp_path, stamp="20230601T230000", tile="T60VUK")
    assert find(tmp_path, start=date(2023, 6, 2), end=date(2023, 6, 2))
    assert not find(tmp_path, end=date(2023, 6, 1))
    assert not find(tmp_path, bounds=(10, 50, 11, 51))

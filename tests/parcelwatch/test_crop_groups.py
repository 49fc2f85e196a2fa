import geopandas as gpd
import numpy as np
import pytest
from shapely import Point
from typer.testing import CliRunner

from monitoring.cli import app
from parcelwatch.crop_groups import CodeUse, CropGroups


def crops(*names):
    return np.array(names, dtype=object)


def test_codes_become_groups_and_the_rest_stay():
    groups = CropGroups({"Seed  potato": "Potato", "ware": "potato", "": "nothing"})
    declared = crops("seed potato", "WARE", "rye", "", "POTATO", "rye")
    assert groups.of(declared).tolist() == ["Potato", "Potato", "rye", "", "Potato", "rye"]
    assert list(groups.unmapped(declared).items()) == [("rye", 2), ("POTATO", 1)]
    assert groups.of(crops()).tolist() == []


@pytest.mark.parametrize(
    ("table", "declared", "expected"),
    [
        ({"6": "a"}, ["006", "60"], ["a", "60"]),
        ({"006": "a", "000": "b"}, ["6", "0", ""], ["a", "b", ""]),
        ({"01": "a", "1": "b"}, ["01", "1", "001"], ["a", "b", "001"]),
        ({"1": "a"}, ["01", "1"], ["01", "a"]),
        ({"0B": "a"}, ["B"], ["B"]),
    ],
)
def test_lost_zeros_match_unless_they_tell_codes_apart(table, declared, expected):
    assert CropGroups(table).of(crops(*declared)).tolist() == expected


def test_uses_list_each_code_once_with_the_unmapped_first():
    uses = CropGroups({"006": "maize", "7": "rye"}).uses({"6": 9, "8": 1, "": 3})
    assert uses == [CodeUse("8", 1, None), CodeUse("6", 9, "maize"), CodeUse("7", 0, "rye")]


def test_the_command_writes_a_table_that_it_reads_again(tmp_path):
    parcels, table, first, second = (tmp_path / n for n in ("p.gpkg", "t.csv", "1.csv", "2.csv"))
    claims = {"parcel_id": list("abcd"), "crop": ["006", "006", "rye", "=odd"]}
    gpd.GeoDataFrame(claims, geometry=[Point(11, 48)] * 4, crs=4326).to_file(parcels)
    table.write_text("crop,group\n6,maize\n=odd,-rest\nunused,x\n")
    for source, output in (table, first), (first, second):
        done = CliRunner().invoke(app, ["groups", str(parcels), str(source), "-o", str(output)])
        assert "unmapped codes: 1; their claims: 1" in done.stderr
        assert output.read_text().splitlines() == [
            "crop,claims,group,unmapped",
            "rye,1,,True",
            "006,2,maize,False",
            "'=odd,1,'-rest,False",
        ]

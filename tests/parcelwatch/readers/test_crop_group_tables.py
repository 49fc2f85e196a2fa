import pytest

from parcelwatch.crop_groups import CropGroups
from parcelwatch.errors import InputError
from parcelwatch.readers.crop_groups import MAX_CODES, read_crop_groups
from parcelwatch.readers.parcels import read_parcels

# Synthetic, in the layout of EuroCrops' files.
TAXONOMY = "HCAT3_name,HCAT3_code\ngrain,9901000000\nspelt,9901010000\nemmer,9901020000\n"
MAPPING = """original_code,original_name,translated_name,HCAT3_name,HCAT3_code
01,Dinkel ,Spelt,spelt,9901010000
02,Emmer,Emmer,emmer,9.90102E+09
03,Kamut,Kamut,kamut,9901030000
04,Hopfen,Hops,hops,9902010000
05,Hopfen,Hops,young_hops,9902020000
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, name="groups.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("crop,group\n007,blé\nrye,blé\n", "utf-8"),
        ("Our groups\n\nGroup;CROP;note\r\nblé; 007 ;x\r\n;;\r\nBLÉ;rye;\r\n", "utf-8-sig"),
        ('code\tcrop group\n="007"\tblé\nrye\tblé\nRye\tblé\n', "utf-16"),
    ],
)
def test_a_table_as_people_save_it(saved, text, encoding):
    table = read_crop_groups(saved(text, encoding=encoding))
    assert (table.groups, table.warnings) == ({"007": "blé", "rye": "blé"}, [])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("rye,a\noats,a\nRYE,b\n", "row 4: 'RYE' is in 'b' here and in 'a' in row 2"),
        ("rye,a\n,b\n", "row 3: the group 'b' has no crop"),
        ('rye,"a\noats,b\n', "row 2: the group runs over several lines"),
        (f"rye,{'a' * 201}\n", "row 2: the group is longer than 200"),
        ("rye,\n", "no row gives a crop a group"),
        pytest.param("rye,a\n" * (MAX_CODES + 1), "more than 20,000 rows", id="long"),
    ],
)
def test_faults_name_their_row(saved, rows, message):
    with pytest.raises(InputError, match=message):
        read_crop_groups(saved(f"crop,group\n{rows}"))


def test_a_mapping_matches_by_code_or_by_an_unambiguous_name(saved):
    table = read_crop_groups(saved(MAPPING))
    assert table.for_register(["dinkel"]) == {"Dinkel": "spelt", "Emmer": "emmer", "Kamut": "kamut"}
    assert list(table.for_register(["1", "other"])) == ["01", "02", "03", "04", "05"]
    assert table.for_register(["other"]) == table.groups
    assert [warning.row for warning in table.warnings] == [6]


def test_codes_roll_up_and_unknown_ones_are_reported(saved):
    hcat = saved(TAXONOMY, "hcat.csv")
    table = read_crop_groups(saved(MAPPING), hcat=hcat, hcat_level=2)
    assert list(table.for_register(["01"]).values()) == [*["grain"] * 3, "hops", "young_hops"]
    assert [problem.row for problem in table.warnings if "taxonomy" in problem.cause] == [4, 5, 6]
    plain = read_crop_groups(saved("crop,group\na,Spelt\nb,9901020000\n"), hcat=hcat, hcat_level=2)
    assert plain.groups == {"a": "grain", "b": "grain"}


def test_a_level_needs_the_taxonomy_and_a_range(saved):
    with pytest.raises(InputError, match="give both"):
        read_crop_groups(saved(MAPPING), hcat_level=3)
    with pytest.raises(InputError, match="level 0 is not from 1 to 5"):
        read_crop_groups(saved(MAPPING), hcat=saved(TAXONOMY, "hcat.csv"), hcat_level=0)


def test_real_flemish_claims_get_the_same_group_by_code_and_by_name(shared_data):
    hcat = shared_data / "parcels/hcat"
    table = read_crop_groups(hcat / "be_vlg_2021.csv", hcat=hcat / "HCAT3.csv", hcat_level=3)
    register = shared_data / "parcels/register_samples/be_vlg_2023_gpkg.zip"
    codes, names = (
        read_parcels(register, id_column="REF_ID", crop_column=column).frame["crop"]
        for column in ("GWSCOD_H", "GWSNAM_H")
    )
    groups = CropGroups(table.groups)
    by_code, by_name = codes.map(groups.mapped(codes)), names.map(groups.mapped(names))
    assert by_code[0] == "cereal"  # sorghum
    assert by_name.count() > 50
    assert by_name.dropna().equals(by_code[by_name.notna()])

"""Real national registers, against the known answers that come with them."""

import pytest

from parcelwatch.errors import InputError
from parcelwatch.readers.parcels import read_parcels

# File, CRS of the area, id column, crop column, first crop and hectares.
SAMPLES = [
    ("at_2025.gpkg.zip", 31287, "GEO_ID", "SNAR_CODE", "717", 57.97),
    ("be_vlg_2023_gpkg.zip", 31370, "REF_ID", "GWSNAM_H", "Sorghum", 126.69),
    ("be_vlg_2023_fiboa.parquet", 31370, None, None, "Wintertarwe", 126.69),
    ("cz_2024_shp.zip", 3035, "ZAKRES_ID", "PLOD_NAZE", "Dočasný travní porost", 526.48),
    ("de_bb_2025_shp.zip", 25833, "ref_ident", "code", "591", 391.78),
    ("dk_2026_shp.zip", 25832, "Marknr", "Afgkode", "593", 264.01),
    ("es_cat_2023_gpkg.zip", 25831, None, "cultiu", "AGROSTIS", 237.24),
    ("fi_2023.gpkg", 3067, "TUNNUS", "KASVIKOODI_SELITE_FI", "Luonnonhoitonurmi", 231.95),
    ("fr_2022.gpkg", 2154, "id_parcel", "code_cultu", "VRC", 198.38),
    ("ie_2024_gml.zip", 3035, None, None, "Permanent Pasture", 320.37),
    ("lv_2024_wfs.xml", 3059, "PARCEL_ID", "PRODUCT_DESCRIPTION", "Kvieši, vasaras", 484.95),
    ("nl_2023.gpkg", 28992, None, "gewas", "Sloot", 63.23),
    ("pt_continente.gpkg", 3763, "CUL_ID", "CUL_CODIGO", "006", 19.43),
    ("se_2023.geojson", 3006, "blockid", "grdkod_mar", "52", 20.29),
    ("sk_2024_shp.zip", 5514, "KODKD", "PLODINA", "Ja?me? jarný", 334.81),
]


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample[0])
def sample(request, shared_data):
    name, *answers = request.param
    layer = "Culturas_Aveiro" if name.startswith("pt") else None
    return shared_data / "parcels" / "register_samples" / name, layer, *answers


def test_counts_areas_and_first_crops(sample):
    path, layer, epsg, id_column, crop_column, first_crop, hectares = sample
    frame = read_parcels(path, id_column=id_column, crop_column=crop_column, layer=layer).frame
    assert len(frame) == frame["parcel_id"].nunique() == (10 if epsg == 3006 else 100)
    assert not frame["parcel_id"].str.endswith(".0").any()
    assert frame["crop"][0] == first_crop
    assert frame.to_crs(epsg).area.sum() / 1e4 == pytest.approx(hectares, abs=0.01)


def test_the_right_columns_are_among_the_candidates(sample):
    path, layer, _, id_column, crop_column, *_ = sample
    with pytest.raises(InputError) as raised:
        read_parcels(path, id_column="unknown", crop_column="unknown", layer=layer)
    for problem, column in zip(raised.value.problems, (id_column, crop_column), strict=True):
        assert f"{column!r} (such as" in problem.cause or column is None

"""Column choice, repeated ids, overlaps and places, on synthetic registers."""

import geopandas as gpd
import numpy as np
import pytest
import shapely

from parcelwatch.errors import InputError
from parcelwatch.readers.overlap_search import covering_outlines
from parcelwatch.readers.parcels import read_parcels
from parcelwatch.readers.repeated_ids import geohashes


def fields(*offsets, at=(11, 48)):
    return [
        shapely.box(at[0] + x / 1e3, at[1], at[0] + (x + 1) / 1e3, at[1] + 1e-3) for x in offsets
    ]


def register(geometry, crs=4326, **columns):
    columns = columns or {"parcel_id": [f"p{n}" for n in range(len(geometry))], "crop": "rye"}
    return gpd.GeoDataFrame(columns, geometry=geometry, crs=crs)


def warnings_of(frame):
    return [(warning.row, warning.cause) for warning in read_parcels(frame).warnings]


def test_several_plausible_columns_are_listed_and_never_guessed():
    source = register(fields(0, 1), block_id=["b", "b"], id=[7.0, 8.0], gewas="Mais", ha=[0.5, 1.5])
    with pytest.raises(InputError) as raised:
        read_parcels(source)
    ids, crops = (problem.cause for problem in raised.value.problems)
    assert "are 'id' (such as '7'), 'block_id' (such as 'b'). Choose" in ids
    assert "are 'gewas' (such as 'Mais'). Choose" in crops


def test_a_crop_is_not_always_required():
    source = register(fields(0), parcel_id=["007"])
    [row] = read_parcels(source, crop_required=False).frame.itertuples()
    assert (row.parcel_id, row.crop) == ("007", "")


def test_row_ids_stand_in_only_where_the_file_keeps_them(tmp_path):
    source = register(fields(0, 1), crop="rye", fid=[5, 9])
    source.to_file(tmp_path / "p.gpkg")
    table = read_parcels(tmp_path / "p.gpkg")
    assert list(table.frame["parcel_id"]) == ["5", "9"]
    assert "row ids" in table.warnings[0].cause
    with pytest.raises(InputError, match="no row ids"):
        read_parcels(source.drop(columns="fid"))


def test_repeated_ids_get_suffixes_that_survive_reordering():
    source = register(fields(0, 1, 1, 2), block=["a", "a", "a", "b"], crop=["w", "x", "y", "z"])
    table = read_parcels(source, id_column="block")
    ids = list(table.frame["parcel_id"])
    assert [name[:2] for name in ids] == ["a~", "a~", "a~", "b"]
    assert len(set(ids)) == 4
    assert "3 parcels share their id" in table.warnings[0].cause
    assert list(read_parcels(source[::-1], id_column="block").frame["parcel_id"]) == ids[::-1]
    with pytest.raises(InputError, match="duplicate of row 1"):
        read_parcels(source.rename(columns={"block": "PARCEL_ID"}), id_column="PARCEL_ID")


def test_geohash_of_a_known_place():
    assert list(geohashes(np.array([[10.40744, 57.64911]]))) == ["u4pruydqq"]


def test_overlaps_and_duplicates_name_both_rows_and_slivers_pass():
    outlines = fields(0, 0.5, 3, 3.98, 6)
    assert warnings_of(register([*outlines, outlines[4].reverse()])) == [
        (1, "the parcel 'p0' overlaps row 2 ('p1'): 50% of it"),
        (6, "the outline of 'p5' is a duplicate of row 5 ('p4')"),
    ]


def test_a_pile_of_outlines_is_summarised():
    found = warnings_of(register(fields(*np.linspace(0, 0.1, 3000))))
    assert found[0] == (None, "2,999 overlaps were found; the first 200 are listed")
    assert len(found) == 201


def test_the_overlap_search_agrees_with_exact_intersections():
    random = np.random.default_rng(1)
    centres = random.uniform(0, 22, (200, 1, 2))
    hulls = shapely.convex_hull(shapely.multipoints(centres + random.normal(0, 0.5, (200, 7, 2))))
    outlines = hulls.copy()
    outlines[::3] = shapely.difference(hulls, shapely.buffer(hulls, -0.2))[::3]
    outlines[:20] = shapely.union(outlines[:20], hulls[180:])
    outlines = outlines[:180]
    shared = shapely.area(shapely.intersection(outlines[:, None], outlines))
    shares = shared / shapely.area(outlines)[:, None] - np.eye(180)
    found = covering_outlines(outlines, 0.1)
    assert 30 < (found >= 0).sum() < 150
    assert shares[found >= 0, found[found >= 0]].min() > 0.08
    assert shares[found < 0].max() < 0.12


@pytest.mark.parametrize(
    ("place", "crs"),
    [((11, 48), 4326), ((3.4, 43.6), 4258), ((-47, -15), 4326), ((77, 28), 4326), ((5, 52), 28992)],
)
def test_swapped_axes_are_refused_until_the_crs_says_so(place, crs):
    source = register(fields(0, at=place)).to_crs(crs)
    swapped = source.set_geometry(source.transform(np.fliplr))
    assert warnings_of(source) == []
    with pytest.raises(InputError, match=f"swapped.*EPSG:{crs}:yx"):
        read_parcels(swapped)
    frame = read_parcels(swapped, crs=f"EPSG:{crs}:yx").frame
    np.testing.assert_allclose(frame[["longitude", "latitude"]], [place], atol=1e-3)


@pytest.mark.parametrize(
    "place",
    [(-16.9, 32.7), (55.5, -21), (-93, 42), (32.5, 0.5), (175, -38), (66.97, 39.08), (51, 30)],
)
def test_islands_and_other_continents_pass(place):
    assert warnings_of(register(fields(0, at=place))) == []


def test_a_place_that_mirrors_europe_is_named_and_can_be_confirmed():
    ethiopia = register(fields(0, at=(39, 9)))
    assert "should lie near 39.00°N 9.00°E" in str(warnings_of(ethiopia))
    assert read_parcels(ethiopia, crs="EPSG:4326:xy").warnings == []


@pytest.mark.parametrize(
    ("place", "crs", "cause"), [((-27, 50), 32626, "any mainland"), ((20, 48), 25832, "unusual")]
)
def test_an_odd_place_for_a_projection_is_reported(place, crs, cause):
    [(_, found)] = warnings_of(register(fields(0, at=place)).to_crs(crs))
    assert cause in found

import numpy as np
import pytest
import shapely
from django.core.management import call_command

from parcels.models import Assessment
from tests.harness.agency import rows
from tests.harness.farmland import DATES, PARCELS, WRONG, register, signals
from tests.harness.tiles import tile


def test_paging_is_worst_first_and_misses_nothing_among_ties(agency):
    Assessment.objects.filter(claim__crop="maize").update(priority=0.25, wrong_probability=0.25)
    paged = rows(agency.client(), "/api/v1/claims/?verdict=consistent&page_size=7")
    order = [(-claim["wrong_probability"], claim["id"]) for claim in paged]
    assert order == sorted(set(order))
    assert len(order) == Assessment.objects.filter(verdict="consistent").count() > 70


@pytest.mark.parametrize("path", ["claims", "parcels"])
def test_a_list_takes_a_fixed_number_of_queries(agency, path, django_assert_max_num_queries):
    client = agency.client()
    with django_assert_max_num_queries(4):
        assert len(client.get(f"/api/v1/{path}/").json()["results"]) == PARCELS


@pytest.mark.parametrize("path", ["claims", "parcels"])
def test_geojson_in_a_box(agency, path):
    url = f"/api/v1/{path}/?format=geojson&bbox=11.0005,48.0005,11.0035,48.0006"
    collection = agency.client().get(url).json()
    assert collection["type"] == "FeatureCollection"
    assert [f["properties"]["parcel_id"] for f in collection["features"]] == ["000", "001"]
    (outline,) = shapely.geometry.shape(collection["features"][0]["geometry"]).geoms
    assert outline.exterior.is_ccw
    assert outline.bounds == pytest.approx(register().geometry[0].bounds)


def test_a_box_may_cross_the_antimeridian(empty):
    empty.load("parcels", register(west=179.9))
    assert len(rows(empty.client(), "/api/v1/parcels/?bbox=179,40,-179,50")) == PARCELS


def test_evidence_is_the_curve_over_its_peers(agency):
    claim = agency.claim(WRONG)
    evidence = agency.client().get(f"/api/v1/claims/{claim['id']}/evidence/").json()
    curves = signals().pivot(index="parcel_id", columns="date", values="ndvi")
    peers = register().query("crop == 'wheat' and parcel_id != @WRONG").parcel_id
    assert evidence["dates"] == [str(day) for day in DATES]
    assert evidence["ndvi"] == list(curves.loc[WRONG])
    assert np.allclose(evidence["claimed"]["mean"], curves.loc[peers].mean(), atol=1e-4)
    assert evidence["suggested"]["crop"] == "maize"
    assert len(evidence["peers"]) == claim["peer_count"] == len(peers)
    assert [peer["parcel_id"] for peer in evidence["nearest_peers"]] == claim["nearest_peers"]
    assert evidence["nearest_peers"][0]["ndvi"] == list(curves.loc[claim["nearest_peers"][0]])


def test_tiles_hold_outlines_up_close_and_the_worst_claim_from_afar(agency):
    client = agency.client()
    (flagged,) = tile(client, 11, "status=doubtful")
    assert (flagged["id"], flagged["geometry"]["type"]) == (agency.claim(WRONG)["id"], "Polygon")
    assert len(tile(client, 11)) == PARCELS
    (cell,) = tile(client, 0)
    shown = cell["properties"]
    assert (shown["parcel_id"], shown["status"], shown["count"]) == (WRONG, "doubtful", PARCELS)
    assert tile(client, 11, longitude=-60) == []


def test_summary_counts_the_chosen_claims(agency):
    summary = agency.client().get("/api/v1/seasons/2024/summary/?crop=wheat").json()
    assert {status: n for status, n in summary["statuses"].items() if n} == {
        "doubtful": 1,
        "consistent": 40,
    }
    assert summary["crops"] == [{"crop": "maize", "count": 39}, {"crop": "wheat", "count": 41}]
    assert summary["bounds"] == pytest.approx(register().query("crop == 'wheat'").total_bounds)


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("/api/v1/claims/?verdict=red", 400),
        ("/api/v1/claims/?cursor=nonsense", 400),
        ("/api/v1/claims/?page_size=0", 400),
        ("/api/v1/claims/?crop=%00", 400),
        ("/api/v1/parcels/?bbox=1,2,nan,4", 400),
        ("/api/v1/claims/1/?format=xml", 404),
        ("/api/v1/claims/99999999999999999999/", 404),
        ("/api/v1/nothing/", 404),
        ("/tiles/claims/1/2/0.mvt", 404),
        ("/tiles/claims/1/0/0.mvt?status=red", 400),
    ],
)
def test_errors_are_problem_documents(empty, url, status):
    response = empty.client().get(url)
    assert response["Content-Type"] == "application/problem+json"
    assert response.status_code == response.json()["status"] == status
    assert response.json()["detail"]


def test_the_openapi_document_is_valid(db, tmp_path):
    schema = tmp_path / "schema.yaml"
    call_command("spectacular", validate=True, fail_on_warn=True, file=str(schema))
    assert "/api/v1/claims/{parcel}/evidence/" in schema.read_text()

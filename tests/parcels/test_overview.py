"""The overview must answer as the database does."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.actors import Role
from parcels import tiles
from parcels.decisions import amend, decide
from parcels.models import Claim, ClaimChange, Parcel
from tests.harness.farmland import PARCELS, WRONG, register
from tests.harness.tiles import tile

EXACT = "bbox=0,40,20,60"  # chooses everything, but only the database can tell
QUERIES = ["", "status=doubtful", "status=rejected,pending,withdrawn", "crop=wheat"]
QUERIES += ["verdict=consistent", "marker=harvest", "crop=unheard-of"]


def cells(client, zoom, query):
    found = tile(client, zoom, f"season=2024&{query}")
    return {cell["id"]: (cell["properties"], cell["geometry"]) for cell in found}


def assert_same_answers(client):
    for query in QUERIES:
        url = f"/api/v1/seasons/2024/summary/?{query}"
        fast, exact = client.get(url).json(), client.get(f"{url}&{EXACT}").json()
        assert fast == exact | {"bounds": exact["bounds"] and pytest.approx(exact["bounds"])}
        for zoom in 0, 9:
            assert cells(client, zoom, query) == cells(client, zoom, f"{query}&{EXACT}")
    crops = {crop["crop"]: crop["count"] for crop in fast["crops"]}
    assert crops == {c.crop: Claim.objects.filter(crop=c.crop).count() for c in Claim.objects.all()}


def claim(name):
    return Claim.objects.get(parcel__parcel_id=name)


def test_it_follows_decisions_amendments_withdrawals_imports_and_runs(agency):
    client = agency.client()
    assert_same_answers(client)
    decide(agency.actor, claim(WRONG), "confirmed")
    decide(agency.actor, claim("001"), "rejected", "Seen in the field")
    amend(agency.actor, claim("002"), "lentils")
    withdrawal = client.post(f"/api/v1/claims/{claim('003').pk}/withdraw/", {"reason": "Sold"})
    assert withdrawal.status_code < 300
    assert_same_answers(client)
    more = register(west=11.05).head(3).assign(parcel_id=["004", "new 1", "new 2"])
    agency.load("parcels", more)
    Parcel.objects.filter(parcel_id="006").update(latitude=48.02)
    assert_same_answers(client)
    agency.work()
    assert not ClaimChange.objects.exists()
    assert_same_answers(client)


def test_a_change_that_commits_after_a_later_one_is_seen(agency):
    client = agency.client()
    decide(agency.actor, claim(WRONG), "confirmed")
    late = ClaimChange.objects.values().get()
    ClaimChange.objects.all().delete()
    decide(agency.actor, claim("001"), "confirmed")

    def confirmed():
        return client.get("/api/v1/seasons/2024/summary/").json()["statuses"]["confirmed"]

    assert confirmed() == 1
    ClaimChange.objects.create(**late)
    assert confirmed() == 2


def test_staff_read_no_claims_and_farmers_no_overview(agency):
    staff = agency.client()
    farmer = agency.client(Role.FARMER, claim(WRONG).parcel.holding.name)
    with CaptureQueriesContext(connection) as queries:
        assert cells(staff, 0, "crop=&status=doubtful")
        assert staff.get("/api/v1/seasons/2024/summary/?crop=wheat").status_code == 200
    assert not any('"parcels_claim"' in query["sql"] for query in queries)
    assert not cells(farmer, 0, "status=doubtful")


@pytest.mark.parametrize("query", ["", EXACT])
def test_a_crowded_tile_holds_cells(agency, monkeypatch, query):
    def shapes(zoom):
        return {shape["type"] for _, shape in cells(agency.client(), zoom, query).values()}

    monkeypatch.setattr(tiles, "MAX_OUTLINES", PARCELS)
    assert shapes(11) == {"Polygon"}
    monkeypatch.setattr(tiles, "MAX_OUTLINES", 1)
    assert (shapes(11), shapes(13)) == ({"Point"}, {"Polygon"})

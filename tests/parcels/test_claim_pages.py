from datetime import date

import pytest
from shapely import Polygon

from core.actors import Role
from parcels.api.parcel_shapes import ObservedParcelSerializer
from parcels.models import Assessment, Claim, Season
from parcels.overview import store_overview
from tests.harness.agency import rows
from tests.harness.farmland import DATES, PARCELS, WRONG, register, signals

URL = "/api/v1/claims/"
QUERIES = [
    "",
    "season=2024",
    "season=2025&crop=wheat",
    "season=1999",
    "verdict=consistent",
    "verdict=consistent&crop=maize",
    "status=doubtful",
    "status=pending",
    "status=confirmed,doubtful",
    "marker=harvest",
    "search=01",
    "search=0&verdict=consistent",
    "sample=true",
    "assignee=none&status=consistent",
    "bbox=11.0005,48.0005,11.0035,48.0006",
    "bbox=11.0021,47,11.0029,49",
    "bbox=11.001,48.0005,11.02,48.0105&verdict=consistent",
    "bbox=11.01,47,-170,49",
]


def through_the_serializer(client, query):
    page = client.get(f"{URL}?{query}&format=geojson&page_size=1000").json()
    return [feature["properties"] for feature in page["features"]]


def test_pages_hold_what_the_serializer_gives_in_its_order(agency):
    agency.load("parcels", register(2025))
    Assessment.objects.filter(claim__crop="maize").update(priority=0.25)
    store_overview(Season.objects.get(year=2024))
    Claim.objects.filter(parcel__parcel_id__in=["001", "002"]).update(sampled=True)
    Claim.objects.filter(parcel__parcel_id="003", parcel__season__year=2024).update(
        decision="confirmed"
    )
    Season.objects.filter(year=2024).update(lock_date=date(2024, 6, 1))
    holding = agency.claim("003")["holding_name"]
    for client in agency.client(), agency.client(Role.FARMER, holding):
        for query in QUERIES:
            paged = rows(client, f"{URL}?{query}&page_size=13")
            assert paged == through_the_serializer(client, query), query
    assert len(rows(agency.client(), URL)) == 2 * PARCELS


def test_a_box_takes_the_outlines_that_touch_it_not_those_whose_bounds_do(empty):
    parcels = register()
    parcels.loc[0, "geometry"] = Polygon([(11, 48), (11.002, 48), (11, 48.001)])
    client = empty.scored(parcels).client()
    assert rows(client, f"{URL}?bbox=11.0018,48.0009,11.0025,48.0015") == []
    assert len(rows(client, f"{URL}?bbox=11.0018,47.9,11.0025,48.0015")) == 1


def test_a_repeated_request_sees_a_decision_a_new_run_and_the_language(agency):
    client, url = agency.client(), f"{URL}?status=doubtful"
    (before,), _ = rows(client, url), rows(client, url)
    client.patch(f"{URL}{agency.claim('001')['id']}/", {"crop": "rye"})
    client.post("/api/v1/runs/", {"season": 2024})
    agency.work()
    after = rows(client, url)[0]
    assert (after["id"], after["run"] > before["run"]) == (before["id"], True)
    spanish = client.get(url, headers={"Accept-Language": "es"}).json()["results"][0]
    assert spanish["reason"] != after["reason"]
    client.post("/api/v1/reviews/", {"claim": after["id"], "decision": "confirmed"})
    assert after["id"] not in [claim["id"] for claim in rows(client, url)]


def test_a_search_ignores_case_and_takes_every_sign_as_text(empty):
    names = ["ab-2", "AB-1", "a%s'x", "a_\\1", "öl-1"]
    empty.load("parcels", register().head(len(names)).assign(parcel_id=names))
    client = empty.client()
    expected = {
        "aB": ["AB-1", "ab-2"],
        "a%s'": ["a%s'x"],
        "a_\\": ["a_\\1"],
        "%": [],
        "ÖL": ["öl-1"],
    }
    for start, found in [*expected.items()] * 2:  # the second time, prepared
        page = client.get(URL, {"search": start}).json()
        assert [claim["parcel_id"] for claim in page["results"]] == found


def test_a_parcel_comes_with_its_series(empty):
    empty.load("parcels", register())
    client, url = empty.client(), f"/api/v1/parcels/{empty.claim(WRONG)['id']}/"
    assert client.get(url).json()["signals"]["dates"] == []
    empty.load("signals", signals())
    parcel = client.get(url).json()
    assert list(parcel) == list(ObservedParcelSerializer().fields)
    assert client.get(f"{url}?format=geojson").json()["properties"] == parcel
    series = parcel.pop("signals")
    assert [parcel] == rows(client, f"/api/v1/parcels/?parcel_id={WRONG}")
    assert series == client.get(f"{url}signals/").json()
    assert series["dates"] == [str(day) for day in DATES]
    assert series["ndvi"] == pytest.approx(list(signals().query("parcel_id == @WRONG").ndvi))

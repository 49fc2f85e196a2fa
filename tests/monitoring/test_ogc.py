import pytest
from django.contrib.gis.db.models import Extent
from django.db import connection
from django.utils import timezone

from alerts.episodes import report
from alerts.kinds import Kind
from core.actors import Role
from monitoring.ogc.catalogue import COLLECTIONS
from parcels.models import Parcel
from sensors.devices import create_device
from sensors.models import Level, Risk
from tests.harness.agency import Agency, rows
from tests.harness.alerting import finding
from tests.harness.farmland import PARCELS, register


@pytest.fixture
def agency(db):
    agency = Agency("agency")
    agency.load("parcels", register())
    for kind in "station", "probe":
        create_device(agency.actor, kind, name=kind, longitude=11, latitude=48, timezone="UTC")
    report(agency.organisation.pk, Kind.FROST, {"a": finding()})
    Risk.objects.create(
        organisation=agency.organisation,
        parcel=Parcel.objects.first(),
        kind="frost",
        level=Level.UNKNOWN,
        since=timezone.now(),
        wording="stale",
        facts={},
        details={},
    )
    return agency


def link(document, rel):
    return next((each["href"] for each in document["links"] if each["rel"] == rel), None)


def features(client, url):
    found = []
    while url:
        response = client.get(url)
        assert response["Content-Type"] == "application/geo+json", response.content
        found += response.json()["features"]
        url = link(response.json(), "next")
    return found


def test_links_lead_to_every_row_of_the_rest_lists(agency):
    client = agency.client()
    landing = client.get("/ogc/").json()
    assert len(client.get(link(landing, "conformance")).json()["conformsTo"]) == 3
    openapi = "application/vnd.oai.openapi+json;version=3.0"
    described = client.get(link(landing, "service-desc"), headers={"Accept": openapi})
    assert described["Content-Type"] == openapi
    assert described.json()["components"]["parameters"]["limit"]["schema"]["maximum"] == 1000
    collections = client.get(link(landing, "data")).json()["collections"]
    assert len(collections) == 6
    for collection in collections:
        items = link(collection, "items")
        found = features(client, f"{items}?limit=30&f=json")
        listed = rows(client, f"/api/v1/{collection['id']}/")
        assert [each["id"] for each in found] == [row["id"] for row in listed] != []
        assert collection["extent"]["spatial"]["bbox"][0][:2] == pytest.approx([11, 48], abs=2e-5)
        assert not any(isinstance(value, dict | list) for value in found[0]["properties"].values())
        one = client.get(f"{items}/{found[0]['id']}").json()
        assert link(one, "collection") == link(collection, "self")
        assert {name: one[name] for name in found[0]} == found[0]


def test_filters(agency):
    client = agency.client()
    for query, count in {
        "claims/items?limit=99999": PARCELS,
        "claims/items?bbox=11,48,11.004,48.0005": 2,
        "parcels/items?bbox=11,48,0,11.004,48.0005,900": 2,
        "claims/items?crop=wheat&season=2024": 41,
        "claims/items?datetime=2024-06-01T00:00:00Z": PARCELS,
        "parcels/items?datetime=2025-01-01/..": 0,
        "risks/items?datetime=../2020-01-01T00:00:00%2B02:00": 0,
        "risks/items?datetime=2020-01-01/": 1,
        "alerts/items?datetime=2020-01-01": 0,
        "alerts/items?datetime=2020-01-01/..": 1,
        "stations/items?datetime=2020-01-01": 1,
    }.items():
        page = client.get(f"/ogc/collections/{query}").json()
        assert (page["numberMatched"], len(page["features"])) == (count, count), query


def test_extents_and_counts_of_a_scored_season_come_from_its_overview(db):
    agency = Agency("agency").scored()
    earlier = register().iloc[:5].assign(season=2023)
    agency.load("parcels", earlier.set_geometry(earlier.translate(-1, 1)))
    staff, farmer = agency.client(), agency.client(Role.FARMER, "North")
    status = agency.claim("000")["status"]
    for client in staff, farmer:
        for query in "parcels/items?f=json", "parcels/items?season=2023", "claims/items?crop=wheat":
            url = f"/ogc/collections/{query}"
            matched = client.get(f"{url}&limit=1").json()["numberMatched"]
            assert matched == len(features(client, url)), query
    box = staff.get("/ogc/collections/claims").json()["extent"]["spatial"]["bbox"][0]
    exact = Parcel.objects.aggregate(box=Extent("geometry"))["box"]
    assert box == pytest.approx(exact, abs=2e-5)
    assert box[2] > exact[2]
    url = f"/ogc/collections/claims/items?season=2024&status={status}"

    def refuse_counts(execute, sql, *rest):
        assert "COUNT(" not in sql
        return execute(sql, *rest)

    with connection.execute_wrapper(refuse_counts):
        matched = staff.get(f"{url}&limit=1").json()["numberMatched"]
    assert matched == len(features(staff, url)) > 1


def test_mistakes_are_refused(agency):
    client = agency.client()
    for query in (
        *("colour=red", "f=html", "limit=0", "limit=x", "bbox=1,2,3", "bbox=1,2,x,3,4,5"),
        *("datetime=soon", "datetime=../..", "datetime=2025-01-01/2024-01-01", "cursor=x"),
        *("status=odd", "crop=a&crop=b"),
    ):
        response = client.get(f"/ogc/collections/claims/items?{query}")
        assert response.status_code == 400, query
        assert query.partition("=")[0] in response.json()["detail"]
    assert client.get("/ogc/collections?limit=1").status_code == 400
    for path in "fields", "fields/items", "claims/items/0", "claims/items/x":
        assert client.get(f"/ogc/collections/{path}").status_code == 404


def test_the_access_rules_hold(agency, client):
    stranger, farmer = Agency("other").client(), agency.client(Role.FARMER, "North")
    for name in COLLECTIONS:
        items = f"/ogc/collections/{name}/items"
        assert client.get(items).status_code == 401
        assert features(stranger, items) == []
        assert "extent" not in stranger.get(f"/ogc/collections/{name}").json()
        first = features(agency.client(), items)[0]["id"]
        assert stranger.get(f"{items}/{first}").status_code == 404
        own = rows(farmer, f"/api/v1/{name}/")
        assert [each["id"] for each in features(farmer, items)] == [row["id"] for row in own]

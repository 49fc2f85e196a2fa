"""The overview must answer as the database does."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from django.db import connection, transaction
from rest_framework.test import APIClient

from core.actors import Role
from core.models import Membership, User
from parcels import overview, overview_index, tiles
from parcels.assignment import assign
from parcels.decisions import amend, decide
from parcels.models import Claim, ClaimChange, Parcel, Season, StoredOverview
from parcels.runs import request_run
from tests.harness.agency import Agency
from tests.harness.farmland import PARCELS, WRONG, register
from tests.harness.tiles import tile

EXACT = "bbox=0,40,20,60"  # chooses everything, but only the database can tell
QUERIES = ["", "status=doubtful", "status=rejected,pending,withdrawn", "crop=wheat"]
QUERIES += ["verdict=consistent", "marker=harvest", "crop=unheard-of"]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    """So that a few claims fill many blocks and runs, as a country's do."""
    monkeypatch.setattr(overview_index, "BLOCK_ROWS", 3)
    monkeypatch.setattr(overview_index, "MAX_GAP_ROWS", 2)


def cells(client, zoom, query):
    found = tile(client, zoom, f"season=2024&{query}")
    return {cell["id"]: (cell["properties"], cell["geometry"]) for cell in found}


def assert_same_answers(client, queries=QUERIES):
    for query in queries:
        url = f"/api/v1/seasons/2024/summary/?{query}"
        fast, exact = client.get(url).json(), client.get(f"{url}&{EXACT}").json()
        assert fast == exact | {"bounds": exact["bounds"] and pytest.approx(exact["bounds"])}
        for zoom in 0, 9:
            assert cells(client, zoom, query) == cells(client, zoom, f"{query}&{EXACT}")
    crops = {crop["crop"]: crop["count"] for crop in fast["crops"]}
    assert crops == {c.crop: Claim.objects.filter(crop=c.crop).count() for c in Claim.objects.all()}


def queue_first_run(agency):
    """Until then, the database answers. The import's note would have every claim read each time."""
    request_run(agency.actor, Season.objects.get())
    ClaimChange.objects.all().delete()


def elsewhere(work):
    """On another connection."""
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(work)
        thread.submit(lambda: connection.close())
    return result.result()


def claim(name):
    return Claim.objects.get(parcel__parcel_id=name)


@pytest.mark.parametrize("max_recent", [2, 100])
def test_it_follows_decisions_amendments_withdrawals_imports_and_runs(
    agency, monkeypatch, max_recent
):
    monkeypatch.setattr(overview, "MAX_RECENT_CLAIMS", max_recent)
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


def test_it_filters_by_holding_assignee_and_sample(agency):
    user = User.objects.create(username="inspector")
    Membership.objects.create(user=user, organisation=agency.organisation, role=Role.INSPECTOR)
    person, north = APIClient(), claim(WRONG).parcel.holding_id
    person.force_login(user)
    Parcel.objects.filter(parcel_id="050").update(holding=north)
    Parcel.objects.filter(parcel_id="051").update(holding=None)
    Claim.objects.filter(parcel__parcel_id="060").update(sampled=True)
    assign(agency.actor, [claim("070").pk], user.pk)
    queries = [f"assignee={who}" for who in ("me", "none", user.pk, 0, 10**17)]
    queries += [f"holding={north}", "holding=0", "holding=-1", "sample=true", "sample=false"]
    assert_same_answers(person, queries)
    assert_same_answers(agency.client(), ["assignee=me"])
    assert list(cells(person, 9, "assignee=me")) == [claim("070").pk]


def test_it_needs_no_stored_overview(empty):
    empty.load("parcels", register())
    assert [change.claim_id for change in ClaimChange.objects.all()] == [overview.EVERY_CLAIM]
    assert_same_answers(empty.client(), [""])
    empty.scored()
    StoredOverview.objects.all().delete()
    assert_same_answers(empty.client(), [""])
    decide(empty.actor, claim(WRONG), "confirmed")
    assert_same_answers(empty.client(), ["", "status=confirmed"])


@pytest.mark.django_db(transaction=True)
def test_a_change_that_commits_after_a_later_one_is_seen_and_read_once():
    agency = Agency("agency").scored()

    def confirmed_elsewhere(*names):
        claims = Claim.objects.filter(parcel__parcel_id__in=names)
        elsewhere(lambda: claims.update(decision="confirmed"))
        seen = elsewhere(lambda: overview.overview_for(agency.actor, Season.objects.get()))
        return seen, seen.statuses_and_bounds({})[0]["confirmed"]

    with transaction.atomic():
        Claim.objects.filter(parcel__parcel_id=WRONG).update(decision="confirmed")
        before, count = confirmed_elsewhere("001")
        assert count == 1
    after, count = confirmed_elsewhere()
    assert count == 2
    assert after.settled.table is before.settled.table
    assert confirmed_elsewhere()[0] is after


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("is_stored", [False, True])
def test_an_import_that_commits_after_the_first_run_was_queued_is_seen(empty, is_stored):
    empty.load("parcels", register().head(2))
    season = Season.objects.get()

    def count():
        return overview.overview_for(empty.actor, season).statuses_and_bounds({})[0].total()

    with transaction.atomic():
        empty.load("parcels", register().head(5))
        elsewhere(lambda: request_run(empty.actor, season))
        if is_stored:
            elsewhere(lambda: overview.store_overview(season))
        assert elsewhere(count) == 2
    assert count() == 5
    assert overview.overview_for(empty.actor, season) is overview.overview_for(empty.actor, season)


def test_a_restored_backup_is_read_afresh(agency):
    decide(agency.actor, claim(WRONG), "confirmed")
    assert_same_answers(agency.client(), ["status=confirmed"])
    Claim.objects.update(decision="")
    with connection.cursor() as cursor:
        cursor.execute("TRUNCATE parcels_claimchange")
    assert_same_answers(agency.client(), ["status=confirmed"])


def test_changes_in_a_restored_backup_are_read_though_their_transactions_lie_ahead(agency):
    decide(agency.actor, claim(WRONG), "confirmed")
    ClaimChange.objects.update(transaction_id=2**40)
    assert_same_answers(agency.client(), ["status=confirmed"])
    decide(agency.actor, claim("001"), "confirmed")
    assert_same_answers(agency.client(), ["status=confirmed"])


def test_outlines_are_those_that_postgis_draws(empty):
    field = shapely.box(11.0145, 48.0065, 11.0155, 48.0075)
    shapes = [
        field.difference(field.centroid.buffer(0.0002)),
        shapely.union(*(shapely.Point(11.016, y).buffer(0.0002) for y in (48.006, 48.008))),
        shapely.reverse(shapely.box(11.012, 48.006, 11.013, 48.007)),
        shapely.box(11.0148, 48.0076, 11.3, 48.2),  # its centre is many tiles away
        shapely.Point(11.014, 48.007),
    ]
    empty.load("parcels", register().head(5).assign(geometry=shapes, parcel_id=list("aβc€e")))
    queue_first_run(empty)
    client, square = empty.client(), shapely.box(0, 0, 4096, 4096)
    for zoom, count in (11, 5), (14, 5), (18, 1):
        fast, exact = (cells(client, zoom, query) for query in ("", EXACT))
        assert fast.keys() == exact.keys()
        assert len(fast) >= count
        for pk, (properties, geometry) in fast.items():
            drawn, wanted = (shapely.geometry.shape(g) & square for g in (geometry, exact[pk][1]))
            assert properties == exact[pk][0]
            assert drawn.equals(wanted) or drawn.hausdorff_distance(wanted) <= 1.5


def test_scattered_claims_fall_into_the_same_cells(empty):
    rng = np.random.default_rng(0)
    places = rng.normal([11.015, 48.007], 10 ** rng.uniform(-2, 0, (400, 1)))
    scattered = register().sample(400, replace=True, random_state=0).reset_index(drop=True)
    empty.load("parcels", scattered.assign(geometry=shapely.points(places), parcel_id=range(400)))
    queue_first_run(empty)
    client = empty.client()
    assert_same_answers(client, ["", "crop=wheat"])
    Claim.objects.filter(parcel__parcel_id__endswith="7").update(decision="rejected")
    assert_same_answers(client, ["", "status=pending", "status=rejected"])


def test_staff_read_no_claims_and_farmers_no_overview(agency, monkeypatch):
    staff = agency.client()
    farmer = agency.client(Role.FARMER, claim(WRONG).parcel.holding.name)
    with monkeypatch.context() as patch:
        patch.delattr("parcels.overview_table._fetch_by_crop")
        patch.delattr("parcels.api.tiles.claims_tile")
        patch.delattr("parcels.summary._counts_and_bounds")
        assert cells(staff, 0, "crop=&status=doubtful")
        assert cells(staff, 13, "sample=false")
        assert staff.get("/api/v1/seasons/2024/summary/?crop=wheat").status_code == 200
    assert not cells(farmer, 0, "status=doubtful")


@pytest.mark.parametrize("query", ["", EXACT])
def test_a_crowded_tile_holds_cells(agency, monkeypatch, query):
    def shapes(zoom):
        return {shape["type"] for _, shape in cells(agency.client(), zoom, query).values()}

    monkeypatch.setattr(tiles, "MAX_OUTLINES", PARCELS)
    assert shapes(11) == {"Polygon"}
    monkeypatch.setattr(tiles, "MAX_OUTLINES", 1)
    assert (shapes(11), shapes(13)) == ({"Point"}, {"Polygon"})


def test_an_import_numbers_parcels_as_listed_wherever_they_lie(empty):
    places = shapely.points([11, 12, 11.001, 12.001], 48)
    empty.load("parcels", register().head(4).assign(geometry=places, parcel_id=list("dcba")))
    names = Parcel.objects.values_list("parcel_id", flat=True)
    assert list(names.order_by("pk")) == list("dcba")

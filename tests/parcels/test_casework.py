import hashlib
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils.timezone import localdate
from scipy.stats import binomtest

from alerts.models import Alert
from core.actors import Role
from parcels.assignment import assign
from parcels.decisions import decide_each
from parcels.models import Claim, Review, Run
from parcels.runs import NEIGHBOURS_WAIT, request_due_runs
from parcelwatch.errors import InputError
from tests.harness.agency import Agency, rows
from tests.harness.alerting import member
from tests.harness.farmland import PARCELS, WRONG, register

SEASON = "/api/v1/seasons/2024/"


def post(client, path, **body):
    return client.post(f"/api/v1/{path}/", body, format="json")


def audited(agency, action):
    return rows(agency.client(), f"/api/v1/audit/?action={action}")


def test_claims_are_assigned_to_own_inspectors_and_farmers_do_not_see_it(agency):
    client, user, claim = agency.client(), member(agency), agency.claim(WRONG)["id"]
    other = Agency("other")
    for unfit in member(agency, "adviser", Role.ADVISER), member(other, "stranger"):
        assert post(client, "claims/assign", claims=[claim], assignee=unfit.pk).status_code == 400
    assert post(other.client(), "claims/assign", claims=[claim], assignee=None).status_code == 400
    assert rows(client, "/api/v1/inspectors/") == [{"id": user.pk, "name": "inspector"}]
    assert post(client, "claims/assign", claims=[claim], assignee=user.pk).json()["changed"] == 1
    [found] = rows(client, f"/api/v1/claims/?assignee={user.pk}")
    assert found["assignee_name"] == "inspector"
    assert len(rows(client, "/api/v1/claims/?assignee=none")) == PARCELS - 1
    assert rows(client, "/api/v1/claims/?assignee=me") == []
    assert client.get("/api/v1/claims/?assignee=x").status_code == 400
    assert len(audited(agency, "claim.assigned")) == 1
    farmer = agency.client(Role.FARMER, holding="North")
    assert post(farmer, "claims/assign", claims=[claim], assignee=None).status_code == 403
    assert rows(farmer, f"/api/v1/claims/?assignee={user.pk}") == []
    assert farmer.get(f"/api/v1/claims/{claim}/").json()["assignee"] is None


def test_a_conflict_in_a_bulk_decision_holds_no_other_claim_back(agency):
    client = agency.client()
    first, second, third = (agency.claim(name)["id"] for name in ("001", "002", "003"))
    post(client, "reviews", claim=second, decision="rejected", reason="Fallow.")
    claims = [{"claim": third, "claim_version": 2}, *({"claim": pk} for pk in (second, first, 0))]
    assert post(client, "reviews/bulk", claims=claims, decision="rejected").status_code == 400
    results = post(client, "reviews/bulk", claims=claims, decision="confirmed").json()["results"]
    assert [result["status"] for result in results] == [409, 409, 201, 404]
    decided = Claim.objects.exclude(decision="").values_list("pk", "decision")
    assert dict(decided) == {first: "confirmed", second: "rejected"}


def test_each_claim_of_a_bulk_decision_is_judged_by_what_was_seen_of_it(agency):
    first, second, third = (agency.claim(name) for name in ("001", "002", WRONG))
    earlier = post(agency.client(), "reviews", claim=third["id"], decision="confirmed").json()
    claims = [
        {"claim": first["id"], "assessment": second["assessment"]},
        {"claim": third["id"], "replaces": earlier["id"]},
        {"claim": second["id"], "assessment": second["assessment"]},
        {"claim": second["id"]},
        {"claim": first["id"]},
    ]
    results = decide_each(agency.actor, claims, "rejected", "Fallow.")
    assert [result["status"] for result in results] == [409, 201, 201, 409, 201]
    assert f"(review {results[2]['review']})" in results[3]["detail"]
    entries = {entry["after"]["review"]: entry for entry in audited(agency, "claim.rejected")}
    assert len(entries) == 3
    for place, claim, before in (1, third, "confirmed"), (2, second, None), (4, first, None):
        review = Review.objects.get(pk=results[place]["review"])
        assert (review.claim_id, review.assessment_id) == (claim["id"], claim["assessment"])
        assert entries[review.pk]["before"] == {"decision": before, "verdict": claim["verdict"]}


def test_many_claims_take_few_queries(agency, django_assert_max_num_queries):
    actor, user, ids = (
        agency.actor,
        member(agency),
        list(Claim.objects.values_list("pk", flat=True)),
    )
    with django_assert_max_num_queries(6):
        assert assign(actor, ids, user.pk) == PARCELS
    with django_assert_max_num_queries(10):
        results = decide_each(actor, [{"claim": pk} for pk in ids], "confirmed")
    assert [result["status"] for result in results] == [201] * PARCELS


@pytest.mark.parametrize(("parcels", "analysed"), [(1, False), (PARCELS, True)])
def test_only_a_large_load_is_analysed(empty, parcels, analysed):
    with CaptureQueriesContext(connection) as queries:
        empty.load("parcels", register()[:parcels])
    assert any("ANALYZE (SKIP_LOCKED)" in query["sql"] for query in queries) == analysed


def test_a_withdrawn_claim_leaves_the_queue_the_peers_and_the_alerts(agency):
    client, claim = agency.client(), agency.claim(WRONG)["id"]
    farmer, peers = agency.client(Role.FARMER, holding="North"), agency.claim("002")["peer_count"]
    post(client, "notices", claim=claim, deadline=localdate() + timedelta(days=9))
    assert client.get(f"{SEASON}dashboard/").json()["notices"]["waiting"] == 1
    alerts = Alert.objects.filter(parcel=claim).exclude(state="cleared")
    assert alerts.count() == 2
    assert post(farmer, f"claims/{agency.claim('010')['id']}/withdraw").status_code == 404
    assert post(farmer, f"claims/{claim}/withdraw", claim_version=2).status_code == 409
    done = post(farmer, f"claims/{claim}/withdraw", claim_version=1, reason="Sold.").json()
    assert (done["status"], done["version"]) == ("withdrawn", 2)
    agency.load("parcels", register())
    agency.work()
    assert agency.claim(WRONG)["status"] == "withdrawn"
    request_due_runs()
    assert not Run.objects.unfinished()
    Run.objects.update(outdated_at=F("outdated_at") - NEIGHBOURS_WAIT)
    request_due_runs()
    agency.work()
    assert agency.claim("002")["peer_count"] == peers - 1
    assert rows(client, "/api/v1/claims/?status=doubtful") == []
    assert not alerts.exists()
    notices = client.get(f"{SEASON}dashboard/").json()["notices"]
    assert (notices["released"], notices["waiting"], notices["settled"]) == (1, 0, 1)
    assert post(client, "reviews", claim=claim, decision="confirmed").status_code == 409
    assert audited(agency, "claim.withdrawn")[0]["after"]["reason"] == "Sold."
    url = f"/api/v1/claims/{claim}/"
    assert farmer.patch(url, {"crop": "maize", "claim_version": 1}).status_code == 409
    assert farmer.patch(url, {"crop": "maize", "claim_version": 2}).status_code == 200
    agency.work()
    assert agency.claim(WRONG)["status"] == "consistent"


def test_after_the_lock_date_rest_and_imports_refuse_changes(agency):
    admin, claim = agency.client(Role.ADMIN), agency.claim(WRONG)["id"]
    url, yesterday = f"/api/v1/claims/{claim}/", str(localdate() - timedelta(days=1))
    assert agency.client().patch(SEASON, {"lock_date": yesterday}).status_code == 403
    admin.patch(SEASON, {"lock_date": localdate()})
    assert admin.patch(url, {"crop": "maize"}).status_code == 200
    assert admin.patch(SEASON, {"lock_date": yesterday}).json()["locked"]
    for refused in admin.patch(url, {"crop": "oats"}), post(admin, f"claims/{claim}/withdraw"):
        assert refused.status_code == 409
        assert yesterday in refused.json()["detail"]
    agency.load("parcels", register())
    for changed in register().assign(crop="oats"), register(west=11.5):
        with pytest.raises(InputError, match=f"row 1: season 2024 is locked.*{yesterday}"):
            agency.load("parcels", changed)
    assert list(Claim.objects.exclude(version=1).values_list("crop", "version")) == [("maize", 2)]
    assert post(admin, "reviews", claim=claim, decision="confirmed").status_code == 201
    assert len(audited(agency, "season.lock_date_set")) == 2


def test_the_sample_follows_from_its_seed_and_gives_the_miss_rate(agency):
    admin = agency.client(Role.ADMIN)
    board = admin.get(f"{SEASON}dashboard/").json()
    assert board["precision"]["value"] is board["miss_rate"]["value"] is board["sample"] is None
    assert board["not_assessable"]["value"] == 1 / PARCELS
    assert post(admin, "seasons/2024/sample", size=PARCELS + 1).status_code == 400
    first = post(admin, "seasons/2024/sample", size=10).json()
    again = post(admin, "seasons/2024/sample", size=10, seed=first["seed"]).json()
    assert again["claims"] == first["claims"]
    post(admin, "seasons/2024/sample", size=10, seed=5)
    drawn = rows(admin, "/api/v1/claims/?sample=true")
    ranked = sorted(register().parcel_id, key=lambda n: hashlib.sha256(f"5:{n}".encode()).digest())
    assert {claim["parcel_id"] for claim in drawn} == set(ranked[:10])
    assert len(audited(agency, "season.sampled")) == 3

    greens = [claim["id"] for claim in drawn if claim["verdict"] == "consistent"]
    slip = post(admin, "reviews", claim=greens[0], decision="confirmed").json()["id"]
    post(admin, "reviews", claim=greens[0], decision="rejected", reason="Oats.", replaces=slip)
    post(admin, "reviews/bulk", claims=[{"claim": pk} for pk in greens[1:4]], decision="confirmed")
    post(admin, "reviews", claim=agency.claim(WRONG)["id"], decision="rejected", reason="Maize.")
    board = admin.get(f"{SEASON}dashboard/").json()
    for name, count, total in ("miss_rate", 1, 4), ("precision", 1, 1):
        low, high = binomtest(count, total).proportion_ci(method="wilson")
        share = {"count": count, "total": total, "value": count / total, "low": low, "high": high}
        assert board[name] == pytest.approx(share)
    assert [(row["confirmed"], row["rejected"]) for row in board["inspectors"]] == [(3, 2)]
    farmer = agency.client(Role.FARMER, holding="South")
    assert farmer.get(f"{SEASON}dashboard/").status_code == 403
    assert farmer.get(f"{SEASON}sample/").status_code == 404
    assert rows(farmer, "/api/v1/claims/?sample=true") == []

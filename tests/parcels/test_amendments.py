"""An amended claim is scored again from its tile, with no run."""

import pandas as pd
import pytest
from shapely import affinity

from core import pending
from parcels.models import Review, Run
from parcels.scoring import run as leader
from parcelwatch.check import check
from parcelwatch.claims import tiles
from tests.harness.agency import rows
from tests.harness.comparison import NUMBERS, TEXTS
from tests.harness.farmland import WRONG, register, signals
from tests.parcels.test_scoring import run_again
from workers.tasks import drain_pending

# These come from a sample of pairs, and from the scores of the whole season at the run.
AS_OF_THE_RUN = {"intra_class_rank", "similarity_percentile"}


def amend(agency, parcel_id, crop):
    path = f"/api/v1/claims/{agency.claim(parcel_id)['id']}/"
    assert agency.client().patch(path, {"crop": crop}).status_code == 200


def evidence(agency, parcel_id):
    return agency.client().get(f"/api/v1/claims/{agency.claim(parcel_id)['id']}/evidence/").json()


@pytest.mark.parametrize("tile_parcels", [8000, 50])
@pytest.mark.parametrize(
    ("parcel_id", "crop", "verdict"),
    [
        (WRONG, "maize", "consistent"),
        ("012", "maize", "doubtful"),
        ("012", "rye", "not_assessable"),
    ],
)
def test_it_gets_what_a_run_would_give(agency, monkeypatch, tile_parcels, parcel_id, crop, verdict):
    monkeypatch.setattr(tiles, "TILE_PARCELS", tile_parcels)
    run_again(agency)
    runs, before = Run.objects.count(), rows(agency.client(), "/api/v1/claims/")
    amend(agency, parcel_id, crop)
    agency.work()
    claim, amended = agency.claim(parcel_id), register()
    amended.loc[amended.parcel_id == parcel_id, "crop"] = crop
    expected = check(amended, signals()).set_index("parcel_id").loc[parcel_id]
    assert (claim["status"], Run.objects.count()) == (verdict, runs)
    assert ";".join(claim["nearest_peers"]) == expected["nearest_peers"]
    for name in {*TEXTS, *NUMBERS} - AS_OF_THE_RUN - {"nearest_peers", "markers"}:
        assert claim[name] == (None if pd.isna(expected[name]) else expected[name]), name
    after = rows(agency.client(), "/api/v1/claims/")
    assert [each["parcel_id"] for each in after if each not in before] == [parcel_id]
    assert len(after) == len(before)


def test_the_map_the_alerts_and_the_evidence_follow(agency):
    summary = "/api/v1/seasons/2024/summary/"
    assert agency.client().get(summary).json()["statuses"]["doubtful"] == 1
    neighbours = evidence(agency, "010")
    amend(agency, "012", "maize")
    assert agency.client().get(summary).json()["statuses"]["pending"] == 1
    agency.work()
    assert agency.client().get(summary).json()["statuses"]["doubtful"] == 2
    assert len(rows(agency.client(), "/api/v1/alerts/?kind=claim&state=active")) == 2
    assert evidence(agency, "010") == neighbours
    seen = evidence(agency, "012")
    assert (seen["claimed"]["crop"], seen["suggested"]["crop"]) == ("maize", "wheat")
    assert (len(seen["nearest_peers"]), len(seen["peers"])) == (
        5,
        agency.claim("012")["peer_count"],
    )


def test_a_decision_keeps_the_evidence_on_the_version_that_it_judged(agency):
    decision = {"claim": agency.claim(WRONG)["id"], "decision": "rejected", "reason": "Maize."}
    agency.client().post("/api/v1/reviews/", decision)
    for crop in ("maize", "wheat", "maize"):
        amend(agency, WRONG, crop)
        agency.work()
    assert agency.claim(WRONG)["status"] == "consistent"
    assert Review.objects.get().assessment.verdict == "doubtful"


def test_a_claim_amended_during_a_run_is_not_left_without_a_verdict(agency, monkeypatch):
    publish = leader._publish

    def amend_and_publish(run):
        amend(agency, WRONG, "maize")
        for topic in pending.due_topics():
            drain_pending(topic)
        assert agency.claim(WRONG)["status"] == "consistent"
        publish(run)

    monkeypatch.setattr(leader, "_publish", amend_and_publish)
    run = run_again(agency)
    assert (agency.claim(WRONG)["status"], agency.claim(WRONG)["run"]) == ("consistent", run["id"])


def test_a_claim_that_the_run_never_saw_gets_a_new_run(agency):
    agency.client().post(f"/api/v1/claims/{agency.claim(WRONG)['id']}/withdraw/")
    run = run_again(agency)
    amend(agency, WRONG, "maize")
    agency.work()
    assert agency.claim(WRONG)["status"] == "consistent"
    assert agency.claim(WRONG)["run"] > run["id"]


def test_a_new_outline_is_not_judged_by_the_old_one(agency):
    moved = register()
    moved.loc[7, "geometry"] = affinity.translate(moved.geometry[7], 0.0005)
    agency.load("parcels", moved)
    amend(agency, WRONG, "maize")
    amend(agency, "012", "maize")
    for topic in pending.due_topics():
        drain_pending(topic)
    assert (agency.claim(WRONG)["status"], agency.claim("012")["status"]) == ("pending", "doubtful")

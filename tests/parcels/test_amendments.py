"""An amended claim is scored again from its tile, with no run."""

import pandas as pd
import pytest
from django.utils import timezone
from shapely import affinity

from core import pending
from parcels.models import Claim, Review, Run, Season
from parcels.runs import NEIGHBOURS_WAIT, request_due_runs, request_run
from parcels.scoring import run as leader
from parcels.topics import RUN_OUTDATED
from parcelwatch.check import check
from parcelwatch.claims import tiles
from tests.harness.agency import rows
from tests.harness.comparison import NUMBERS, TEXTS
from tests.harness.farmland import DATES, PARCELS, WRONG, register, signals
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
    assert seen["assessment"] == agency.claim("012")["assessment"]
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


@pytest.mark.parametrize("next_run_fails", [False, True])
def test_a_claim_amended_during_a_run_is_not_left_without_a_verdict(
    agency, monkeypatch, next_run_fails
):
    publish = leader._publish

    def amend_and_publish(run):
        amend(agency, WRONG, "maize")
        for topic in pending.due_topics():
            drain_pending(topic)
        assert agency.claim(WRONG)["status"] == "consistent"
        publish(run)
        if next_run_fails:
            request_run(agency.actor, run.season)
            drain_pending(RUN_OUTDATED)
            monkeypatch.setattr(leader, "_plan", lambda run: 1 / 0)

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


def test_the_run_for_the_neighbours_does_not_undo_a_newer_one(agency):
    run_again(agency, until=str(DATES[8]))
    Run.objects.update(outdated_at=timezone.now() - NEIGHBOURS_WAIT)
    newer = request_run(agency.actor, Season.objects.get())
    request_due_runs()
    agency.work()
    request_due_runs()
    assert Season.objects.get().current_run == Run.objects.latest("pk") == newer


@pytest.mark.parametrize("moment", ["_plan", "_take_steps", "_publish"])
def test_a_season_may_be_wholly_withdrawn_during_a_run_and_declared_again(
    agency, monkeypatch, moment
):
    go_on = getattr(leader, moment)

    def withdraw_all(run):
        Claim.objects.update(withdrawn=True, version=2)
        go_on(run)

    with monkeypatch.context() as patch:
        patch.setattr(leader, moment, withdraw_all)
        assert run_again(agency)["state"] == "done"
    for path in "separability", "dashboard", "training-set":
        assert agency.client().get(f"/api/v1/seasons/2024/{path}/").status_code == 200
    summary = agency.client().get("/api/v1/seasons/2024/summary/").json()
    assert summary["statuses"]["withdrawn"] == PARCELS
    amend(agency, WRONG, "maize")
    agency.work()
    assert agency.claim(WRONG)["status"] == "not_assessable"


def test_a_season_across_the_antimeridian_is_scored_like_any_other(empty, monkeypatch):
    monkeypatch.setattr(tiles, "TILE_PARCELS", 50)
    parcels = register(west=179.9855)
    parcels.geometry = [affinity.translate(g, -360 * (g.bounds[0] > 180)) for g in parcels.geometry]
    empty.scored(parcels)
    amend(empty, "012", "maize")
    empty.work()
    for box, doubtful in ("179,47,-179,49", [WRONG, "012"]), ("-180,47,-179,49", [WRONG]):
        found = rows(empty.client(), f"/api/v1/claims/?status=doubtful&bbox={box}")
        assert sorted(claim["parcel_id"] for claim in found) == doubtful
    assert len(evidence(empty, "012")["peers"]) == empty.claim("012")["peer_count"] == 38

import pandas as pd
import pytest
from django.db import OperationalError

from parcels.models import Assessment, Review, Run, RunTile
from parcels.scoring import run as leader
from parcels.scoring import steps
from parcelwatch.check import check
from parcelwatch.claims import tiles
from tests.harness.agency import rows
from tests.harness.comparison import assert_same_results
from tests.harness.farmland import DATES, PARCELS, UNSEEN, WRONG, register, signals


def run_again(agency, **options):
    queued = agency.client().post("/api/v1/runs/", options, format="json")
    assert queued.status_code == 202, queued.content
    agency.work()
    return agency.client().get(queued["Location"]).json()


@pytest.mark.parametrize("options", [{}, {"preset": "paper"}, {"until": str(DATES[8])}])
@pytest.mark.parametrize("tile_count", [1, 3])
def test_the_service_agrees_with_the_library(agency, options, tile_count, monkeypatch):
    monkeypatch.setattr(tiles, "TILE_PARCELS", PARCELS // tile_count + 1)
    run = run_again(agency, **options)
    assert RunTile.objects.filter(run=run["id"]).count() == tile_count
    assert (run["state"], run["is_current"], run["inputs"]["claims"]) == ("done", True, PARCELS)
    served = rows(agency.client(), "/api/v1/claims/")
    assert_same_results(served, pd.DataFrame(check(register(), signals(), **options)))


def test_an_unseen_parcel_is_unknown_and_not_green(agency):
    claim = agency.claim(UNSEEN)
    assert claim["status"] == "not_assessable"
    assert (claim["wrong_probability"], claim["similarity"]) == (None, None)


def test_a_run_that_fails_while_publishing_shows_nothing(agency, monkeypatch):
    before = rows(agency.client(), "/api/v1/claims/")
    with monkeypatch.context() as broken:
        broken.setattr(leader, "store_overview", lambda season: 1 / 0)
        assert run_again(agency, preset="paper")["state"] == "failed"
    assert rows(agency.client(), "/api/v1/claims/") == before
    summary = agency.client().get("/api/v1/seasons/2024/summary/").json()
    assert (summary["work"]["type"], summary["work"]["state"]) == ("run", "failed")
    run_again(agency)
    assert not Assessment.objects.filter(run__state="failed").exists()


def test_an_interrupted_run_goes_on_from_its_finished_tiles(agency, monkeypatch):
    monkeypatch.setattr(tiles, "TILE_PARCELS", PARCELS // 3 + 1)
    stored, store = [], steps.store_assessments

    def fail_at_the_last(*findings):
        stored.append(store(*findings))
        if len(stored) == 3:
            raise OperationalError

    monkeypatch.setattr(steps, "store_assessments", fail_at_the_last)
    before = rows(agency.client(), "/api/v1/claims/")
    with pytest.raises(OperationalError):
        run_again(agency)
    assert rows(agency.client(), "/api/v1/claims/") == before
    agency.work()
    assert len(stored) == 4
    served = rows(agency.client(), "/api/v1/claims/")
    assert_same_results(served, pd.DataFrame(check(register(), signals())))


def test_later_runs_keep_a_decision_and_its_evidence_and_prune_the_rest(agency):
    decision = {"claim": agency.claim(WRONG)["id"], "decision": "confirmed"}
    agency.client().post("/api/v1/reviews/", decision)
    first = Run.objects.get()
    for _ in range(3):
        run_again(agency)
    claim = agency.claim(WRONG)
    assert (claim["status"], claim["verdict"]) == ("confirmed", "doubtful")
    assert list(first.assessments.all()) == [Review.objects.get().assessment]
    assert Assessment.objects.count() == 2 * PARCELS + 1
    assert list(RunTile.objects.values_list("claims", "similarity")) == [(b"", b"")] * 2


def test_a_run_that_ends_before_the_first_observation_is_refused(agency):
    runs = Run.objects.count()
    refused = agency.client().post("/api/v1/runs/", {"until": "1990-01-01"}, format="json")
    assert refused.status_code == 400
    assert str(DATES[0]) in refused.json()["detail"]
    assert Run.objects.count() == runs

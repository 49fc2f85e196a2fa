"""What a run finds beside the verdict, and what feeds it: the same as from files."""

import io

import pandas as pd
import pytest

from core.actors import Role
from parcels import training_set
from parcels.models import Claim, Run, Season
from parcels.scoring import tables
from parcelwatch.check import examine
from parcelwatch.claims.season import CONFIRMED, REJECTED
from parcelwatch.writers import csv_text
from tests.harness.agency import rows
from tests.harness.comparison import assert_same_results
from tests.harness.farmland import DATES, WRONG, register, signals

CLOUDY, PATCHY = "002", "004"


def troubled_signals():
    table = signals().assign(ndvi_std=0.03)
    table.loc[(table.parcel_id == CLOUDY) & (table.date == DATES[4]), "ndvi"] = 0.05
    table.loc[table.parcel_id == PATCHY, "ndvi_std"] = 0.28
    return table


@pytest.fixture
def troubled(empty):
    empty.load("parcels", register())
    empty.load("signals", troubled_signals())
    empty.work()
    return empty


def download(client, query=""):
    response = client.get(f"/api/v1/seasons/2024/training-set/{query}", HTTP_ACCEPT="text/csv")
    return b"".join(response.streaming_content).decode()


def decide(agency, parcel_id, decision):
    body = {"claim": agency.claim(parcel_id)["id"], "decision": decision, "reason": "Visit."}
    assert agency.client().post("/api/v1/reviews/", body).status_code == 201


def test_markers_are_served_filtered_and_equal_to_those_from_files(troubled):
    client, findings = troubled.client(), examine(register(), troubled_signals())
    assert_same_results(rows(client, "/api/v1/claims/"), pd.DataFrame(findings.claims()))
    (patchy,) = rows(client, "/api/v1/claims/?marker=not_uniform")
    assert patchy["parcel_id"] == PATCHY
    assert list(findings.markers().query("marker == 'not_uniform'").parcel_id) == [PATCHY]


def test_a_cloud_is_shown_apart_from_the_scored_curve_and_stays_stored(troubled):
    client, claim = troubled.client(), troubled.claim(CLOUDY)
    evidence = client.get(f"/api/v1/claims/{claim['id']}/evidence/").json()
    assert evidence["outliers"] == {"dates": [str(DATES[4])], "ndvi": [0.05]}
    assert str(DATES[4]) not in evidence["dates"]
    assert 0.05 in client.get(f"/api/v1/parcels/{claim['id']}/signals/").json()["ndvi"]
    assert CLOUDY in set(examine(register(), troubled_signals()).outliers().parcel_id)
    assert examine(register(), troubled_signals(), keep_outliers=True).outliers().empty


def test_the_training_set_is_the_same_as_from_files(agency, monkeypatch):
    monkeypatch.setattr(training_set, "CLAIMS_PER_BATCH", 30)
    findings = examine(register(), signals())
    assert download(agency.client()) == csv_text(findings.training_set())
    assert download(agency.client(), "?dropped=true") == csv_text(findings.dropped())
    assert list(findings.dropped().parcel_id) == [WRONG]
    first = findings.training_set().iloc[0]
    assert first[f"ndvi_{DATES[0]}"] == signals().ndvi[0]
    farmer = agency.client(Role.FARMER, holding="North")
    assert farmer.get("/api/v1/seasons/2024/training-set/").status_code == 404


def test_decisions_shape_the_training_set_and_feed_the_next_run(agency):
    decide(agency, WRONG, "confirmed")
    decide(agency, "000", "rejected")
    dropped = pd.read_csv(io.StringIO(download(agency.client(), "?dropped=true")), dtype=str)
    assert list(dropped.parcel_id) == ["000"]
    table = tables.read_claims(
        Season.objects.get(), Claim.objects.all(), observations="parcel__signals__observations"
    )
    decisions = tables.season_claims(table).decisions
    assert list(decisions[:9]) == [REJECTED, 0, 0, 0, 0, 0, 0, CONFIRMED, 0]
    agency.client().post("/api/v1/runs/")
    agency.work()
    assert [run.inputs["decisions"] for run in Run.objects.order_by("pk")] == [0, 2]


def test_codes_of_one_group_are_compared_together(empty):
    parcels = register()
    parcels.loc[:20, "crop"] = parcels.crop.replace({"maize": "silage"})
    empty.load("parcels", parcels)
    Season.objects.get().crop_mappings.create(crop="silage", group="maize")
    claim = empty.scored(parcels).claim("001")
    assert (claim["crop"], claim["crop_group"], claim["peer_count"]) == ("silage", "maize", 37)
    evidence = empty.client().get(f"/api/v1/claims/{claim['id']}/evidence/").json()
    assert (evidence["claimed"]["crop"], len(evidence["peers"])) == ("maize", 37)

import pytest
from django.db import IntegrityError

from core.models import AuditEntry
from tests.harness.agency import rows
from tests.harness.farmland import WRONG, register


def review(agency, **given):
    body = {"claim": agency.claim(WRONG)["id"], "decision": "rejected", "reason": "Maize.", **given}
    return agency.client().post("/api/v1/reviews/", body, format="json")


def amend(agency, crop):
    url = f"/api/v1/claims/{agency.claim(WRONG)['id']}/"
    return agency.client().patch(url, {"crop": crop}, format="json")


def test_only_a_decision_makes_a_claim_red_and_it_is_audited(agency):
    assert rows(agency.client(), "/api/v1/claims/?status=rejected") == []
    made = review(agency).json()
    claim = agency.claim(WRONG)
    assert (claim["status"], made["assessment"]) == ("rejected", claim["assessment"])
    assert rows(agency.client(), "/api/v1/claims/?status=doubtful") == []
    (entry,) = rows(agency.client(), "/api/v1/audit/?action=claim.rejected")
    assert entry["actor"] == made["decided_by"]
    assert entry["before"] == {"decision": None, "verdict": "doubtful"}
    assert (entry["after"]["reason"], entry["after"]["run"]) == ("Maize.", claim["run"])


def test_rejecting_needs_a_reason(agency):
    refused = review(agency, reason=" ")
    assert (refused.status_code, refused.json()["errors"][0]["pointer"]) == (400, "#/reason")


def test_a_colleague_is_overruled_only_knowingly(agency):
    first = review(agency).json()
    assert review(agency, decision="confirmed").status_code == 409
    assert review(agency, decision="confirmed", replaces=first["id"]).status_code == 201
    history = rows(agency.client(), f"/api/v1/reviews/?claim={first['claim']}")
    assert [made["decision"] for made in history] == ["confirmed", "rejected"]


def test_an_amendment_is_a_new_version_that_is_scored_afresh(agency):
    review(agency)
    amended = amend(agency, "Maize").json()
    assert (amended["crop"], amended["version"], amended["status"]) == ("maize", 2, "pending")
    assert review(agency, claim_version=1).status_code == 409
    agency.work()
    assert agency.claim(WRONG)["status"] == "consistent"
    versions = rows(agency.client(), f"/api/v1/claims/{amended['id']}/versions/")
    assert [version["crop"] for version in versions] == ["wheat", "maize"]
    assert rows(agency.client(), "/api/v1/reviews/")[0]["claim_version"] == 1


def test_an_old_file_undoes_no_amendment_but_a_new_crop_counts(agency):
    amend(agency, "maize")
    repeated = agency.load("parcels", register())
    assert (agency.claim(WRONG)["crop"], repeated.counts["changed"]) == ("maize", 0)
    assert [finding["row"] for finding in repeated.report] == [8]
    assert agency.load("parcels", register()[7:8].assign(crop="maize")).report == []
    agency.load("parcels", register())
    assert (agency.claim(WRONG)["crop"], agency.claim(WRONG)["version"]) == ("wheat", 3)


def test_an_import_that_amends_a_decided_claim_says_so(agency):
    review(agency)
    agency.load("parcels", register())
    assert agency.claim(WRONG)["status"] == "rejected"
    (finding,) = agency.load("parcels", register()[:8].replace({"wheat": "rye"})).report
    assert (finding["row"], finding["severity"]) == (8, "warning")


@pytest.mark.parametrize("change", [lambda a: a.update(actor="x"), lambda a: a.delete()])
def test_the_audit_trail_cannot_be_rewritten(agency, change):
    with pytest.raises(IntegrityError, match="append-only"):
        change(AuditEntry.objects.all())

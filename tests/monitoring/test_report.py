import io
import re
from datetime import timedelta

import pytest
from django.utils import timezone
from PIL import Image
from shapely.geometry import shape

from alerts import notices
from core.actors import Role
from parcels.models import Chip, Claim
from tests.harness.agency import Agency
from tests.harness.alerting import member
from tests.harness.farmland import DATES, WRONG, register, signals


@pytest.fixture
def agency(db):
    return Agency("agency").scored()


def decide(agency, **given):
    body = {"claim": agency.claim(WRONG)["id"], "decision": "rejected", "reason": "<b>Maize</b>"}
    response = agency.client().post("/api/v1/reviews/", body | given, format="json")
    assert response.status_code == 201, response.content
    return response.json()["id"]


def attach(api, claim, caption):
    photo = io.BytesIO()
    Image.new("RGB", (400, 300), "olive").save(photo, "PNG")
    photo.name = "field.png"
    photo.seek(0)
    response = api.post(
        "/api/v1/attachments/", {"claim": claim.pk, "file": photo, "caption": caption}
    )
    assert response.status_code == 201, response.content


def article(client, review):
    page = client.get(f"/admin/reviews/{review}/report/").content.decode()
    return re.search("<article>.*</article>", page, re.DOTALL)[0]


def test_the_report_outlives_runs_amendments_and_redrawing(agency, client):
    api, claim = agency.client(), Claim.objects.get(parcel__parcel_id=WRONG)
    client.force_login(member(agency))
    Chip.objects.create(parcel=claim.parcel, claim_version=1, day=DATES[3], png=b"then")
    notices.release(agency.actor, claim, timezone.localdate() + timedelta(days=9), "Look again")
    attach(api, claim, "Stubble")
    seen = api.get(f"/api/v1/claims/{claim.pk}/evidence/").json()
    review = decide(agency)
    url = f"/api/v1/reviews/{review}/report/"
    report, page = api.get(url).json(), article(client, review)

    assert report["curve"] == {name: seen[name] for name in report["curve"]}
    assert report["assessment"]["verdict"] == "doubtful"
    assert report["chips"] == [{"day": str(DATES[3]), "png": "dGhlbg=="}]
    assert [notice["note"] for notice in report["notices"]] == ["Look again"]
    assert shape(report["outline"]).hausdorff_distance(register().geometry[int(WRONG)]) < 1e-9
    for shown in (
        "&lt;b&gt;Maize",
        'alt="Stubble"',
        report["run"]["inputs"]["sha256"],
        ", ".join(peer["parcel_id"] for peer in seen["nearest_peers"]),
        '<g class="claimed">',
        '<g class="suggested">',
    ):
        assert shown in page

    attach(api, claim, "Afterwards")
    claim.notices.update(answer="Too late", answered_at=timezone.now())
    assert api.patch(f"/api/v1/claims/{claim.pk}/", {"crop": "maize"}).status_code == 200
    for step in 1, 2:
        agency.load("parcels", register(west=11 + step / 100))
        agency.load("signals", signals().assign(ndvi=lambda table: table.ndvi * 0.9))
        agency.work()
    Chip.objects.create(parcel=claim.parcel, claim_version=4, day=DATES[3], png=b"now")
    Chip.objects.create(parcel=claim.parcel, claim_version=1, day=DATES[4], png=b"seen later")
    later = decide(agency, decision="confirmed")

    assert not claim.parcel.season.runs.get(pk=report["run"]["id"]).assessments.exclude(claim=claim)
    assert api.get(url).json() == report
    assert article(client, review) == page
    assert b"no longer the latest" in client.get(f"/admin/reviews/{review}/report/").content
    now = api.get(f"/api/v1/reviews/{later}/report/").json()
    assert (now["crop"], now["notices"][0]["answer"]) == ("maize", "Too late")
    assert now["outline"] != report["outline"]
    assert now["earlier_reviews"] == [report["review"]]


def test_a_decision_without_a_score_and_who_may_read_it(db, client):
    agency = Agency("agency")
    agency.load("parcels", register())
    review = decide(agency)
    url = f"/api/v1/reviews/{review}/report/"
    assert agency.client().get(url).json()["assessment"] is None
    client.force_login(member(agency))
    assert "had not been scored" in article(client, review)

    other = Agency("other")
    for outsider in other.client(), agency.client(Role.FARMER, "North"):
        assert outsider.get(url).status_code == 404
    for user in member(other, "stranger"), member(agency, "farmer", Role.FARMER, "North"):
        client.force_login(user)
        assert client.get(f"/admin/reviews/{review}/report/").status_code == 404

import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.timezone import localdate
from rest_framework.test import APIClient

from alerts.outbox import send_test
from core.actors import Role
from core.keys import revoke_key
from core.members import CHOSEN_ORGANISATION, set_role
from core.models import ApiKey, User
from monitoring.urls import api
from parcels.models import Claim, Extraction
from tests.harness.agency import Agency, rows
from tests.harness.alerting import contact, member, subscribe
from tests.harness.farmland import WRONG

LISTS = [f"/api/v1/{prefix}/" for prefix, _, _ in api.registry]


def reject(client, claim):
    body = {"claim": claim["id"], "decision": "rejected", "reason": "Maize."}
    return client.post("/api/v1/reviews/", body)


def row_urls(client):
    """Every address of the first row of every list, taken from the router itself."""
    for route in api.urls:
        if found := re.fullmatch(r"\^(\w+)/\(\?P<(\w+)>.*?\)/(.*)\$", str(route.pattern)):
            prefix, key, action = found.groups()
            if "(?P<" in action or "get" not in route.callback.actions:  # tested elsewhere
                continue
            row = rows(client, f"/api/v1/{prefix}/")[0]
            yield f"/api/v1/{prefix}/{row['id' if key == 'pk' else key]}/{action}"


def test_no_route_shows_another_organisation(agency):
    owner, stranger = agency.client(Role.ADMIN), Agency("other").client(Role.ADMIN)
    claim = agency.claim(WRONG)
    Extraction.objects.create(organisation=agency.organisation, state="done")
    visit = {"parcel": claim["id"], "date": localdate(), "incidence": 5}
    assert owner.post("/api/v1/scouting/", visit, format="json").status_code == 201
    notice = {"claim": claim["id"], "deadline": localdate() + timedelta(days=14)}
    assert stranger.post("/api/v1/notices/", notice).status_code == 400
    assert owner.post("/api/v1/notices/", notice).status_code == 201
    recipient = contact(agency, member(agency))
    subscribe(recipient)
    send_test(recipient)
    assert owner.post("/api/v1/invitations/", {"role": "adviser"}).status_code == 201
    for kind in "stations", "probes":
        mast = {"name": "Mast", "longitude": 11, "latitude": 48, "timezone": "UTC"}
        assert owner.post(f"/api/v1/{kind}/", mast).status_code == 201
    agency.work()
    assert reject(stranger, claim).status_code == 400
    assert stranger.patch(f"/api/v1/claims/{claim['id']}/", {"crop": "x"}).status_code == 404
    assert stranger.post("/api/v1/runs/", {"season": 2024}).status_code == 400
    photo = {"claim": claim["id"], "file": SimpleUploadedFile("map.pdf", b"%PDF-1.4 %%EOF")}
    assert owner.post("/api/v1/attachments/", photo, format="multipart").status_code == 201
    assert owner.post("/api/v1/seasons/2024/sample/", {"size": 5}).status_code == 201
    assert reject(owner, claim).status_code == 201
    for url in LISTS:
        assert rows(owner, url), url
        own_key_rows = 1 if url.endswith(("/audit/", "/keys/")) else 0
        assert len(rows(stranger, url)) == own_key_rows, url
    urls = list(row_urls(owner))
    assert len(urls) > len(LISTS)
    for url in urls:
        assert (owner.get(url).status_code, stranger.get(url).status_code) == (200, 404), url
    assert owner.get("/tiles/claims/0/0/0.mvt").content
    assert not stranger.get("/tiles/claims/0/0/0.mvt").content


def test_the_same_ids_on_the_same_land_do_not_mix(agency):
    other = Agency("other").scored()
    own = {claim["id"] for claim in rows(other.client(), "/api/v1/claims/")}
    evidence = other.client().get(f"/api/v1/claims/{other.claim(WRONG)['id']}/evidence/").json()
    assert {peer["id"] for peer in evidence["peers"] + evidence["nearest_peers"]} < own
    assert agency.claim(WRONG)["peer_count"] == other.claim(WRONG)["peer_count"]


def test_a_farmer_sees_one_holding_and_no_neighbour(agency):
    farmer = agency.client(Role.FARMER, holding="North")
    Claim.objects.update(disclosed_version=1)
    claims = rows(farmer, "/api/v1/claims/")
    assert [claim["parcel_id"] for claim in claims] == [f"{n:03}" for n in range(10)]
    assert all(claim["nearest_peers"] is None for claim in claims)
    evidence = farmer.get(f"/api/v1/claims/{claims[7]['id']}/evidence/").json()
    assert evidence["claimed"]
    assert evidence["peers"] == evidence["nearest_peers"] == []
    assert farmer.get(f"/api/v1/parcels/{agency.claim('010')['id']}/signals/").status_code == 404
    assert sum(farmer.get("/api/v1/seasons/2024/summary/").json()["statuses"].values()) == 10
    for hidden in "runs", "imports", "audit", "reviews":
        assert rows(farmer, f"/api/v1/{hidden}/") == []


def test_only_inspectors_and_admins_write(agency):
    claim, farmer = agency.claim(WRONG), agency.client(Role.FARMER, holding="North")
    for client in (
        agency.client(Role.ADVISER),
        farmer,
        agency.client(Role.ADMIN, read_only=True),
    ):
        assert reject(client, claim).status_code == 403
        assert client.post("/api/v1/runs/").status_code == 403
        assert client.post("/api/v1/imports/").status_code == 403
        amended = client.patch(f"/api/v1/claims/{claim['id']}/", {"crop": "x"})
        assert amended.status_code == (200 if client is farmer else 403)


@pytest.mark.parametrize("url", [*LISTS, "/tiles/claims/0/0/0.mvt"])
def test_a_missing_or_revoked_key_gets_401(empty, url):
    client = empty.client()
    revoke_key(empty.actor, ApiKey.objects.get())
    for refused in client.get(url), APIClient().get(url):
        assert (refused.status_code, refused["WWW-Authenticate"]) == (401, "Bearer")


def test_a_session_cannot_choose_a_foreign_organisation_or_skip_csrf(agency):
    other, user = Agency("other"), User.objects.create_user("inspector")
    set_role(other.actor, user, Role.INSPECTOR)
    client = APIClient(enforce_csrf_checks=True)
    client.force_login(user)
    session = client.session
    session[CHOSEN_ORGANISATION] = agency.organisation.pk
    session.save()
    assert rows(client, "/api/v1/claims/") == []
    assert "CSRF" in client.post("/api/v1/runs/").json()["detail"]

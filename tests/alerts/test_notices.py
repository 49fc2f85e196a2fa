"""Early warning, and what a farmer can learn before it."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from alerts import outreach
from alerts.channels.contract import DeliveryError
from alerts.episodes import report
from alerts.kinds import Kind
from alerts.models import Alert, Notice
from core.actors import Role
from core.members import set_email
from core.models import AuditEntry, Membership, User
from parcels.models import Claim, Parcel
from tests.harness.agency import rows
from tests.harness.alerting import contact, finding, member, subscribe
from tests.harness.farmland import WRONG

URL = "/api/v1/notices/"


@pytest.fixture(autouse=True)
def configured(post, monkeypatch):
    post.is_configured = lambda: True
    monkeypatch.setattr(outreach, "sender", lambda channel: post)


def farmer(agency, email="north@example.org", holding="North"):
    user = member(agency, holding, Role.FARMER, holding)
    set_email(agency.actor, user, email)
    return user


def release(agency, days=14, client=None, **given):
    deadline = timezone.localdate() + timedelta(days=days)
    body = {"claim": agency.claim(WRONG)["id"], "deadline": deadline.isoformat()} | given
    return (client or agency.client()).post(URL, body, format="json")


def latest(agency):
    return rows(agency.client(), URL)[0]


def test_a_farmer_who_never_subscribed_is_told_and_answers(agency, post):
    farmer(agency), farmer(agency, "south@example.org", "South")
    assert post.deliver() == []
    notice = release(agency, note="<b>100%</b> {sure}").json()
    assert notice["outreach"]["state"] == "waiting"
    [message] = post.deliver()
    assert message.address == "north@example.org"
    assert "not a decision" in message.text
    assert "<b>100%</b> {sure}" in message.text
    assert latest(agency)["outreach"]["state"] == "sent"
    address = f"{URL}{notice['id']}/"
    assert "&lt;b&gt;100%" in agency.client().get(f"{address}letter/").text
    north, south = (agency.client(Role.FARMER, holding=name) for name in ("North", "South"))
    answers = [
        client.post(f"{address}answer/", {"answer": "Resown."}, format="json").status_code
        for client in (south, north, north)
    ]
    assert answers == [404, 200, 409]
    assert latest(agency)["answer"] == "Resown."
    assert latest(agency)["acknowledged_by"]
    assert AuditEntry.objects.filter(action__startswith="notice.").count() == 2


def test_message_and_letter_in_spanish(agency, post):
    farmer(agency)
    notice = release(agency, language="es", note="Fotos").json()
    [message] = post.deliver()
    letter = agency.client().get(f"{URL}{notice['id']}/letter/?language=es").text
    for text in message.text, letter:
        assert "parcela" in text
        assert "decisión" in text


def test_more_notices_take_no_more_queries(agency, django_assert_num_queries):
    farmer(agency)
    first, client = release(agency).json(), agency.client()
    rows(client, URL)
    with CaptureQueriesContext(connection) as for_one:
        rows(client, URL)
    expected = len(for_one)
    for claim in Claim.objects.filter(parcel__holding__name="South")[:5]:
        doubt = {f"claim:{claim.pk}": replace(finding(), parcel=claim.pk)}
        [event] = report(agency.organisation.pk, Kind.NOTICE, doubt)
        Notice.objects.create(
            alert=event.alert, claim=claim, claim_version=0, deadline=first["deadline"]
        )
    with django_assert_num_queries(expected):
        listed = rows(client, URL)
    assert [row["outreach"]["state"] for row in listed] == ["not_sent"] * 5 + ["waiting"]


def test_refusals(agency):
    assert release(agency, days=0).status_code == 400
    assert release(agency, claim_version=2).status_code == 409
    assert release(agency, claim=agency.claim("000")["id"]).status_code == 409
    assert release(agency, client=agency.client(Role.FARMER, holding="North")).status_code == 403
    assert [release(agency).status_code for _ in range(2)] == [201, 409]


@pytest.mark.parametrize("cause", ["no holding", "an account", "address", "set up", "delivered"])
def test_a_notice_that_reaches_no_farmer_is_never_called_sent(agency, post, cause):
    subscribe(contact(agency, member(agency)), kinds=["notice"])
    if cause != "an account":
        farmer(agency, "" if cause == "address" else "north@example.org")
    if cause == "no holding":
        Parcel.objects.update(holding=None)
    post.is_configured = lambda: cause != "set up"
    post.faults["north@example.org"] = DeliveryError("No such mailbox.", permanent=True)
    release(agency)
    assert len(post.deliver()) == 1
    assert latest(agency)["outreach"]["state"] == "not_sent"
    assert cause in latest(agency)["outreach"]["detail"]


@pytest.mark.parametrize(("kind", "address"), [("notice", "own"), ("frost", "north@example.org")])
def test_the_accounts_address_is_only_a_default(agency, post, kind, address):
    subscribe(contact(agency, farmer(agency), address="own"), kinds=[kind])
    release(agency)
    assert [message.address for message in post.deliver()] == [address]


@pytest.mark.parametrize("state", ["amended", "decided"])
def test_an_amendment_or_a_decision_clears_it(agency, state):
    claim = release(agency).json()["claim"]
    if state == "amended":
        agency.client().patch(f"/api/v1/claims/{claim}/", {"crop": "rye"}, format="json")
    else:
        review = {"claim": claim, "decision": "confirmed"}
        agency.client().post("/api/v1/reviews/", review, format="json")
    agency.work()
    assert latest(agency)["state"] == state
    assert not Alert.objects.filter(kind="notice").open().exists()
    seen = agency.client(Role.FARMER, holding="North").get(f"/api/v1/claims/{claim}/").json()
    assert (seen["verdict"] is None) == (state == "amended")


def test_a_farmer_learns_nothing_of_a_suspicion_until_it_is_released(agency, client):
    north, claim = agency.client(Role.FARMER, holding="North"), agency.claim(WRONG)["id"]
    client.force_login(farmer(agency))

    def learned():
        return [
            north.get(f"/api/v1/claims/{claim}/").json()["wrong_probability"],
            rows(north, "/api/v1/claims/?verdict=doubtful"),
            rows(north, "/api/v1/claims/?status=doubtful,rejected"),
            north.get(f"/api/v1/claims/{claim}/evidence/").json()["suggested"],
            north.get("/api/v1/seasons/2024/summary/").json()["statuses"]["doubtful"],
            b"doubtful" in north.get("/tiles/claims/0/0/0.mvt").content,
            "Doubtful" in client.get(f"/admin/parcels/claim/{claim}/change/").text,
        ]

    assert not any(learned())
    assert {row["status"] for row in rows(north, "/api/v1/claims/")} == {"pending"}
    release(agency)
    assert all(learned())


def test_an_administrator_sets_an_address_unless_the_account_is_shared(empty, client):
    client.force_login(member(empty, "chief", Role.ADMIN))
    user = member(empty)
    change = f"/admin/core/membership/{Membership.objects.get(user=user).pk}/change/"
    client.post(change, {"role": "inspector", "email": "first@example.org"})
    member(type(empty)("other"))
    assert client.post(change, {"role": "adviser", "email": "x@example.org"}).status_code == 302
    assert User.objects.get(pk=user.pk).email == "first@example.org"

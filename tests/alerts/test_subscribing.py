import pytest
from rest_framework.test import APIClient

from alerts import subscribing
from alerts.channels.contract import DeliveryError
from alerts.episodes import report
from alerts.models import Contact, Delivery
from core.actors import Role
from tests.harness.agency import Agency, rows
from tests.harness.alerting import contact, finding, member, subscribe

CONTACTS, SUBSCRIPTIONS = "/api/v1/contacts/", "/api/v1/subscriptions/"
DELIVERIES = "/api/v1/deliveries/"
MAIL = {"channel": "email", "address": "someone@example.org"}
HOOK = {"channel": "webhook", "address": "http://127.0.0.1:8102/token"}  # nothing is sent to it
SQUARE = [[10, 47], [12, 47], [12, 49], [10, 49], [10, 47]]


@pytest.fixture(autouse=True)
def allow_loopback(settings):
    settings.ALLOWED_NETWORKS = ["127.0.0.1/32"]


def make(client, url, body=None, status=201):
    response = client.post(url, body, format="json")
    assert response.status_code == status, response.content
    return response.json()


def logged_in(user):
    client = APIClient()
    client.force_login(user)
    return client


def polygon(ring):
    return {"type": "Polygon", "coordinates": [ring]}


def ring_for(agency, name="007"):
    report(agency.organisation.pk, "claim", {f"claim:{name}": finding(name)})


def test_one_call_subscribes_a_webhook_and_its_secret_is_shown_once(empty, post):
    client, admin = empty.client(Role.ADVISER), empty.client(Role.ADMIN)
    made = make(client, SUBSCRIPTIONS, HOOK | {"area": polygon(SQUARE), "min_severity": "alert"})
    assert (made["area"], made["min_severity"]) == (polygon(SQUARE), "alert")
    ring_for(empty)
    [message] = post.deliver()
    assert message.secrets["secret"] == made["secret"]
    rotated = make(client, f"{CONTACTS}{made['contacts'][0]}/rotate/", status=200)
    assert made["secret"] != rotated["secret"] == Contact.objects.get().secrets["secret"]
    for url in CONTACTS, SUBSCRIPTIONS, DELIVERIES, "/api/v1/audit/":
        assert "whsec_" not in str(rows(client, url) + rows(admin, url))
        assert rows(admin, url)
        assert "/token" not in str(rows(admin, url))


def test_a_refused_subscription_names_the_cause_and_leaves_no_contact(empty):
    client = empty.client()
    for fault, cause in [
        ({"channel": "sms"}, "not set up"),
        ({"address": "nobody"}, "address:"),
        ({"timezone": "Mars"}, "time zone"),
        ({"quiet_from": "22:00"}, "Quiet hours"),
        ({"kind": "frost"}, "No such field"),
        ({"min_severity": 3}, "min_severity"),
        ({"parcel_ids": ["typo"]}, "No such parcel"),
        ({"contacts": [10**30]}, "No such contact"),
        ({"area": {"type": "Point", "coordinates": [1, 2]}}, "Polygon"),
        ({"area": polygon(SQUARE[:-1])}, "where it starts"),
        ({"area": polygon([[500_000, 5e6]] * 4)}, "degrees"),
        ({"area": polygon([[0, 0], [1, 1], [1, 0], [0, 1], [0, 0]])}, "crosses itself"),
        ({"area": polygon(SQUARE * 500)}, "2000 vertices"),
    ]:
        assert cause in make(client, SUBSCRIPTIONS, MAIL | fault, 400)["detail"]
    assert not Contact.objects.exists()


def test_who_may_choose_and_change_a_contact(agency):
    staff = contact(agency, member(agency))
    own, partner, neighbour = (
        contact(agency, member(agency, name, Role.FARMER, holding))
        for name, holding in [("own", "North"), ("partner", "North"), ("neighbour", "South")]
    )
    farmer, adviser = logged_in(own.user), agency.client(Role.ADVISER)
    stranger = Agency("other").client(Role.ADMIN)
    for client, allowed in (farmer, [own, partner]), (adviser, [staff]), (stranger, []):
        choices = rows(client, f"{CONTACTS}choices/")
        assert [each["id"] for each in choices] == [each.pk for each in allowed]
        assert "example.org" not in str(choices)
        for each in staff, partner, neighbour:
            make(client, SUBSCRIPTIONS, {"contacts": [each.pk]}, 201 if each in allowed else 400)
            make(client, f"{CONTACTS}{each.pk}/test/", status=404)
    assert [len(rows(each, SUBSCRIPTIONS)) for each in (farmer, adviser, stranger)] == [1, 1, 0]
    make(agency.client(read_only=True), CONTACTS, MAIL, 403)


def test_only_the_recipient_sees_the_link(empty, post):
    mine = contact(empty, member(empty))
    subscribe(mine)
    ring_for(empty)
    [message] = post.deliver()
    assert message.link in rows(logged_in(mine.user), DELIVERIES)[0]["text"]
    [seen] = rows(empty.client(Role.ADMIN), DELIVERIES)
    assert "007" in seen["text"]
    assert message.link.rpartition(".")[2] not in str(seen)
    assert rows(empty.client(), DELIVERIES) == []


def test_failures_are_replayed_once_after_enabling(empty, post):
    client = empty.client()
    url = f"{CONTACTS}{make(client, SUBSCRIPTIONS, HOOK)['contacts'][0]}/"
    post.faults[HOOK["address"]] = DeliveryError("410", address_is_dead=True)
    ring_for(empty)
    post.deliver()
    post.faults.clear()
    make(client, f"{url}replay/", status=409)
    assert make(client, f"{url}enable/", status=200)["enabled"]
    assert [make(client, f"{url}replay/", status=202)["queued"] for _ in range(2)] == [1, 0]
    assert len(post.deliver()) == 1
    assert client.delete(url).status_code == 204
    [failed] = rows(client, f"{DELIVERIES}?state=failed")
    make(client, f"{DELIVERIES}{failed['id']}/replay/", status=409)
    assert rows(client, CONTACTS) == rows(client, SUBSCRIPTIONS)[0]["contacts"] == []


def test_limits(empty, monkeypatch):
    for name in "MAX_CONTACTS", "MAX_SUBSCRIPTIONS", "BY_HAND_PER_HOUR":
        monkeypatch.setattr(subscribing, name, 1)
    client = empty.client()
    [pk] = make(client, SUBSCRIPTIONS, MAIL)["contacts"]
    assert make(client, CONTACTS, MAIL)["id"] == pk
    assert "limit" in make(client, CONTACTS, HOOK, 400)["detail"]
    assert "limit" in make(client, SUBSCRIPTIONS, MAIL, 400)["detail"]
    make(client, f"{CONTACTS}{pk}/test/", status=202)
    refused = client.post(f"{CONTACTS}{pk}/test/")
    assert (refused.status_code, Delivery.objects.count()) == (429, 1)
    assert 3500 < int(refused["Retry-After"]) <= 3600

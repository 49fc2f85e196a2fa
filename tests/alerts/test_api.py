import threading
from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from alerts import feed
from alerts.api.alert_shapes import AlertSerializer, EventSerializer
from alerts.episodes import expire_overdue, report
from alerts.kinds import Kind, Severity
from alerts.models import Alert
from core.actors import Role
from parcels.models import Parcel
from tests.harness.agency import Agency, rows
from tests.harness.alerting import finding
from tests.harness.farmland import register

ALERTS, FEED, CAP = "/api/v1/alerts/", "/api/v1/alerts/feed/", "/api/v1/alerts/cap/"


def frost(agency, **findings):
    return report(agency.organisation.pk, Kind.FROST, findings)


@pytest.fixture
def three(empty):
    empty.load("parcels", register())
    own, other = (Parcel.objects.get(parcel_id=name).pk for name in ("001", "011"))
    frost(empty, a=finding("a", Severity.ALARM, parcel=own))
    frost(empty, b=finding("b", Severity.INFO, parcel=other, longitude=20.0))
    report(empty.organisation.pk, Kind.CLAIM, {"c": finding("c", parcel=own)})
    return empty


def test_the_list_and_the_feed_filter_alike(three):
    client = three.client()
    for query, names in {
        "kind=frost": "ab",
        "kind=claim,frost": "abc",
        "kind=,": "abc",
        "severity=alert": "ac",
        "bbox=19,47,21,49": "b",
        "polygon=POLYGON((10 47,12 47,11 49,10 47))": "ac",
    }.items():
        assert [row["name"] for row in rows(client, f"{ALERTS}?{query}")] == [*names][::-1]
        events = client.get(f"{FEED}?{query}").json()["results"]
        assert [event["alert"]["name"] for event in events] == [*names]
    first = rows(client, ALERTS)[-1]
    for name in "parcel", "holding":
        assert [row["name"] for row in rows(client, f"{ALERTS}?{name}={first[name]}")] == [*"ca"]
    assert list(first) == list(AlertSerializer().fields)
    assert list(events[0]) == list(EventSerializer().fields)


def test_a_mistake_is_refused_and_never_an_empty_feed(empty):
    client = empty.client()
    foreign = Agency("other").client().get(FEED).json()["cursor"]
    for query in (
        "kind=frots",
        "kind=frost&kind=rust",
        "severity=3",
        "bbox=1,2,3",
        "polygon=nowhere",
        "polygon=ñ",
        "polygon=POINT(1 2)",
        "polygon=POLYGON((0 0,1 1,1 0,0 1,0 0))",
        "polygon=POLYGON((0 0,500000 0,0 500000,0 0))",
        "wait=31",
        "page_size=0",
        "cursor=ñ",
        f"cursor={foreign}",
    ):
        refused = client.get(f"{FEED}?{query}")
        assert refused.status_code == 400, query
        assert refused.json()["detail"].startswith(query.partition("=")[0])


def test_whoever_follows_alarms_hears_of_their_end(empty):
    for step in finding(severity=Severity.ALARM), finding(severity=Severity.INFO), None:
        frost(empty, a=step)
    client = empty.client()
    events = client.get(f"{FEED}?severity=alarm").json()["results"]
    assert [event["type"] for event in events] == ["alert.raised", "alert.updated", "alert.cleared"]
    assert rows(client, f"{ALERTS}{events[0]['alert']['id']}/events/?page_size=2") == events


def test_geojson_keeps_the_cursor(three):
    client = three.client()
    page = client.get(f"{FEED}?format=geojson&page_size=2").json()
    assert page["features"][1]["geometry"] == {"type": "Point", "coordinates": [20, 48]}
    assert len(client.get(FEED, {"cursor": page["cursor"]}).json()["results"]) == 1
    listed = client.get(f"{ALERTS}?format=geojson").json()["features"]
    assert listed[1]["geometry"] == page["features"][1]["geometry"]


def test_a_full_waiting_room_says_when_to_return(empty, monkeypatch):
    client = empty.client()
    assert "Retry-After" not in client.get(f"{FEED}?wait=1")
    monkeypatch.setattr(feed, "_waiting_room", threading.Semaphore(0))
    answer = client.get(f"{FEED}?wait=30")
    assert (answer["Retry-After"], answer.json()["results"]) == ("2", [])


def test_who_sees_and_acknowledges(three):
    a, b, c = Alert.objects.order_by("pk")
    farmer, stranger = three.client(Role.FARMER, holding="North"), Agency("other").client()
    for client, seen in (farmer, 1), (stranger, 0):
        assert len(rows(client, ALERTS)) == len(client.get(FEED).json()["results"]) == seen
        assert client.get(CAP).content.count(b"<entry>") == seen
        for hidden in b, c:
            assert client.get(f"{CAP}{hidden.events.get().uuid}/").status_code == 404
            assert client.post(f"{ALERTS}{hidden.pk}/acknowledge/").status_code == 404
        assert client.post(f"{ALERTS}acknowledge/", {"ids": [a.pk, b.pk]}).status_code == 400
    assert three.client(read_only=True).post(f"{ALERTS}{a.pk}/acknowledge/").status_code == 403
    assert len(rows(three.client(), f"{ALERTS}?state=active")) == 3
    assert farmer.post(f"{ALERTS}{a.pk}/acknowledge/").json()["state"] == "acknowledged"
    many = three.client(Role.ADVISER).post(f"{ALERTS}acknowledge/", {"ids": [a.pk, b.pk, c.pk]})
    assert many.json() == {"acknowledged": 2}


def test_queries_do_not_grow_with_the_page(three):
    client = three.client()
    for severity in Severity.ALERT, Severity.ALARM:
        frost(three, b=finding("b", severity, parcel=Parcel.objects.first().pk))
    client.get(FEED)
    history = f"{ALERTS}{Alert.objects.get(name='b').pk}/events/"
    for url in ALERTS, FEED, CAP, history:
        counts = set()
        for size in 1, 3:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url, {"page_size": size}).status_code == 200
            counts.add(len(queries))
        assert len(counts) == 1, url


def tags(element):
    return " ".join(child.tag.partition("}")[2] for child in element)


def cap_messages(client):
    """Oldest first, found as a reader of the index would."""
    url, found = f"{CAP}?page_size=3", []
    while url:
        index = ElementTree.fromstring(client.get(url).content)
        for link in index.findall("{*}entry/{*}link"):
            answer = client.get(link.get("href"), headers={"Accept": link.get("type")})
            found.insert(0, ElementTree.fromstring(answer.content))
        url = next((link.get("href") for link in index.findall("{*}link[@rel='next']")), None)
    return found


def test_an_episode_in_cap(empty):
    client, name = empty.client(), "<a>&\x0b\uffffñ"
    (raised,) = frost(empty, a=finding(name))
    frost(empty, a=finding(name, Severity.ALARM, expires_at=timezone.now() + timedelta(hours=1)))
    client.post(f"{ALERTS}{raised.alert_id}/acknowledge/")
    frost(empty, a=None)
    alert, update, _, cancel = messages = cap_messages(client)
    types = [each.findtext("{*}msgType") for each in messages]
    assert types == ["Alert", "Update", "Ack", "Cancel"]
    assert alert.tag == "{urn:oasis:names:tc:emergency:cap:1.2}alert"
    assert alert.findtext("{*}identifier") == str(raised.uuid)
    assert alert.findtext("{*}sent") == f"{raised.at:%Y-%m-%dT%H:%M:%S}-00:00"
    assert cancel.findtext("{*}references").split() == [
        ",".join(each.findtext(f"{{*}}{tag}") for tag in ("sender", "identifier", "sent"))
        for each in (alert, update)
    ]
    assert tags(update) == (
        "identifier sender sent status msgType scope restriction references incidents info info"
    )
    english, spanish = update.findall("{*}info")
    assert tags(english) == (
        "language category event urgency severity certainty expires senderName headline "
        "instruction web parameter parameter area"
    )
    assert (english.findtext("{*}language"), spanish.findtext("{*}language")) == ("en", "es")
    assert [each.text for each in english.find("{*}area")] == ["<a>&ñ", "48.000000,11.000000 0"]
    assert "event responseType urgency" in tags(cancel.find("{*}info"))


def test_expiry_is_no_all_clear_in_cap(empty):
    frost(empty, a=finding())
    Alert.objects.update(expires_at=timezone.now())
    expire_overdue()
    cancel = cap_messages(empty.client())[-1]
    assert cancel.find("{*}info/{*}responseType") is None
    assert cancel.findtext("{*}info/{*}headline").startswith("Expired")

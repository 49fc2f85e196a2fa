import re
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from alerts.cards import CARDS_PER_PAGE
from alerts.episodes import report
from alerts.kinds import Kind, Severity
from alerts.messages import LINK_SIGNER
from alerts.models import Alert, Contact, Delivery, Event
from core.actors import Role
from core.models import Membership
from tests.harness.agency import Agency
from tests.harness.alerting import contact, finding, member

INBOX = "/admin/alerts/"


def frost(agency, **findings):
    return report(agency.organisation.pk, Kind.FROST, findings)


def link_to(agency, events, **fields):
    recipient = contact(agency, member(agency), **fields)
    delivery = Delivery.objects.create(contact=recipient, event_ids=[each.pk for each in events])
    return f"/a/{LINK_SIGNER.sign(str(delivery.pk))}"


def form_of(page):
    """What the page's first button sends."""
    form = {"shown": re.search(r'name="shown" value="(.*?)"', page.text)[1]}
    return form | ({"rest": ""} if 'name="rest"' in page.text else {})


def active():
    return sorted(Alert.objects.filter(state="active").values_list("name", flat=True))


@pytest.fixture
def visitor():
    return Client(enforce_csrf_checks=True)


def test_only_the_button_of_a_link_acknowledges(empty, visitor):
    link = link_to(empty, frost(empty, a=finding("<b>a")), language="es", timezone="Asia/Tokyo")
    (other,) = frost(empty, b=finding("b"))
    Alert.objects.update(raised_at=datetime(2024, 4, 1, 20, tzinfo=UTC))
    page = visitor.get(link)
    assert visitor.head(link).status_code == 200
    visitor.get(link, form_of(page))
    visitor.post(link)
    visitor.post(link, {"shown": f"{other.alert_id}:2"})
    assert Event.objects.count() == 2
    assert all(text in page.text for text in ('lang="es"', "05:00 JST", "&lt;b&gt;a"))
    assert "<script" not in page.text
    assert "no-store" in page["Cache-Control"]
    assert page["Referrer-Policy"] == "no-referrer"
    assert visitor.post(link, {"shown": "a:b"}).status_code == 400
    assert 'name="shown"' not in visitor.post(link, form_of(page), follow=True).text
    assert active() == ["b"]
    assert Event.objects.last().acknowledged_by == "inspector"


@pytest.mark.parametrize("worse", [{"severity": Severity.ALARM}, {"phase": 2}])
def test_an_old_page_does_not_acknowledge_a_worsening(empty, visitor, worse):
    link = link_to(empty, frost(empty, a=finding("a")))
    old = form_of(visitor.get(link))
    frost(empty, a=finding("a", **worse))
    new = visitor.post(link, old | {"rest": ""}, follow=True)
    assert active() == ["a"]
    visitor.post(link, form_of(new))
    assert active() == []


def test_one_button_acknowledges_a_long_digest(empty, visitor):
    link = link_to(empty, frost(empty, **{str(n): finding(str(n)) for n in range(60)}))
    page = visitor.get(link)
    assert page.text.count("<article") == CARDS_PER_PAGE
    frost(empty, **{"0": finding("0", Severity.ALARM)})
    visitor.post(link, form_of(page))
    assert active() == ["0"]


@pytest.mark.parametrize(
    "end",
    [
        lambda: Membership.objects.all().delete(),
        lambda: Contact.objects.update(removed_at=timezone.now()),
        lambda: Delivery.objects.update(created_at=timezone.now() - timedelta(days=30, hours=1)),
    ],
)
def test_a_link_stops_working(empty, visitor, end):
    link = link_to(empty, frost(empty, a=finding("a")))
    form = form_of(visitor.get(link))
    assert visitor.get(link[:-1]).status_code == 404
    end()
    assert visitor.get(link).status_code == visitor.post(link, form).status_code == 404
    assert active() == ["a"]


def test_the_list_is_worst_first_and_acknowledges_what_it_showed(empty, client):
    frost(Agency("other"), x=finding("x"))
    frost(empty, a=finding("a", Severity.INFO))
    client.force_login(member(empty, role=Role.ADVISER))
    with CaptureQueriesContext(connection) as few:
        client.get(INBOX)
    expected = len(few)
    frost(empty, b=finding("b", Severity.ALARM), c=finding("c"), d=finding("d"))
    frost(empty, d=None)
    with CaptureQueriesContext(connection) as many:
        page = client.get(INBOX)
    assert len(many) == expected
    assert re.findall(r"<h2>Parcel (\w)", page.text) == [*"bca"]
    assert re.findall(r"<h2>Parcel (\w)", client.get(f"{INBOX}?state=cleared").text) == ["d"]
    assert client.get(f"{INBOX}?kind=frots").status_code == 400
    frost(empty, c=finding("c", Severity.ALARM), e=finding("e"))
    client.post(INBOX, form_of(page))
    assert active() == [*"cex"]

"""Who is told, when, and what happens when they cannot be."""

from datetime import UTC, datetime, time, timedelta
from functools import partial

import pytest
from django.contrib.gis.geos import Polygon
from django.db.models import F
from django.utils import timezone

from alerts import episodes, outbox, routing, subscribing
from alerts.channels.contract import DeliveryError
from alerts.kinds import Kind, Severity
from alerts.models import Alert, Contact, Delivery, Event
from alerts.recipients import after_quiet_hours
from core.actors import Role
from core.models import Membership, User
from parcels.models import Parcel
from tests.harness.alerting import contact, finding, member, subscribe


def report(agency, kind=Kind.FROST, **findings):
    episodes.report(agency.organisation.pk, kind, findings)


def pass_time(**span):
    Delivery.objects.update(due_at=F("due_at") - timedelta(**span))


def addresses(messages):
    return [message.address for message in messages]


@pytest.fixture
def reach(empty):
    user = member(empty)
    return lambda address, channel="email", **fields: contact(
        empty, user, channel, address, **fields
    )


def test_ten_thousand_flags_are_one_digest_even_by_two_subscriptions(empty, reach, post):
    mail = reach("a")
    subscribe(mail)
    subscribe(mail, kinds=[Kind.CLAIM])
    report(empty, Kind.CLAIM, **{f"claim:{n}": finding(f"p{n}") for n in range(10_000)})
    [digest] = post.deliver()
    assert digest.subject == "Alert: Doubtful claim, in 10000 places"
    assert "and 9990 more" in digest.text
    assert post.deliver() == []


def test_a_webhook_gets_every_change_and_a_person_the_news(empty, reach, post):
    subscribe(reach("hook", "webhook"), min_severity=Severity.ALARM)
    subscribe(reach("mail"), min_severity=Severity.ALARM)
    told = []
    for severity in 2, 3, 2, 3, None:
        report(empty, a=severity and finding(severity=severity))
        told.append(addresses(post.deliver()))
    assert told == [[], ["hook", "mail"], ["hook"], ["hook"], ["hook", "mail"]]
    hook, mail = sorted(post.messages, key=lambda message: message.address)
    assert (hook.id, hook.payload["type"]) == (str(Event.objects.last().uuid), "alert.cleared")
    assert mail.subject == "All clear (Frost): 007"


def test_each_filter_narrows_a_subscription(agency, reach, post):
    post.deliver()
    north, south = (Parcel.objects.get(parcel_id=name) for name in ("001", "050"))
    for address, filters in {
        "all": {},
        "area": {"area": Polygon.from_bbox((10, 47, 12, 49))},
        "elsewhere": {"area": Polygon.from_bbox((0, 0, 1, 1))},
        "north": {"holding": north.holding},
        "south": {"holding": south.holding},
        "001": {"parcel_ids": ["001"]},
        "050": {"parcel_ids": ["050"]},
        "rust": {"kinds": [Kind.RUST]},
        "paused": {"paused": True},
    }.items():
        subscribe(reach(address), **filters)
    for holding in "North", "South":
        subscribe(contact(agency, member(agency, holding, Role.FARMER, holding), address=holding))
    report(agency, a=finding("001", parcel=north.pk))
    assert addresses(post.deliver()) == ["001", "North", "all", "area", "north"]
    report(agency, Kind.CLAIM, a=finding("001", parcel=north.pk))
    assert "North" not in addresses(post.deliver())


def test_escalation_goes_on_until_someone_acknowledges(empty, reach, post):
    colleague = contact(empty, member(empty, "colleague"), "voice", "3")
    subscribe(reach("1", "push"), reach("2", "sms"), colleague, reach("4"))
    report(empty, a=finding())
    for expected in "1", "2", "3":
        assert addresses(post.deliver()) == [expected]
        pass_time(minutes=10)
    episodes.acknowledge(empty.actor, Alert.objects.all())
    assert post.deliver() == []
    report(empty, a=None)
    assert addresses(post.deliver()) == ["1", "2", "3"]


@pytest.mark.parametrize(
    "stop", [partial(subscribing.edit_subscription, paused=True), subscribing.unsubscribe]
)
def test_escalation_stops_with_its_own_subscription(empty, reach, post, stop):
    first = reach("1")
    stopped = subscribe(first, reach("2"), reach("3"))
    subscribe(first, reach("4"))
    report(empty, a=finding())
    routing.route(empty.organisation.pk)
    stop(empty.actor, stopped)
    assert addresses(post.deliver()) == ["1"]  # said once, for both
    pass_time(minutes=20)
    assert addresses(post.deliver()) == ["4"]
    assert Delivery.objects.filter(state="dropped", outcome__contains="paused").count() == 2


def test_a_dead_address_is_disabled_and_the_next_step_does_not_wait(empty, reach, post):
    subscribe(reach("1"), reach("2"), reach("3"))
    post.faults["1"] = DeliveryError("No such mailbox", address_is_dead=True)
    report(empty, a=finding())
    assert addresses(post.deliver()) == ["2"]
    assert Contact.objects.get(address="1").disabled_because == "No such mailbox"
    report(empty, b=finding())
    assert addresses(post.deliver()) == ["2"]


def test_a_failure_backs_off_then_fails_visibly_and_can_be_replayed(empty, reach, post):
    subscribe(reach("hook", "webhook"))
    post.faults["hook"] = DeliveryError("HTTP 429", retry_after_s=120)
    report(empty, a=finding())
    post.deliver()
    assert Delivery.objects.get().due_at > timezone.now() + timedelta(seconds=100)
    for _ in outbox.BACKOFF_S:
        assert Delivery.objects.get().state == "pending"
        pass_time(days=2)
        post.deliver()
    failed = Delivery.objects.get()
    assert (failed.state, failed.outcome, len(failed.attempts)) == ("failed", "HTTP 429", 12)
    post.faults.clear()
    outbox.replay(failed)
    assert [message.id for message in post.deliver()] == [str(Event.objects.get().uuid)]


def test_only_a_frost_alarm_breaks_through_quiet_hours(empty, reach, post):
    start, end = ((timezone.now() + timedelta(hours=by)).time() for by in (8, 10))
    subscribe(reach("a", timezone="Asia/Tokyo", quiet_from=start, quiet_until=end))
    report(empty, Kind.RUST, a=finding(severity=Severity.ALARM))
    report(empty, b=finding("mild"))
    assert post.deliver() == []
    report(empty, c=finding("cold", Severity.ALARM))
    assert ["cold" in message.subject for message in post.deliver()] == [True]
    Contact.objects.update(quiet_from=None)
    pass_time(hours=1, minutes=1)
    assert len(post.deliver()) == 2


@pytest.mark.parametrize(
    ("moment", "expected"),
    [
        ("2024-03-30T20:59", "2024-03-30T20:59"),
        ("2024-03-30T21:00", "2024-03-31T05:00"),  # the clocks go forward that night
        ("2024-03-31T04:59", "2024-03-31T05:00"),
        ("2024-03-31T05:00", "2024-03-31T05:00"),
    ],
)
def test_quiet_hours_follow_the_local_clock(moment, expected):
    moment, expected = (datetime.fromisoformat(t).replace(tzinfo=UTC) for t in (moment, expected))
    sleeper = Contact(timezone="Europe/Madrid", quiet_from=time(22), quiet_until=time(7))
    assert after_quiet_hours(sleeper, moment) == expected


def test_an_expired_alarm_is_dropped_and_gives_no_all_clear(empty, reach, post):
    subscribe(reach("a"))
    report(empty, a=finding(expires_at=timezone.now() + timedelta(hours=1)))
    Alert.objects.update(expires_at=timezone.now())
    episodes.expire_overdue()
    assert post.deliver() == []
    assert Delivery.objects.get().state == "dropped"


@pytest.mark.parametrize(
    "lose_access",
    [lambda: Membership.objects.all().delete(), lambda: User.objects.update(is_active=False)],
)
def test_whoever_loses_access_gets_nothing_more(empty, reach, post, lose_access):
    subscribe(reach("a"))
    post.faults["a"] = DeliveryError("Busy")
    report(empty, a=finding())
    post.deliver()
    post.faults.clear()
    lose_access()
    pass_time(hours=1)
    report(empty, b=finding())
    assert post.deliver() == []
    assert Delivery.objects.get().outcome == "The recipient no longer has access."


def test_whoever_a_digest_woke_hears_the_all_clear(empty, reach, post):
    subscribe(reach("1"), reach("2"), reach("3"))
    report(empty, a=finding("a"), b=finding("b"))
    post.deliver()
    pass_time(minutes=10)
    assert addresses(post.deliver()) == ["2"]
    report(empty, a=None)
    assert addresses(post.deliver()) == ["1", "2"]


def test_a_held_alert_does_not_follow_the_alarm_that_overtook_it(empty, reach, post):
    start, end = ((timezone.now() + timedelta(hours=by)).time() for by in (-1, 1))
    subscribe(reach("a", timezone="UTC", quiet_from=start, quiet_until=end))
    report(empty, a=finding())
    assert post.deliver() == []
    report(empty, a=finding(severity=Severity.ALARM))
    assert addresses(post.deliver()) == ["a"]
    Contact.objects.update(quiet_from=None)
    pass_time(hours=2)
    assert post.deliver() == []

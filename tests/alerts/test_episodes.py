from datetime import timedelta

import pytest
from django.utils import timezone

from alerts import episodes
from alerts.kinds import Kind, Severity
from alerts.models import Alert, Event
from alerts.models.episodes import may_see
from alerts.watches.claims import watch_seasons
from core.actors import Actor, Role
from parcels.models import Assessment, Parcel, Season
from tests.harness.alerting import finding
from tests.harness.farmland import WRONG

HOUR = timedelta(hours=1)


def history():
    return list(Event.objects.order_by("pk").values_list("change", "severity", "rings"))


def report(agency, found, **options):
    episodes.report(agency.organisation.pk, Kind.FROST, {"parcel:1": found}, **options)


def test_an_episode_rings_only_when_it_is_new_or_worse_than_ever(empty):
    for severity in 2, 2, 3, 2, 3, None, None, 2:
        report(empty, severity and finding(severity=severity))
    assert history() == [
        ("raised", 2, True),
        ("updated", 3, True),
        ("updated", 2, False),
        ("updated", 3, False),
        ("cleared", 3, False),
        ("raised", 2, True),
    ]
    assert (Alert.objects.count(), Alert.objects.open().count()) == (2, 1)


def test_better_takes_effect_only_once_it_has_lasted(empty):
    for found in finding(), None, finding(), None:
        report(empty, found, settle=HOUR)
    assert history() == [("raised", 2, True)]
    Alert.objects.update(calmer_since=timezone.now() - HOUR)
    report(empty, None, settle=HOUR)
    assert history()[1:] == [("cleared", 2, False)]


def test_new_evidence_is_kept_and_is_no_news(empty):
    report(empty, finding(evidence={"p": 0.8}))
    report(empty, finding(evidence={"p": 0.9}))
    assert (len(history()), Alert.objects.get().evidence) == (1, {"p": 0.9})


def test_an_acknowledged_alert_wakes_again_if_it_worsens(empty):
    report(empty, finding())
    assert [episodes.acknowledge(empty.actor, Alert.objects.all()) for _ in range(2)] == [1, 0]
    report(empty, finding())
    assert Alert.objects.get().state == "acknowledged"
    report(empty, finding(severity=Severity.ALARM))
    assert Alert.objects.get().state == "active"
    assert history()[1:] == [("acknowledged", 2, False), ("updated", 3, True)]


def test_an_alert_expires_once_and_a_stale_finding_raises_none(empty):
    report(empty, finding(expires_at=timezone.now() + HOUR))
    Alert.objects.update(expires_at=timezone.now() - HOUR)
    episodes.expire_overdue()
    report(empty, finding(expires_at=timezone.now() - HOUR))
    episodes.expire_overdue()
    assert [change for change, *_ in history()] == ["raised", "cleared"]
    assert Alert.objects.get().expired


def test_a_doubtful_claim_has_one_alert_until_it_is_decided(agency):
    client, claim = agency.client(), agency.claim(WRONG)
    alert = Alert.objects.get()
    assert (alert.parcel_id, alert.facts["suggested_crop"]) == (claim["id"], "maize")
    client.post("/api/v1/runs/")
    agency.work()
    assert history() == [("raised", 2, True)]
    client.post("/api/v1/reviews/", {"claim": claim["id"], "decision": "confirmed"})
    agency.work()
    assert history()[1:] == [("cleared", 2, False)]


def test_a_probability_that_wavers_round_the_threshold_rings_once(agency):
    steps = ("consistent", 0.69), ("doubtful", 0.71), ("consistent", 0.6), ("consistent", 0.2)
    for verdict, probability in steps:
        scored = Assessment.objects.filter(claim__parcel__parcel_id=WRONG)
        scored.update(verdict=verdict, wrong_probability=probability)
        watch_seasons([Season.objects.get().pk])
    assert [rings for *_, rings in history()] == [True, False, False, False, False]
    assert not Alert.objects.open()


@pytest.mark.parametrize("role", Role)
def test_the_rule_of_access_is_the_same_in_memory(agency, role):
    parcels = dict(Parcel.objects.values_list("parcel_id", "pk"))
    places = {"own": parcels[WRONG], "other": parcels["050"], "station": None}
    for kind in Kind:
        found = {subject: finding(parcel=parcel) for subject, parcel in places.items()}
        episodes.report(agency.organisation.pk, kind, found)
    holding = agency.organisation.holdings.get(name="North").pk if role == Role.FARMER else None
    actor = Actor(agency.organisation, role, "someone", holding_id=holding)
    seen = {each for each in Alert.objects.all() if may_see(actor, each.kind, each.holding_id)}
    assert seen == set(Alert.objects.visible_to(actor))
    assert seen == {event.alert for event in Event.objects.visible_to(actor)}
    assert len(seen) == (len(Kind) - 1 if role == Role.FARMER else Alert.objects.count())

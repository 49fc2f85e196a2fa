"""Asks for visits to brokers. Apart from the visits, so that the sweep loads little."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from alerts import feed
from alerts.kinds import Kind
from alerts.models import Event
from core import pending
from sensors.models import Broker
from sensors.topics import BROKER_DUE

VISIT_EVERY = timedelta(minutes=1)
# Only these ever leave: a broker has no roles to keep a suspicion from anyone.
PUBLISHED_KINDS = (Kind.FROST, Kind.SENSOR)


def note_due_brokers() -> None:
    """Call it outside a transaction, since numbering events locks the feed until the commit."""
    if Broker.objects.exclude(publishing_since=None).exists():
        feed.head()
    news = Event.objects.filter(
        organisation=OuterRef("organisation"),
        position__gt=OuterRef("feed_position"),
        kind__in=PUBLISHED_KINDS,
    )
    due = Broker.objects.filter(
        ~Q(visited_at__gt=timezone.now() - VISIT_EVERY)
        | Q(Exists(news), publishing_since__isnull=False, failing=False)
    )
    pending.note_once(BROKER_DUE, due.values_list("pk", flat=True))

"""Visits brokers, to publish and to poll.

Nothing on an alarm's path waits for this. What is still to be sent follows from a broker's
watermarks, which move only once it has taken a batch.
"""

import hashlib
import json
from datetime import datetime, timedelta
from typing import cast

from django.db.models import OuterRef, Subquery
from django.utils import timezone

from alerts.fiware_clock import PUBLISHED_KINDS
from alerts.fiware_entities import alert_entity, forecast_entity
from alerts.models import Event
from alerts.models.episodes import State
from sensors.fiware.brokers import poll
from sensors.fiware.client import BrokerError, upsert
from sensors.models import Broker, Device, FrostForecast

POLL_EVERY = timedelta(minutes=5)
BATCH_ENTITIES = 100  # well within Orion's 1 MB a request
EVENTS_A_VISIT = 5_000


def visit_brokers(broker_ids: list[int]) -> None:
    for broker in Broker.objects.filter(pk__in=broker_ids).select_for_update(skip_locked=True):
        steps = [_publish_alerts, _publish_forecasts] if broker.publishing_since else []
        if not broker.polled_at or timezone.now() - broker.polled_at >= POLL_EVERY:
            steps.append(poll)  # last, since it locks stations until the commit
        broker.failing = False
        for step in steps:
            try:
                step(broker)
            except BrokerError as error:
                broker.failing = True
                broker.last_error, broker.last_error_at = str(error), timezone.now()
        broker.visited_at = timezone.now()
        broker.save()


def _publish_alerts(broker: Broker) -> None:
    since = cast(datetime, broker.publishing_since)
    news = Event.objects.filter(
        organisation=broker.organisation,
        position__gt=broker.feed_position,
        kind__in=PUBLISHED_KINDS,
    )
    events = list(news.with_alerts().order_by("position")[:EVENTS_A_VISIT])
    for start in range(0, len(events), BATCH_ENTITIES):
        batch = events[start : start + BATCH_ENTITIES]
        entities = [
            alert_entity(broker, alert)
            for alert in dict.fromkeys(event.alert for event in batch)
            if alert.state != State.CLEARED or alert.updated_at >= since
        ]
        if entities:
            upsert(broker, entities)
            broker.published_at = timezone.now()
        broker.feed_position = cast(int, batch[-1].position)


def _publish_forecasts(broker: Broker) -> None:
    newest = FrostForecast.objects.filter(station=OuterRef("pk")).order_by("-issued")
    stations = Device.objects.filter(organisation=broker.organisation, active=True)
    latest = stations.annotate(latest=Subquery(newest.values("pk")[:1])).values("latest")
    unsent = [
        forecast
        for forecast in FrostForecast.objects.filter(pk__in=latest).select_related("station")
        if broker.sent_forecasts.get(str(forecast.station_id)) != _edition(forecast)
    ]
    for start in range(0, len(unsent), BATCH_ENTITIES):
        batch = unsent[start : start + BATCH_ENTITIES]
        upsert(broker, [forecast_entity(broker, forecast) for forecast in batch])
        broker.sent_forecasts |= {str(each.station_id): _edition(each) for each in batch}
        broker.published_at = timezone.now()


def _edition(forecast: FrostForecast) -> str:
    """A late reading changes a forecast but not its issue time."""
    figures = json.dumps([forecast.hours, forecast.night]).encode()
    return f"{forecast.issued.isoformat()} {hashlib.sha256(figures).hexdigest()[:12]}"

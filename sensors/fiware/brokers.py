"""Connects, polls and disconnects brokers."""

import re
from datetime import timedelta
from zoneinfo import available_timezones

import httpx
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from core import audit
from core.actors import Actor, Role
from sensors.fiware import client
from sensors.fiware.ingest import ingest
from sensors.models import Broker

# The broker's clock need not agree with ours.
POLL_OVERLAP = timedelta(hours=1)


def actor_of(broker: Broker) -> Actor:
    # A number that no API key has, so that each broker is a caller of its own.
    name = f"FIWARE broker {broker.pk}"
    return Actor(broker.organisation, Role.ADVISER, name, key_id=-broker.pk)


def base_url(url: str) -> str:
    try:
        parts = httpx.URL(url)
    except httpx.InvalidURL:
        parts = httpx.URL()
    extras = parts.userinfo or parts.query or parts.fragment
    if parts.scheme not in ("http", "https") or not parts.host or extras or len(url) > 500:
        raise ValidationError("Give the broker's address as http(s)://HOST:PORT, with no login.")
    return re.sub(r"(/v2|/ngsi-ld/v1)?/*$", "", str(parts))


@transaction.atomic
def connect(
    actor: Actor,
    url: str,
    *,
    zone: str,
    ld: bool = False,
    service: str = "",
    service_path: str = "",
    humidity_scale: str = "fraction",
    publish: bool = False,
) -> Broker:
    """Connecting again changes the settings, and leaves one subscription."""
    if zone not in available_timezones():
        raise ValidationError(f"{zone!r} is not a time zone such as Europe/Madrid.")
    if not re.fullmatch(r"[\w-]{0,50}", service, re.ASCII):
        raise ValidationError("A service has up to 50 letters, digits and underscores.")
    if ld and service_path:
        raise ValidationError("NGSI-LD has no service paths.")
    if not re.fullmatch(r"(/\w{1,40}){0,10}(/#?)?", service_path, re.ASCII):
        raise ValidationError("A service path looks like /valley/north or /valley/#.")
    broker, _ = Broker.objects.select_for_update().get_or_create(
        organisation=actor.organisation,
        url=base_url(url),
        service=service if ld else service.lower(),
        service_path=service_path,
    )
    if broker.subscription_id:
        client.unsubscribe(broker)
    if broker.ld != ld or not publish:
        broker.feed_position, broker.sent_forecasts, broker.publishing_since = 0, {}, None
    if publish:
        broker.publishing_since = broker.publishing_since or timezone.now()
    broker.ld, broker.humidity_scale, broker.timezone = ld, humidity_scale, zone
    broker.visited_at = broker.polled_at = None  # so that the new settings apply to everything
    broker.subscription_id = client.subscribe(broker)
    broker.save()
    audit.record(actor, "broker.connected", broker, after={"at": str(broker), "publish": publish})
    return broker


@transaction.atomic
def disconnect(actor: Actor, broker: Broker) -> str | None:
    """Works with a broker that is gone, too, and then returns why its subscription remains."""
    audit.record(actor, "broker.disconnected", broker, before={"at": str(broker)})
    Broker.objects.filter(pk=broker.pk).delete()
    try:
        client.unsubscribe(broker)
    except client.BrokerError as error:
        return str(error)
    return None


def poll(broker: Broker) -> None:
    """The caller saves the broker. No request is made with stations locked."""
    started = timezone.now()
    if not client.is_subscribed(broker):
        broker.subscription_id = client.subscribe(broker)
    entities = client.observations(broker, broker.polled_at and broker.polled_at - POLL_OVERLAP)
    results = ingest(actor_of(broker), entities, broker.humidity_scale, broker.timezone)
    faulty = [result for result in results if result["problems"]]
    broker.last_rejection = ""
    if faulty:
        example = f"{faulty[0]['id']}: {' '.join(faulty[0]['problems'])}"
        broker.last_rejection = f"{len(faulty):,} of {len(results):,}, such as {example}"
    broker.polled_at = started

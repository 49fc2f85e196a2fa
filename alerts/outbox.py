"""The one path of every delivery: claim, check, record, back off, give up, replay."""

import logging
import random
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from django.db import connection, transaction
from django.utils import timezone

from alerts.channels.contract import DeliveryError, Message
from alerts.kinds import Severity
from alerts.messages import compose
from alerts.models import Alert, Channel, Contact, Delivery, Event, Subscription
from alerts.models.episodes import Change, State, may_see
from alerts.recipients import Recipients
from alerts.routing import earliest
from core.bulk import update_rows

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=6)
IN_FLIGHT_PER_CONTACT = 8
# About three days in all. An alarm is tried at least once a minute, until it expires.
BACKOFF_S = (2, 10, 60, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)
ALARM_BACKOFF_S, ALARM_ATTEMPTS = 60, 360

CLAIM = """
    WITH busy AS (
        SELECT unnest(%(contacts)s::bigint[]) AS contact_id, unnest(%(counts)s::integer[]) AS count
    ), chosen AS (
        SELECT own.id
        FROM (
            SELECT DISTINCT contact_id FROM alerts_delivery
            WHERE state = 'pending' AND due_at <= %(now)s
        ) AS waiting
        LEFT JOIN busy USING (contact_id), LATERAL (
            SELECT id, severity, due_at FROM alerts_delivery
            WHERE contact_id = waiting.contact_id AND state = 'pending' AND due_at <= %(now)s
            ORDER BY severity DESC, due_at
            LIMIT GREATEST(%(each)s - COALESCE(busy.count, 0), 0) FOR UPDATE SKIP LOCKED
        ) AS own
        ORDER BY COALESCE(busy.count, 0), own.severity DESC, own.due_at LIMIT %(room)s
    )
    UPDATE alerts_delivery SET due_at = %(until)s WHERE id = ANY(ARRAY(SELECT id FROM chosen))
    RETURNING id
"""


def claim(room: int, in_flight: Mapping[int, int]) -> list[tuple[Delivery, Message]]:
    """Due messages, a few for each contact, so that a dead receiver holds up only its own."""
    now = timezone.now()
    with connection.cursor() as cursor:
        cursor.execute(
            CLAIM,
            {
                "contacts": list(in_flight),
                "counts": list(in_flight.values()),
                "each": IN_FLIGHT_PER_CONTACT,
                "room": room,
                "now": now,
                "until": now + LEASE,
            },
        )
        ids = [pk for (pk,) in cursor.fetchall()]
    if not ids:
        return []
    deliveries = list(
        Delivery.objects.filter(pk__in=ids).prefetch_related("contact").order_by("pk")
    )
    recipients = Recipients(delivery.contact for delivery in deliveries)
    wanted = {pk for each in deliveries for pk in each.event_ids}
    events = Event.objects.with_alerts().in_bulk(wanted)
    stopped = _stopped_subscriptions(deliveries)
    ready, settled = [], []
    for delivery in deliveries:
        if delivery.step and delivery.subscription_id in stopped:
            _end(delivery, Delivery.State.DROPPED, "Its subscription was paused or deleted.")
            settled.append(delivery)
            continue
        try:
            message = _message(delivery, recipients, events, now)
        except Exception:
            logger.exception("Delivery %s cannot be written", delivery.pk)
            _end(delivery, Delivery.State.FAILED, "An internal error. The log has the details.")
            message = None
        if message:
            ready.append((delivery, message))
        else:
            settled.append(delivery)
    _save(settled)
    return ready


def renew(deliveries: Iterable[Delivery]) -> None:
    held = Delivery.objects.filter(pk__in=[each.pk for each in deliveries], state="pending")
    held.update(due_at=timezone.now() + LEASE)


@transaction.atomic
def record(results: list[tuple[Delivery, str | DeliveryError]]) -> None:
    """Only now is a message marked as sent: a crash before this repeats it, and loses nothing."""
    rows = Delivery.objects.filter(pk__in=[each.pk for each, _ in results]).select_for_update()
    states = dict(rows.order_by("pk").values_list("pk", "state"))
    # A provider's word that a message never came can overtake its receipt, and stands.
    overtaken = [each for each, _ in results if states.get(each.pk) == Delivery.State.FAILED]
    for delivery, result in results:
        delivery.attempts.append({"at": timezone.now().isoformat(), "outcome": str(result)})
        if not isinstance(result, DeliveryError):
            _end(delivery, Delivery.State.SENT, result)
            continue
        if result.address_is_dead:
            Contact.objects.filter(pk=delivery.contact_id).update(disabled_because=str(result))
        wait_s = None if result.permanent else _backoff_s(delivery, result)
        if wait_s is None:
            _end(delivery, Delivery.State.FAILED, str(result))
        else:
            delivery.outcome = str(result)
            delivery.due_at = timezone.now() + timedelta(seconds=wait_s)
    update_rows(overtaken, ["attempts", "subject", "text"])
    _save([delivery for delivery, _ in results if delivery not in overtaken])


@transaction.atomic
def note_not_received(delivery: Delivery, cause: str) -> None:
    """For a provider that accepted a message and later says that it did not arrive."""
    _end(delivery, Delivery.State.FAILED, cause)
    _save([delivery])


def send_test(contact: Contact) -> Delivery:
    return Delivery.objects.create(contact=contact)


def replay(delivery: Delivery) -> Delivery:
    """A new row, so that the log keeps the old one. A webhook's event keeps its id."""
    same = {name: getattr(delivery, name) for name in ("contact", "event_ids", "alert", "severity")}
    return Delivery.objects.create(**same)


def _stopped_subscriptions(deliveries: list[Delivery]) -> set[int]:
    """Only escalation stops with one: a first message also speaks for those that overlap it."""
    ids = {each.subscription_id for each in deliveries if each.step and each.subscription_id}
    running = Subscription.objects.filter(pk__in=ids, paused=False)
    return ids - set(running.values_list("pk", flat=True))


def _message(
    delivery: Delivery, recipients: Recipients, known: Mapping[int, Event], now: datetime
) -> Message | None:
    """What is still worth sending. Otherwise the delivery is ended or put off."""
    contact, actor = delivery.contact, recipients.actor(delivery.contact)
    events = [known[pk] for pk in delivery.event_ids]
    events = [each for each in events if may_see(actor, each.alert.kind, each.alert.holding_id)]
    if actor is None or contact.removed_at or (delivery.event_ids and not events):
        _end(delivery, Delivery.State.FAILED, "The recipient no longer has access.")
        return None
    if contact.disabled_because and events:
        _end(delivery, Delivery.State.FAILED, contact.disabled_because)
        return None
    if delivery.step:
        events = [event for event in events if event.alert.state == State.ACTIVE]
    if contact.channel != Channel.WEBHOOK:
        events = [event for event in events if _still_holds(event, now)]
        if not delivery.step:
            # It rang again when it worsened, and the milder news must not follow that.
            events = [each for each in events if each.peak_severity >= each.alert.peak_severity]
    if delivery.event_ids and not events:
        _end(delivery, Delivery.State.DROPPED, "Acknowledged, ended or worsened meanwhile.")
        return None
    if (allowed := earliest(contact, events, now)) > now:
        delivery.due_at = allowed
        return None
    message = compose(delivery, events)
    if contact.channel != Channel.WEBHOOK:
        delivery.subject, delivery.text = message.subject, message.text
    return message


def _still_holds(event: Event, now: datetime) -> bool:
    alert = event.alert
    if event.change == Change.CLEARED:
        # A late all-clear must not follow the alarm of a new episode.
        same = {name: getattr(alert, name) for name in ("organisation_id", "kind", "subject")}
        return not Alert.objects.open().filter(**same).exists()
    return alert.state != State.CLEARED and not (alert.expires_at and alert.expires_at <= now)


def _backoff_s(delivery: Delivery, error: DeliveryError) -> float | None:
    made, is_alarm = len(delivery.attempts), delivery.severity == Severity.ALARM
    if is_alarm and made < ALARM_ATTEMPTS:
        usual = min(BACKOFF_S[min(made, len(BACKOFF_S)) - 1], ALARM_BACKOFF_S)
    elif made <= len(BACKOFF_S):
        usual = BACKOFF_S[made - 1]
    else:
        return None
    return max(usual * random.uniform(0.8, 1.2), min(error.retry_after_s or 0, BACKOFF_S[-1]))


def _end(delivery: Delivery, state: Delivery.State, outcome: str) -> None:
    delivery.state, delivery.outcome, delivery.finished_at = state, outcome, timezone.now()


def _save(deliveries: list[Delivery]) -> None:
    update_rows(
        deliveries, ["state", "due_at", "attempts", "outcome", "subject", "text", "finished_at"]
    )
    for failed in deliveries:
        if failed.chain and failed.state == Delivery.State.FAILED:
            # Nobody can acknowledge what never came, so the next step need not wait.
            now = timezone.now()
            following = Delivery.objects.filter(
                chain=failed.chain, step=failed.step + 1, state=Delivery.State.PENDING, attempts=[]
            )
            following.filter(due_at__gt=now + LEASE).update(due_at=now)  # and so not in flight

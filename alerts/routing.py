"""Turns new events into deliveries, with every step of their escalation."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from alerts.feed import mark_routed
from alerts.kinds import WITH_ALL_CLEAR, Severity, breaks_quiet_hours
from alerts.models import Alert, Channel, Contact, Delivery, Event, Subscription
from alerts.models.episodes import Change, may_see
from alerts.recipients import Recipients, after_quiet_hours
from core.locks import Space, hold_until_commit


def unrouted_organisations() -> list[int]:
    unrouted = Event.objects.filter(routed=False)
    return list(unrouted.values_list("organisation", flat=True).distinct())


@transaction.atomic
def route(organisation_id: int) -> None:
    """All that one transaction raised is seen at once, and so makes one digest."""
    hold_until_commit(Space.ROUTING, organisation_id)
    unrouted = Event.objects.filter(organisation=organisation_id, routed=False)
    subscriptions = list(
        Subscription.objects.filter(organisation=organisation_id, paused=False)
        .prefetch_related("steps__contact")
        .order_by("pk")
    )
    if not subscriptions:
        mark_routed(unrouted)
        return
    events = list(unrouted.with_alerts("facts", "evidence").order_by("pk"))
    Delivery.objects.bulk_create(_Plan(events, subscriptions).deliveries(), 2_000)
    mark_routed(Event.objects.filter(pk__in=[event.pk for event in events]))


def foresee(events: list[Event], subscriptions: list[Subscription]) -> list[Delivery]:
    """The first messages that `route` would write, unsaved."""
    return [each for each in _Plan(events, subscriptions).deliveries() if not each.step]


class _Plan:
    def __init__(self, events: list[Event], subscriptions: list[Subscription]) -> None:
        self._events, self._subscriptions, self._now = events, subscriptions, timezone.now()
        contacts = [step.contact for each in subscriptions for step in each.steps.all()]
        self._recipients = Recipients([*subscriptions, *contacts])
        self._by_holding = defaultdict(list)
        for event in events:
            self._by_holding[event.alert.holding_id].append(event)
        self._woken = _woken(contacts, [event.alert for event in events if _is_all_clear(event)])
        self._told: set[tuple[int, int]] = set()  # contact and event

    def deliveries(self) -> Iterator[Delivery]:
        for subscription in self._subscriptions:
            events = self._matching(subscription)
            contacts = [
                step.contact
                for step in subscription.steps.all()
                if self._recipients.actor(step.contact)
                and not (step.contact.disabled_because or step.contact.removed_at)
            ]
            if not (events and contacts):
                continue
            if contacts[0].channel == Channel.WEBHOOK:
                for event in events:
                    yield from self._chain(
                        subscription, contacts if event.rings else contacts[:1], [event]
                    )
                continue
            for group in _by_kind([event for event in events if event.rings]):
                yield from self._chain(subscription, contacts, group)
            for contact in contacts:
                ends = [
                    event
                    for event in events
                    if _is_all_clear(event)
                    and (contact == contacts[0] or (contact.pk, event.alert_id) in self._woken)
                ]
                for group in _by_kind(ends):
                    yield from self._chain(subscription, [contact], group)

    def _matching(self, subscription: Subscription) -> list[Event]:
        owner = self._recipients.actor(subscription)
        if owner is None:
            return []
        holding_id = subscription.holding_id or owner.holding_id
        area = subscription.area and subscription.area.prepared
        parcel_ids = set(subscription.parcel_ids)
        return [
            event
            for event in (self._by_holding[holding_id] if holding_id else self._events)
            if event.peak_severity >= subscription.min_severity
            and (not subscription.kinds or event.alert.kind in subscription.kinds)
            and (not parcel_ids or (event.alert.parcel_id and event.alert.name in parcel_ids))
            and may_see(owner, event.alert.kind, event.alert.holding_id)
            and (not area or area.intersects(event.place))
        ]

    def _chain(
        self, subscription: Subscription, contacts: list[Contact], events: list[Event]
    ) -> Iterator[Delivery]:
        """Later steps are written now, and dropped when due if they are no longer wanted."""
        chain, due_at = uuid.uuid4() if len(contacts) > 1 else None, self._now
        step = 0
        for contact in contacts:
            actor = self._recipients.actor(contact)
            own = [
                event
                for event in events
                if may_see(actor, event.alert.kind, event.alert.holding_id)
                and (event.severity > Severity.INFO or not step)
            ]
            if not own:
                continue
            due_at = earliest(contact, own, due_at)
            if not step:  # overlapping subscriptions say a thing once
                own = [event for event in own if (contact.pk, event.pk) not in self._told]
                self._told.update((contact.pk, event.pk) for event in own)
            groups = [[event] for event in own] if contact.channel == Channel.WEBHOOK else [own]
            for group in filter(None, groups):
                yield Delivery(
                    contact=contact,
                    event_ids=[event.pk for event in group],
                    alert_id=group[0].alert_id if len(group) == 1 else None,
                    severity=max(event.severity for event in group),
                    subscription=subscription,
                    chain=chain,
                    step=step,
                    due_at=due_at,
                )
            step += 1
            due_at += timedelta(minutes=subscription.escalate_after_minutes)


def earliest(contact: Contact, events: list[Event], moment: datetime) -> datetime:
    """The end of an alarm also breaks through: whoever is out protecting a crop may stop."""
    urgent = any(breaks_quiet_hours(event.alert.kind, event.peak_severity) for event in events)
    return moment if urgent or not events else after_quiet_hours(contact, moment)


def _woken(contacts: list[Contact], alerts: list[Alert]) -> set[tuple[int, int]]:
    """Which contact was told of which alert. A digest names its alerts only through its events."""
    if not alerts:
        return set()
    events = Event.objects.filter(alert__in=[alert.pk for alert in alerts], rings=True)
    alert_ids = dict(events.values_list("pk", "alert"))
    sent = Delivery.objects.filter(
        contact__in=contacts,
        state=Delivery.State.SENT,
        created_at__gte=min(alert.raised_at for alert in alerts),
    )
    return {
        (contact_id, alert_ids[pk])
        for contact_id, event_ids in sent.values_list("contact", "event_ids")
        for pk in event_ids
        if pk in alert_ids
    }


def _is_all_clear(event: Event) -> bool:
    ended = event.change == Change.CLEARED and not event.expired
    return ended and event.alert.kind in WITH_ALL_CLEAR


def _by_kind(events: list[Event]) -> list[list[Event]]:
    groups = defaultdict(list)
    for event in events:
        groups[event.alert.kind].append(event)
    return list(groups.values())

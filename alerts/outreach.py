"""Gets a notice to a holding's farmers, and says truthfully how far it has come."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import models
from django.db.models import Min, QuerySet
from django.utils.translation import gettext as _

from alerts.channels import sender
from alerts.kinds import Kind
from alerts.models import Channel, Contact, Delivery, Event, Notice, Subscription
from alerts.routing import foresee
from core.actors import Role
from core.models import Membership, User

DEFAULT_NAME = "Notices to the account's address"


class Reach(models.TextChoices):
    SENT = "sent"
    WAITING = "waiting"
    NOT_SENT = "not_sent"


def subscribe_farmers(event: Event, language: str) -> None:
    """Farmers whom the event would miss get notices at their account's address."""
    if not sender(Channel.EMAIL).is_configured():
        return
    for farmer in _farmers([event.alert.holding_id]).exclude(user__email=""):
        owner = {"organisation": farmer.organisation, "user": farmer.user}
        own, address = Subscription.objects.filter(**owner), farmer.user.email
        own.filter(name=DEFAULT_NAME).exclude(steps__contact__address=address).delete()
        planned = foresee([event], list(own.filter(paused=False)))
        if any(each.contact.user == farmer.user and _can_go(each) for each in planned):
            continue
        mailbox = owner | {"channel": Channel.EMAIL, "address": address, "removed_at": None}
        contact = Contact.objects.filter(**mailbox).first()
        contact = contact or Contact.objects.create(**mailbox, language=language)
        own.filter(name=DEFAULT_NAME).delete()
        subscription = own.create(**owner, name=DEFAULT_NAME, kinds=[Kind.NOTICE])
        subscription.steps.create(position=0, contact=contact)


def describe(notices: Sequence[Notice]) -> dict[int, dict[str, Any]]:
    """By notice id. Only messages to the holding's farmers count: staff may subscribe too."""
    alerts = [notice.alert for notice in notices]
    farmers, messages = defaultdict(list), defaultdict(list)
    for farmer in _farmers({alert.holding_id for alert in alerts}):
        farmers[farmer.holding_id].append(farmer.user)
    events = Event.objects.filter(alert__in=alerts).order_by()
    first_events = dict(events.values_list("alert").annotate(Min("pk")))
    deliveries = Delivery.objects.filter(alert__in=alerts).order_by("pk")
    for each in deliveries.select_related("contact__user", "contact__api_key"):
        if each.event_ids == [first_events[each.alert_id]]:
            messages[each.alert_id].append(each)
    return {
        notice.pk: _reach(alert.holding_id, farmers[alert.holding_id], messages[alert.pk])
        for notice, alert in zip(notices, alerts, strict=True)
    }


def _reach(holding_id: int | None, farmers: list[User], to_all: list[Delivery]) -> dict[str, Any]:
    deliveries = [
        each
        for each in to_all
        if each.contact.user in farmers
        or (each.contact.api_key and each.contact.api_key.role == Role.FARMER)
    ]
    if any(each.state == Delivery.State.SENT for each in deliveries):
        state, detail = Reach.SENT, _("Sent to the farmer.")
    elif any(each.state == Delivery.State.PENDING and _can_go(each) for each in deliveries):
        state, detail = Reach.WAITING, _("Waiting to go out.")
    else:
        state = Reach.NOT_SENT
        detail = _("Not sent: %(cause)s. Print the letter and post it.") % {
            "cause": _obstacle(holding_id, farmers, deliveries)
        }
    messages = [
        {
            "to": str(each.contact.user or each.contact.api_key),
            "channel": each.contact.channel,
            "state": each.state,
            "finished_at": each.finished_at and each.finished_at.isoformat(),
        }
        for each in deliveries
    ]
    return {"state": state.value, "detail": detail, "messages": messages}


def _obstacle(holding_id: int | None, farmers: list[User], deliveries: list[Delivery]) -> str:
    if holding_id is None:
        return _("the parcel belongs to no holding")
    if any(each.state != Delivery.State.PENDING for each in deliveries):
        return _("the message could not be delivered")
    if not farmers:
        return _("no farmer of this holding has an account")
    if not any(farmer.email for farmer in farmers):
        return _("no farmer of this holding has an e-mail address")
    if not sender(Channel.EMAIL).is_configured():
        return _("e-mail is not set up on this server")
    return _("no farmer had a working address when it was released")


def _can_go(delivery: Delivery) -> bool:
    return sender(delivery.contact.channel).is_configured()


def _farmers(holding_ids: Iterable[int | None]) -> QuerySet[Membership]:
    members = Membership.objects.filter(
        role=Role.FARMER, holding__in=holding_ids, user__is_active=True
    )
    return members.select_related("organisation", "user")

"""Gets a notice to a holding's farmers, and says truthfully how far it has come."""

from typing import Any

from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from alerts.channels import sender
from alerts.kinds import Kind
from alerts.models import Channel, Contact, Delivery, Event, Notice, Subscription
from alerts.routing import foresee
from core.actors import Role
from core.models import Membership

DEFAULT_NAME = "Notices to the account's address"


class Reach(models.TextChoices):
    SENT = "sent"
    WAITING = "waiting"
    NOT_SENT = "not_sent"


def subscribe_farmers(event: Event, language: str) -> None:
    """Farmers whom the event would miss get notices at their account's address."""
    if not sender(Channel.EMAIL).is_configured():
        return
    for farmer in _farmers(event.alert.holding_id).exclude(user__email=""):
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


def describe(notice: Notice) -> dict[str, Any]:
    """Only messages to the holding's farmers count: staff may subscribe to notices too."""
    holding_id = notice.alert.holding_id
    to_farmers = models.Q(contact__user__in=_farmers(holding_id).values("user")) | models.Q(
        contact__api_key__role=Role.FARMER
    )
    first_event = notice.alert.events.order_by("pk").values_list("pk", flat=True)[0]
    deliveries = list(
        notice.alert.deliveries.filter(to_farmers, event_ids=[first_event])
        .select_related("contact__user", "contact__api_key")
        .order_by("pk")
    )
    if any(each.state == Delivery.State.SENT for each in deliveries):
        state, detail = Reach.SENT, _("Sent to the farmer.")
    elif any(each.state == Delivery.State.PENDING and _can_go(each) for each in deliveries):
        state, detail = Reach.WAITING, _("Waiting to go out.")
    else:
        state = Reach.NOT_SENT
        detail = _("Not sent: %(cause)s. Print the letter and post it.") % {
            "cause": _obstacle(holding_id, deliveries)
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


def _obstacle(holding_id: int | None, deliveries: list[Delivery]) -> str:
    if holding_id is None:
        return _("the parcel belongs to no holding")
    if any(each.state != Delivery.State.PENDING for each in deliveries):
        return _("the message could not be delivered")
    if not _farmers(holding_id).exists():
        return _("no farmer of this holding has an account")
    if not _farmers(holding_id).exclude(user__email="").exists():
        return _("no farmer of this holding has an e-mail address")
    if not sender(Channel.EMAIL).is_configured():
        return _("e-mail is not set up on this server")
    return _("no farmer had a working address when it was released")


def _can_go(delivery: Delivery) -> bool:
    return sender(delivery.contact.channel).is_configured()


def _farmers(holding_id: int | None) -> QuerySet[Membership]:
    members = Membership.objects.filter(role=Role.FARMER, holding=holding_id, user__is_active=True)
    return members.select_related("organisation", "user")

"""Changes to contacts and subscriptions, and messages that are asked for by hand."""

import json
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.forms import model_to_dict
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.exceptions import Throttled

from alerts import outbox
from alerts.channels import sender
from alerts.kinds import HIDDEN_FROM_FARMERS
from alerts.models import Channel, Contact, Delivery, Step, Subscription
from core import audit
from core.actors import STAFF, Actor, Role
from core.errors import ConflictError
from core.locks import Space, hold_until_commit
from core.models import AuditEntry, Membership
from parcels.models import Parcel

MAX_CONTACTS, MAX_SUBSCRIPTIONS = 50, 100  # for each person or key
MAX_REPLAYS_AT_ONCE = 1000
BY_HAND_PER_HOUR = 20
TESTED, RESENT, REPLAYED = "contact.tested", "contact.resent", "contact.replayed"
PREFERENCES = ["language", "timezone", "quiet_from", "quiet_until", "disabled_because"]
FILTERS = ["kinds", "min_severity", "parcel_ids", "holding"]


def owns(actor: Actor, row: Contact | Subscription) -> bool:
    return (row.user_id, row.api_key_id) == (actor.user and actor.user.pk, actor.key_id)


def choosable_contacts(actor: Actor) -> QuerySet[Contact]:
    """Besides those it may see: for staff, colleagues'; for a farmer, the holding's."""
    members = Membership.objects.filter(organisation=actor.organisation, user__is_active=True)
    if actor.role == Role.FARMER:
        members = members.filter(holding__in=[actor.holding_id])
    else:
        members = members.filter(role__in=STAFF)
    near = Contact.objects.filter(organisation=actor.organisation, user__in=members.values("user"))
    return (Contact.objects.visible_to(actor) | near).filter(removed_at=None)


@transaction.atomic
def add_contact(
    actor: Actor, channel: str, address: str, keys: dict[str, str] | None = None, **preferences: Any
) -> Contact:
    """A person's address is kept once, so that overlapping subscriptions ring it once."""
    if not sender(channel).is_configured():
        reason = _("%(channel)s is not set up on this server. Ask its operator.")
        raise ValidationError({"channel": reason % {"channel": Channel(channel).label}})
    try:
        address, secrets = sender(channel).prepare(address, keys or {})
    except ValidationError as error:
        raise ValidationError({"address": error.messages}) from None
    _take_turn(actor)
    own = Contact.objects.filter(**_owner(actor), removed_at=None)
    known = own.filter(channel=channel, address=address).exclude(channel=Channel.WEBHOOK).first()
    if known:
        return edit_contact(actor, known, secrets=secrets, disabled_because="", **preferences)
    if own.count() >= MAX_CONTACTS:
        raise ValidationError(_("You have %s contacts, the limit. Remove one.") % MAX_CONTACTS)
    contact = Contact(**_owner(actor), channel=channel, address=address, secrets=secrets)
    return _save_contact(actor, contact, preferences, "contact.created", None)


@transaction.atomic
def edit_contact(actor: Actor, contact: Contact, **changes: Any) -> Contact:
    contact = Contact.objects.select_for_update(no_key=True).get(pk=contact.pk)
    return _save_contact(actor, contact, changes, "contact.changed", _contact_facts(contact))


@transaction.atomic
def remove_contact(actor: Actor, contact: Contact) -> None:
    Contact.objects.filter(pk=contact.pk).update(removed_at=timezone.now(), secrets={})
    contact.steps.all().delete()
    audit.record(actor, "contact.removed", contact, before=_contact_facts(contact))


@transaction.atomic
def rotate_secret(actor: Actor, contact: Contact) -> Contact:
    from alerts.channels.webhook import rotate  # channels load on first use

    if contact.channel != Channel.WEBHOOK:
        raise ValidationError(_("Only a webhook has a secret."))
    contact = Contact.objects.select_for_update(no_key=True).get(pk=contact.pk)
    contact.secrets = rotate(contact.secrets)
    contact.save(update_fields=["secrets"])
    audit.record(actor, "contact.rotated", contact)
    return contact


@transaction.atomic
def send_test(actor: Actor, contact: Contact) -> Delivery:
    _ration(actor)
    audit.record(actor, TESTED, contact)
    return outbox.send_test(contact)


@transaction.atomic
def replay(actor: Actor, delivery: Delivery) -> Delivery:
    if delivery.state == Delivery.State.PENDING:
        raise ConflictError(_("This message is still waiting to be sent."))
    if not delivery.event_ids and not delivery.contact.removed_at:
        return send_test(actor, delivery.contact)
    _allow_replay(actor, delivery.contact, {"delivery": delivery.pk})
    return outbox.replay(delivery)


@transaction.atomic
def replay_failed(actor: Actor, contact: Contact) -> tuple[int, int]:
    """Those not yet replayed, oldest first. Returns how many are queued, and how many are left."""
    _take_turn(actor)
    again = contact.deliveries.filter(event_ids=OuterRef("event_ids"), pk__gt=OuterRef("pk"))
    failed = contact.deliveries.filter(~Exists(again), state=Delivery.State.FAILED)
    failed = failed.exclude(event_ids=[]).order_by("pk")
    count = failed.count()
    queued = min(count, MAX_REPLAYS_AT_ONCE)
    _allow_replay(actor, contact, {"count": queued})
    for delivery in failed.select_related("alert")[:queued]:
        outbox.replay(delivery)
    return queued, count - queued


@transaction.atomic
def subscribe(actor: Actor, **fields: Any) -> Subscription:
    _take_turn(actor)
    if Subscription.objects.filter(**_owner(actor)).count() >= MAX_SUBSCRIPTIONS:
        limit = _("You have %s subscriptions, the limit. Delete one.")
        raise ValidationError(limit % MAX_SUBSCRIPTIONS)
    subscription = Subscription(**_owner(actor))
    return _save_subscription(actor, subscription, fields, "subscription.created", None)


@transaction.atomic
def edit_subscription(actor: Actor, subscription: Subscription, **changes: Any) -> Subscription:
    subscription = Subscription.objects.select_for_update().get(pk=subscription.pk)
    before = _subscription_facts(subscription)
    return _save_subscription(actor, subscription, changes, "subscription.changed", before)


@transaction.atomic
def unsubscribe(actor: Actor, subscription: Subscription) -> None:
    before = _subscription_facts(subscription)
    audit.record(actor, "subscription.deleted", subscription, before=before)
    subscription.delete()


def _owner(actor: Actor) -> dict[str, Any]:
    return {"organisation": actor.organisation, "user": actor.user, "api_key_id": actor.key_id}


def _take_turn(actor: Actor) -> None:
    """So that requests made at the same moment cannot all pass a limit."""
    hold_until_commit(Space.SUBSCRIBING, actor.organisation.pk)


def _ration(actor: Actor) -> None:
    _take_turn(actor)
    since = timezone.now() - timedelta(hours=1)
    asked = AuditEntry.objects.filter(
        organisation=actor.organisation, actor=actor.name, action__in=[TESTED, RESENT], at__gt=since
    )
    times = list(asked.order_by("at").values_list("at", flat=True))
    if len(times) >= BY_HAND_PER_HOUR:
        reason = _("At most %s tests and repeats can be sent in an hour.") % BY_HAND_PER_HOUR
        raise Throttled((times[0] - since).total_seconds(), reason)


def _allow_replay(actor: Actor, contact: Contact, facts: dict[str, int]) -> None:
    if contact.removed_at:
        raise ConflictError(_("This contact has been removed."))
    if contact.disabled_because:
        raise ConflictError(_("This contact is switched off. Enable it first."))
    reaches_person = contact.channel != Channel.WEBHOOK
    if reaches_person:
        _ration(actor)
    audit.record(actor, RESENT if reaches_person else REPLAYED, contact, after=facts)


def _save_contact(
    actor: Actor, contact: Contact, changes: dict[str, Any], action: str, before: dict | None
) -> Contact:
    for name, value in changes.items():
        setattr(contact, name, value)
    start, end = contact.quiet_from, contact.quiet_until
    if (start is None) != (end is None) or (start is not None and start == end):
        raise ValidationError(_("Quiet hours need a start and a different end, or neither."))
    contact.save()
    audit.record(actor, action, contact, before=before, after=_contact_facts(contact))
    return contact


def _save_subscription(
    actor: Actor, row: Subscription, changes: dict[str, Any], action: str, before: dict | None
) -> Subscription:
    # A filter that can never match would fail in silence, on the night that it is needed.
    if actor.role == Role.FARMER and HIDDEN_FROM_FARMERS & set(changes.get("kinds", [])):
        raise ValidationError({"kinds": _("Farmers hear of their claims through notices.")})
    if named := set(changes.get("parcel_ids", [])) - set(row.parcel_ids):
        found = Parcel.objects.visible_to(actor).filter(parcel_id__in=named)
        if unknown := sorted(named - set(found.values_list("parcel_id", flat=True))):
            raise ValidationError({"parcel_ids": _("No such parcel: %s.") % ", ".join(unknown[:5])})
    contacts = changes.pop("contacts", None)
    for name, value in changes.items():
        setattr(row, name, value)
    row.save()
    if contacts is not None:
        _set_steps(actor, row, contacts)
    audit.record(actor, action, row, before=before, after=_subscription_facts(row))
    return row


def _set_steps(actor: Actor, subscription: Subscription, contacts: list[int]) -> None:
    allowed = set(choosable_contacts(actor).filter(pk__in=contacts).values_list("pk", flat=True))
    if unknown := [pk for pk in contacts if pk not in allowed]:
        raise ValidationError({"contacts": _("No such contact: %s.") % unknown[0]})
    subscription.steps.all().delete()
    Step.objects.bulk_create(
        Step(subscription=subscription, position=position, contact_id=pk)
        for position, pk in enumerate(contacts)
    )


def _contact_facts(contact: Contact) -> dict[str, Any]:
    """Without the address: it can hold a token, and the trail is never erased."""
    facts = model_to_dict(contact, ["channel", *PREFERENCES])
    return {name: value and str(value) for name, value in facts.items()}


def _subscription_facts(subscription: Subscription) -> dict[str, Any]:
    return model_to_dict(subscription, ["name", *FILTERS, "escalate_after_minutes", "paused"]) | {
        "area": subscription.area and json.loads(subscription.area.json),
        "contacts": list(subscription.steps.values_list("contact", flat=True)),
    }

"""Writes a delivery's message, in its recipient's language and time zone."""

from zoneinfo import ZoneInfo

from django.conf import settings
from django.core import signing
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from alerts.channels.contract import Message
from alerts.kinds import Kind, Severity
from alerts.models import Channel, Delivery, Event
from alerts.models.episodes import Change
from alerts.payloads import event_json
from alerts.wordings import words

DIGEST_LINES = 10
LINK_SIGNER = signing.Signer(salt="alerts.acknowledge", sep=".")


def compose(delivery: Delivery, events: list[Event]) -> Message:
    contact = delivery.contact
    ended = bool(events) and events[0].change == Change.CLEARED
    with translation.override(contact.language), timezone.override(ZoneInfo(contact.timezone)):
        subject, brief, advice, lines = _sentences(events)
        link = f"{settings.PUBLIC_URL}/a/{LINK_SIGNER.sign(str(delivery.pk))}" if events else ""
        if events:
            lines += ["", _("Details:") if ended else _("See it, and acknowledge it:"), link]
        if events and contact.channel == Channel.WEBHOOK:
            data = event_json(events[0], events[0].alert)
            payload = {"type": data["type"], "timestamp": data["at"], "data": data}
        else:
            data = {"id": str(delivery.uuid), "message": brief}
            payload = {"type": "test", "timestamp": delivery.created_at.isoformat(), "data": data}
    ends = [event.expires_at for event in events if event.change != Change.CLEARED]
    return Message(
        id=data["id"],
        address=contact.address,
        secrets=contact.secrets,
        language=contact.language,
        subject=subject,
        text="\n".join(lines),
        brief=brief,
        link=link,
        payload=payload,
        urgent=delivery.severity == Severity.ALARM,
        expires_at=max(filter(None, ends)) if ends and all(ends) else None,
        advice=advice,
        is_all_clear=ended,
    )


def _sentences(events: list[Event]) -> tuple[str, str, str, list[str]]:
    """The subject, the brief form, the advice and the lines of the whole."""
    if not events:
        text = _("This is a test message from Parcelwatch. Alerts will reach you here.")
        return _("Test message"), text, "", [text]
    events = sorted(events, key=lambda event: -event.severity)
    worst = events[0]
    facts = {"kind": Kind(worst.alert.kind).label, "count": len(events), "name": worst.alert.name}
    if worst.change == Change.CLEARED:
        subject = _("All clear (%(kind)s): %(name)s") % facts
        if len(events) > 1:
            subject = _("All clear (%(kind)s): %(count)s places") % facts
        lines, advice = [event.alert.name for event in events[:DIGEST_LINES]], ""
        brief = subject
    else:
        lines = [words(event, event.alert.name).headline for event in events[:DIGEST_LINES]]
        advice = words(worst, worst.alert.name).advice
        level = Severity(worst.severity).label
        subject = brief = f"{level}: {lines[0]}"
        if len(events) > 1:
            subject = f"{level}: " + _("%(kind)s, in %(count)s places") % facts
            brief = f"{subject}. {lines[0]}"
    if len(events) > DIGEST_LINES:
        lines.append(_("... and %(count)s more") % {"count": len(events) - DIGEST_LINES})
    if worst.change == Change.CLEARED:
        return subject, brief, advice, [subject, *(lines if len(events) > 1 else [])]
    return subject, brief, advice, [*lines, "", advice]

"""Events as Common Alerting Protocol 1.2 messages, and an Atom index of them.

CAP fixes the order of elements, so the order of the lines here matters.
"""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element, SubElement, tostring

from django.conf import settings
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from alerts.kinds import Kind, Severity
from alerts.models import Event
from alerts.models.episodes import Change
from alerts.rows import alerts_of
from alerts.wordings import words
from core.models import Organisation

CAP_TYPE = "application/cap+xml"
ATOM_TYPE = "application/atom+xml"
LANGUAGES = ("en", "es")
MESSAGE_TYPES: dict[str, str] = {
    Change.RAISED: "Alert",
    Change.UPDATED: "Update",
    Change.ACKNOWLEDGED: "Ack",
    Change.CLEARED: "Cancel",
}
CATEGORY_AND_CERTAINTY: dict[str, tuple[str, str]] = {
    Kind.CLAIM: ("Other", "Possible"),
    Kind.NOTICE: ("Other", "Possible"),
    Kind.FROST: ("Met", "Likely"),
    Kind.SOIL_WATER: ("Env", "Likely"),
    Kind.RUST: ("Env", "Possible"),
    Kind.SENSOR: ("Infra", "Observed"),
}
URGENCY_AND_SEVERITY: dict[int, tuple[str, str]] = {
    Severity.INFO: ("Future", "Minor"),
    Severity.ALERT: ("Expected", "Moderate"),
    Severity.ALARM: ("Immediate", "Severe"),
}
ILLEGAL_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def message(event: Event) -> bytes:
    organisation = event.organisation
    sender = f"{organisation.slug}@{urlsplit(settings.PUBLIC_URL).hostname}"
    earlier = event.alert.events.filter(pk__lt=event.pk).exclude(change=Change.ACKNOWLEDGED)
    cited = earlier.order_by("pk").values_list("uuid", "at")
    root = Element("alert", xmlns="urn:oasis:names:tc:emergency:cap:1.2")
    _add(
        root,
        identifier=event.uuid,
        sender=sender,
        sent=_time(event.at),
        status="Actual",
        msgType=MESSAGE_TYPES[event.change],
        scope="Restricted",
        restriction=f"For those whom {organisation.name} has given access.",
        references=" ".join(f"{sender},{uuid},{_time(at)}" for uuid, at in cited),
        incidents=event.alert_id,
    )
    for language in LANGUAGES:
        with translation.override(language):
            _describe(SubElement(root, "info"), event, language)
    return tostring(root, "utf-8", xml_declaration=True)


def index(
    organisation: Organisation,
    events: list[Event],
    absolute: Callable[..., str],
    next_url: str | None,
) -> bytes:
    """`absolute` completes a path, and with none gives the address of the index."""
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(
        root,
        id=f"{settings.PUBLIC_URL}/api/v1/alerts/cap/#{organisation.slug}",
        title=f"Parcelwatch: {organisation.name}",
        updated=_time(max((event.at for event in events), default=timezone.now())),
    )
    _add(SubElement(root, "author"), name=organisation.name)
    SubElement(root, "link", rel="self", href=absolute())
    if next_url:
        SubElement(root, "link", rel="next", href=next_url)
    index_url = absolute(reverse("cap-index"))
    alerts = alerts_of(events)
    for event in events:
        entry = SubElement(root, "entry")
        title = _headline(event, alerts[event.alert_id].name)
        _add(entry, id=event.uuid.urn, title=title, updated=_time(event.at))
        SubElement(entry, "category", term=MESSAGE_TYPES[event.change])
        SubElement(entry, "link", rel="alternate", type=CAP_TYPE, href=f"{index_url}{event.uuid}/")
    return tostring(root, "utf-8", xml_declaration=True)


def _describe(info: Element, event: Event, language: str) -> None:
    alert, has_ended = event.alert, event.change == Change.CLEARED
    category, certainty = CATEGORY_AND_CERTAINTY[alert.kind]
    urgency, severity = URGENCY_AND_SEVERITY[event.severity]
    if has_ended:
        urgency = "Unknown" if event.expired else "Past"
    _add(
        info,
        language=language,
        category=category,
        event=Kind(alert.kind).label,
        responseType="AllClear" if has_ended and not event.expired else None,
        urgency=urgency,
        severity=severity,
        certainty=certainty,
        expires=event.expires_at and _time(event.expires_at),
        senderName=event.organisation.name,
        headline=_headline(event, alert.name),
        instruction=None if has_ended else words(event, alert.name).advice,
        web=settings.PUBLIC_URL + reverse("alerts"),
    )
    for name, value in (event.facts | event.evidence).items():
        if value not in (None, ""):
            text = value if isinstance(value, str) else json.dumps(value)
            _add(SubElement(info, "parameter"), valueName=name, value=text)
    point = f"{event.latitude:.6f},{event.longitude:.6f}"
    _add(SubElement(info, "area"), areaDesc=alert.name, circle=f"{point} 0")


def _headline(event: Event, name: str) -> str:
    headline = words(event, name).headline
    if event.change != Change.CLEARED:
        return headline
    ending = _("Expired, with no all-clear") if event.expired else _("Cleared")
    return f"{ending}: {headline}"


def _add(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        if value not in (None, ""):
            SubElement(parent, tag).text = ILLEGAL_IN_XML.sub("", str(value))


def _time(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S-00:00")

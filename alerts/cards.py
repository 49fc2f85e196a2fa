"""Alerts as the pages show them, and which of them a pressed button speaks for."""

import re
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import BadRequest
from django.db.models import Case, F, Prefetch, Q, QuerySet, When
from django.utils.translation import gettext_lazy as _

from alerts.kinds import Kind, Severity
from alerts.models import Alert, Event
from alerts.models.episodes import State
from alerts.wordings import words
from core.wordings import shown

CARDS_PER_PAGE = 50
HISTORY_LINES = 20
EVIDENCE_LABELS = {
    "crop": _("Declared crop"),
    "suggested_crop": _("Looks like"),
    "claim_version": _("Version of the claim"),
    "wrong_probability": _("Probability that the claim is wrong"),
    "reason": _("Reason"),
    "run": _("Run"),
}
MARK = re.compile(r"([0-9]{1,18}):([0-9]{1,5})")


def worst_first(alerts: QuerySet[Alert]) -> QuerySet[Alert]:
    latest = Event.objects.defer("facts", "evidence").order_by("-pk")[:HISTORY_LINES]
    return alerts.prefetch_related(Prefetch("events", latest, "history")).order_by(
        Case(When(state=State.CLEARED, then=1), default=0),
        "-severity",
        Case(When(state=State.ACKNOWLEDGED, then=1), default=0),
        F("evidence__wrong_probability").desc(nulls_last=True),
        "-pk",
    )


def cards_context(alerts: Iterable[Alert]) -> dict[str, Any]:
    cards = [_card(alert) for alert in alerts]
    return {"cards": cards, "marks": [card["mark"] for card in cards if card["mark"]]}


def as_shown(marks: str) -> Q:
    """The alerts that a form names, unless they have become worse than its page showed."""
    chosen = Q(pk__in=[])
    found = [MARK.fullmatch(mark) for mark in marks.split()]
    if not all(found) or len(found) > CARDS_PER_PAGE:
        raise BadRequest
    for mark in filter(None, found):
        chosen |= Q(pk=mark[1], peak_severity=int(mark[2]) - F("peak_phase"))
    return chosen


def _card(alert: Alert) -> dict[str, Any]:
    worst_yet = alert.peak_severity + alert.peak_phase  # both only rise
    return {
        "alert": alert,
        "words": words(alert, alert.name),
        "level": Severity(alert.severity).word,
        "mark": f"{alert.pk}:{worst_yet}" if alert.state == State.ACTIVE else "",
        "claim": alert.parcel_id if alert.kind in (Kind.CLAIM, Kind.NOTICE) else None,
        "evidence": [
            (EVIDENCE_LABELS.get(name, name.replace("_", " ").capitalize()), _value(name, value))
            for name, value in (alert.facts | alert.evidence).items()
            if value not in (None, "")
        ],
    }


def _value(name: str, value: Any) -> str:
    # Rounded down, since no forecast is certain.
    return f"{int(value * 100)} %" if name.endswith("_probability") else shown(name, value)

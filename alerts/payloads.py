"""Alerts and events as JSON, the same in the API and in webhooks."""

from collections.abc import Callable, Sequence
from typing import Any

from alerts.kinds import Severity
from alerts.models import Alert, Event
from alerts.models.episodes import Condition
from alerts.rows import alerts_of
from alerts.wordings import PageOfWords, words
from core.wordings import Wording

SEVERITY_WORDS = {severity.value: severity.word for severity in Severity}


def alert_json(alert: Alert) -> dict[str, Any]:
    return _alert_json(alert, alert, _time(alert.updated_at), words(alert, alert.name))


def event_json(event: Event, alert: Alert, say: Callable[..., Wording] = words) -> dict[str, Any]:
    at = _time(event.at)
    return {
        "id": str(event.uuid),
        "type": f"alert.{event.change}",
        "at": at,
        "alert": _alert_json(alert, event, at, say(event, alert.name)),
    }


def events_json(events: Sequence[Any]) -> list[dict[str, Any]]:
    """They may be models or `EventRow`s."""
    alerts, say = alerts_of(events), PageOfWords()
    return [event_json(event, alerts[event.alert_id], say) for event in events]


def _alert_json(
    alert: Alert, condition: Condition, updated_at: str | None, said: Wording
) -> dict[str, Any]:
    return {
        "id": alert.id,
        "kind": alert.kind,
        "subject": alert.subject,
        "state": condition.state,
        "severity": SEVERITY_WORDS[condition.severity],
        "headline": said.headline,
        "advice": said.advice,
        "name": alert.name,
        "parcel": alert.parcel_id,
        "holding": alert.holding_id,
        "longitude": condition.longitude,
        "latitude": condition.latitude,
        "evidence": condition.facts | condition.evidence,
        "raised_at": _time(alert.raised_at),
        "updated_at": updated_at,
        "expires_at": _time(condition.expires_at),
        "expired": condition.expired,
        "acknowledged_by": condition.acknowledged_by or None,
    }


def _time(moment: Any) -> str | None:
    return moment and moment.isoformat().replace("+00:00", "Z")

"""Alerts and events as JSON, the same in the API and in webhooks."""

from typing import Any

from alerts.kinds import Severity
from alerts.models import Alert, Event
from alerts.models.episodes import Condition
from alerts.wordings import words


def alert_json(alert: Alert, as_of: Condition | None = None) -> dict[str, Any]:
    condition = as_of or alert
    headline, advice = words(condition, alert.name)
    return {
        "id": alert.pk,
        "kind": alert.kind,
        "subject": alert.subject,
        "state": condition.state,
        "severity": Severity(condition.severity).word,
        "headline": headline,
        "advice": advice,
        "name": alert.name,
        "parcel": alert.parcel_id,
        "holding": alert.holding_id,
        "longitude": alert.place.x,
        "latitude": alert.place.y,
        "evidence": condition.facts | condition.evidence,
        "raised_at": _time(alert.raised_at),
        "updated_at": _time(as_of.at if isinstance(as_of, Event) else alert.updated_at),
        "expires_at": _time(condition.expires_at),
        "expired": condition.expired,
        "acknowledged_by": condition.acknowledged_by or None,
    }


def event_json(event: Event) -> dict[str, Any]:
    return {
        "id": str(event.uuid),
        "type": f"alert.{event.change}",
        "at": _time(event.at),
        "alert": alert_json(event.alert, event),
    }


def _time(moment: Any) -> str | None:
    return moment and moment.isoformat().replace("+00:00", "Z")

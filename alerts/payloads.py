"""Alerts and events as JSON, the same in the API and in webhooks."""

from collections.abc import Sequence
from typing import Any

from alerts.kinds import Severity
from alerts.models import Alert, Event
from alerts.models.episodes import Condition
from alerts.wordings import words

SEVERITY_WORDS = {severity.value: severity.word for severity in Severity}
# Pages of events are read as named tuples of these, which cost far less than models do.
EVENT_COLUMNS = (
    *(field.name for field in Condition._meta.fields),
    *("uuid", "change", "at", "position", "alert_id"),
)
ALERT_COLUMNS = ("id", "kind", "subject", "name", "parcel_id", "holding_id", "raised_at")


def alert_json(alert: Alert) -> dict[str, Any]:
    return _alert_json(alert, alert, _time(alert.updated_at))


def event_json(event: Event, alert: Alert) -> dict[str, Any]:
    at = _time(event.at)
    return {
        "id": str(event.uuid),
        "type": f"alert.{event.change}",
        "at": at,
        "alert": _alert_json(alert, event, at),
    }


def events_json(events: Sequence[Any]) -> list[dict[str, Any]]:
    """Each needs only the `EVENT_COLUMNS`."""
    named = Alert.objects.filter(pk__in={event.alert_id for event in events}).with_holding()
    alerts: dict[int, Any] = {row.id: row for row in named.values_list(*ALERT_COLUMNS, named=True)}
    return [event_json(event, alerts[event.alert_id]) for event in events]


def _alert_json(alert: Alert, condition: Condition, updated_at: str | None) -> dict[str, Any]:
    headline, advice = words(condition, alert.name)
    return {
        "id": alert.id,
        "kind": alert.kind,
        "subject": alert.subject,
        "state": condition.state,
        "severity": SEVERITY_WORDS[condition.severity],
        "headline": headline,
        "advice": advice,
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

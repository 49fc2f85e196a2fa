"""Raises, updates, acknowledges and clears alerts. Every change becomes an event."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from alerts import storing
from alerts.kinds import Kind, Severity
from alerts.models import Alert, Event
from alerts.models.episodes import Change, Condition, State
from core import audit
from core.actors import Actor
from core.api.statements import AnyOf
from core.locks import Space, hold_until_commit, number_for

CONDITION = [each.name for each in Condition._meta.fields]
CHANGING = [*CONDITION, "name", "parcel_id", "updated_at", "calmer_since", "peak_phase"]


@dataclass(frozen=True)
class Finding:
    """A change to `severity`, `wording`, `facts` or `expires_at` is news; to `evidence` it is not.

    `facts` and `evidence` hold JSON's own types only.
    """

    severity: Severity
    wording: str  # a key of `alerts.wordings.WORDINGS`
    name: str
    longitude: float
    latitude: float
    parcel: int | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    evidence: dict[str, Any] = field(default_factory=dict)
    expires_at: datetime | None = None
    phase: int = 0  # one that is later than any before rings again, as a higher severity does


def open_alerts(organisation_id: int, kind: Kind) -> QuerySet[Alert]:
    """Locks them until the commit, so read the inputs of `report` after calling this."""
    hold_until_commit(Space.EPISODES, number_for(organisation_id, Kind(kind)))
    return Alert.objects.filter(organisation=organisation_id, kind=kind).open()


@transaction.atomic
def report(
    organisation_id: int,
    kind: Kind,
    findings: Mapping[str, Finding | None],
    *,
    settle: timedelta = timedelta(0),
) -> list[Event]:
    """Bring the subjects' episodes in line. None means all is well; leave an unknown subject out.

    Worse takes effect at once, and better only once it has lasted for `settle`.
    """
    now = timezone.now()
    subjects = RawSQL("%s::text[]", [list(findings)])  # `__in` would prepare each one apart
    current = open_alerts(organisation_id, kind).filter(AnyOf(F("subject"), subjects))
    alerts = {alert.subject: alert for alert in current}
    changes: list[tuple[Alert, Change, bool]] = []
    touched = []
    for subject, finding in findings.items():
        if finding and finding.expires_at and finding.expires_at <= now:
            continue
        alert = alerts.get(subject)
        if alert is None:
            if finding:
                alert = Alert(organisation_id=organisation_id, kind=kind, subject=subject)
                alert.raised_at, alert.peak_severity = now, finding.severity
                alert.peak_phase = finding.phase
                _adopt(alert, finding)
                changes.append((alert, Change.RAISED, True))
            continue
        before = alert.calmer_since, alert.evidence, alert.parcel_id
        if change := _advance(alert, finding, now, settle):
            changes.append((alert, *change))
        elif before != (alert.calmer_since, alert.evidence, alert.parcel_id):
            touched.append(alert)
    storing.save(touched, CHANGING)
    return _record(changes, now)


@transaction.atomic
def acknowledge(actor: Actor, alerts: QuerySet[Alert]) -> int:
    """Stops their escalation. Returns how many were not yet acknowledged or cleared."""
    ids = list(alerts.values_list("pk", flat=True))
    visible = Alert.objects.visible_to(actor).filter(pk__in=ids)
    for kind in sorted(set(visible.values_list("kind", flat=True))):
        open_alerts(actor.organisation.pk, Kind(kind))
    active = list(visible.filter(state=State.ACTIVE))
    for alert in active:
        alert.state, alert.acknowledged_by = State.ACKNOWLEDGED, actor.name
    _record([(alert, Change.ACKNOWLEDGED, False) for alert in active], timezone.now())
    if active:
        audit.record(actor, "alert.acknowledged", active[0], after={"alerts": len(active)})
    return len(active)


def expire_overdue() -> None:
    """Expiry is no all-clear: nothing says that the danger has passed."""
    overdue = Q(expires_at__lte=timezone.now())
    groups = Alert.objects.open().filter(overdue).values_list("organisation", "kind").distinct()
    for organisation_id, kind in groups:
        with transaction.atomic():
            alerts = list(open_alerts(organisation_id, Kind(kind)).filter(overdue))
            for alert in alerts:
                alert.state, alert.expired = State.CLEARED, True
            _record([(alert, Change.CLEARED, False) for alert in alerts], timezone.now())


def _advance(
    alert: Alert, finding: Finding | None, now: datetime, settle: timedelta
) -> tuple[Change, bool] | None:
    """The change, and whether it rings."""
    if (finding.severity if finding else 0) < alert.severity:
        alert.calmer_since = alert.calmer_since or now
        if now - alert.calmer_since < settle:
            return None
    alert.calmer_since = None
    if finding is None:
        alert.state = State.CLEARED
        return Change.CLEARED, False
    before = alert.severity, alert.wording, alert.facts, alert.expires_at
    _adopt(alert, finding)
    if alert.severity > alert.peak_severity or finding.phase > alert.peak_phase:
        alert.peak_severity = max(alert.peak_severity, alert.severity)
        alert.peak_phase = max(alert.peak_phase, finding.phase)
        alert.state, alert.acknowledged_by = State.ACTIVE, ""
        return Change.UPDATED, True
    if before != (alert.severity, alert.wording, alert.facts, alert.expires_at):
        return Change.UPDATED, False
    return None


def _adopt(alert: Alert, finding: Finding) -> None:
    for name in ("severity", "wording", "name", "facts", "evidence", "expires_at"):
        setattr(alert, name, getattr(finding, name))
    alert.parcel_id = finding.parcel
    alert.longitude, alert.latitude = finding.longitude, finding.latitude


def _record(changes: list[tuple[Alert, Change, bool]], now: datetime) -> list[Event]:
    for alert, _, _ in changes:
        alert.updated_at = now
    storing.save([alert for alert, _, _ in changes], CHANGING)
    events = [
        Event(
            organisation_id=alert.organisation_id,
            alert=alert,
            kind=alert.kind,
            change=change,
            at=now,
            rings=rings,
            **{name: getattr(alert, name) for name in CONDITION},
        )
        for alert, change, rings in changes
    ]
    storing.save(events, CONDITION)
    return events

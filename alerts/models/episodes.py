"""Alerts, and every change to them."""

import uuid
from typing import Self

from django.contrib.gis.db import models
from django.utils.translation import gettext_lazy as _

from alerts.kinds import HIDDEN_FROM_FARMERS, Kind, Severity
from core.actors import EVERYONE, Actor, Role, Row, ScopedQuerySet
from core.models import Organisation
from parcels.models import Parcel


class State(models.TextChoices):
    ACTIVE = "active", _("Active")
    ACKNOWLEDGED = "acknowledged", _("Acknowledged")
    CLEARED = "cleared", _("Cleared")


class Change(models.TextChoices):
    RAISED = "raised", _("Raised")
    UPDATED = "updated", _("Updated")
    ACKNOWLEDGED = "acknowledged", _("Acknowledged")
    CLEARED = "cleared", _("Cleared")


class Condition(models.Model):
    """What can change in an episode. An event keeps it as it then was."""

    state = models.CharField(_("state"), max_length=12, choices=State, default=State.ACTIVE)
    severity = models.PositiveSmallIntegerField(_("severity"), choices=Severity)
    # Filters use this, so that whoever heard of an alarm also hears of its end.
    peak_severity = models.PositiveSmallIntegerField(choices=Severity)
    wording = models.CharField(max_length=50, help_text=_("Which sentences describe it."))
    facts = models.JSONField(help_text=_("What fills those sentences in."))
    evidence = models.JSONField(_("evidence"))
    expires_at = models.DateTimeField(_("expires"), null=True)
    acknowledged_by = models.CharField(_("acknowledged by"), max_length=200, blank=True)
    expired = models.BooleanField(default=False, help_text=_("It ended with no all-clear."))

    class Meta:
        abstract = True


def may_see(actor: Actor | None, kind: str, holding_id: int | None) -> bool:
    """`AlertScope.visible_to`, for an alert of the actor's organisation that is in memory."""
    if actor is None or actor.role != Role.FARMER:
        return actor is not None
    return kind not in HIDDEN_FROM_FARMERS and holding_id == actor.holding_id


class AlertScope(ScopedQuerySet[Row]):
    holding_path = "parcel__holding"
    readers = EVERYONE
    kind_path = "kind"

    def visible_to(self, actor: Actor | None) -> Self:
        rows = super().visible_to(actor)
        if actor and actor.role == Role.FARMER:
            return rows.exclude(**{f"{self.kind_path}__in": HIDDEN_FROM_FARMERS})
        return rows


class AlertQuerySet(AlertScope["Alert"]):
    def open(self) -> Self:
        return self.exclude(state=State.CLEARED)


class Alert(Condition):
    """An episode. A subject has at most one of each kind that is not cleared."""

    organisation = models.ForeignKey(Organisation, models.PROTECT)
    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    subject = models.CharField(max_length=100, help_text=_("Such as claim:12 or station:3."))
    name = models.CharField(_("place"), max_length=200, help_text=_("Of the parcel or sensor."))
    parcel = models.ForeignKey(Parcel, models.PROTECT, null=True, related_name="alerts")
    place = models.PointField(srid=4326)
    raised_at = models.DateTimeField(_("raised"))
    updated_at = models.DateTimeField(_("updated"))
    peak_phase = models.PositiveSmallIntegerField(default=0)
    calmer_since = models.DateTimeField(null=True)

    objects = AlertQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["organisation", "kind", "subject"],
                condition=~models.Q(state="cleared"),
                name="one_open_episode",
            )
        ]
        indexes = [
            models.Index(
                fields=["expires_at"], condition=~models.Q(state="cleared"), name="alert_expiry"
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.name}"

    @property
    def holding_id(self) -> int | None:
        return self.parcel.holding_id if self.parcel else None


class EventQuerySet(AlertScope["Event"]):
    holding_path = "alert__parcel__holding"
    kind_path = "alert__kind"


class Event(Condition):
    uuid = models.UUIDField(default=uuid.uuid4, unique=True)
    organisation = models.ForeignKey(Organisation, models.PROTECT, db_index=False)
    alert = models.ForeignKey(Alert, models.PROTECT, related_name="events")
    change = models.CharField(max_length=12, choices=Change)
    at = models.DateTimeField()
    rings = models.BooleanField(help_text=_("The episode is new, or worse than it has been."))
    position = models.BigIntegerField(null=True, unique=True, help_text=_("In the feed."))
    routed = models.BooleanField(default=False)

    objects = EventQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["organisation", "position"], name="feed"),
            models.Index(fields=["id"], condition=models.Q(routed=False), name="unrouted"),
        ]

    def __str__(self) -> str:
        return f"{self.alert} ({self.get_change_display()})"

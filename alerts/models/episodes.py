"""Alerts, and every change to them.

They come by the ten thousand, ahead of PostgreSQL's statistics, and it joins two tables that it
believes empty by comparing every pair of rows. So queries here keep to one table, and pass ids on.
"""

import uuid
from functools import cached_property
from typing import Self

from django.contrib.gis.db.models import PointField
from django.contrib.gis.geos import Point
from django.contrib.postgres.expressions import ArraySubquery
from django.db import models
from django.db.models.expressions import RawSQL
from django.utils.translation import gettext_lazy as _

from alerts.kinds import HIDDEN_FROM_FARMERS, Kind, Severity
from core.actors import EVERYONE, Actor, Role, ScopedQuerySet
from core.api.statements import AnyOf
from core.models import Organisation
from parcels.models import Parcel

HOLDING = "SELECT holding_id FROM parcels_parcel WHERE id = alerts_alert.parcel_id"
PLACE = models.Func(
    "longitude",
    "latitude",
    template="ST_SetSRID(ST_MakePoint(%(expressions)s), 4326)",
    output_field=PointField(),
)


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
    longitude = models.FloatField()
    latitude = models.FloatField()
    expires_at = models.DateTimeField(_("expires"), null=True)
    acknowledged_by = models.CharField(_("acknowledged by"), max_length=200, blank=True)
    expired = models.BooleanField(default=False, help_text=_("It ended with no all-clear."))

    class Meta:
        abstract = True

    @property
    def place(self) -> Point:
        return Point(self.longitude, self.latitude, srid=4326)


def may_see(actor: Actor | None, kind: str, holding_id: int | None) -> bool:
    """`AlertQuerySet.visible_to`, for an alert of the actor's organisation that is in memory."""
    if actor is None or actor.role != Role.FARMER:
        return actor is not None
    return kind not in HIDDEN_FROM_FARMERS and holding_id == actor.holding_id


class AlertQuerySet(ScopedQuerySet["Alert"]):
    holding_path = "parcel__holding"
    readers = EVERYONE

    def visible_to(self, actor: Actor | None) -> Self:
        rows = super().visible_to(actor)
        if actor and actor.role == Role.FARMER:
            return rows.exclude(kind__in=HIDDEN_FROM_FARMERS)
        return rows

    def open(self) -> Self:
        return self.exclude(state=State.CLEARED)

    def with_holding(self) -> Self:
        return self.annotate(holding_id=RawSQL(HOLDING, []))

    def told_of_in(self, event_ids: list[int]) -> Self:
        events = Event.objects.filter(pk__in=event_ids)
        return self.filter(pk__in=list(events.values_list("alert", flat=True)))


class Alert(Condition):
    """An episode. A subject has at most one of each kind that is not cleared."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, db_index=False)
    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    subject = models.CharField(max_length=100, help_text=_("Such as claim:12 or station:3."))
    name = models.CharField(_("place"), max_length=200, help_text=_("Of the parcel or sensor."))
    parcel = models.ForeignKey(Parcel, models.PROTECT, null=True, related_name="alerts")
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
            ),
            # Filters are tested within the index, so one that matches little reads few rows.
            models.Index(
                fields=["organisation", "id", "kind", "severity", "state", "longitude", "latitude"],
                name="alert_list",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.name}"

    @cached_property
    def holding_id(self) -> int | None:
        return self.parcel.holding_id if self.parcel else None


class EventQuerySet(ScopedQuerySet["Event"]):
    readers = EVERYONE

    def visible_to(self, actor: Actor | None) -> Self:
        rows = super().visible_to(actor)
        if actor and actor.role == Role.FARMER:
            own = ArraySubquery(Alert.objects.visible_to(actor).values("pk"))
            return rows.filter(AnyOf(models.F("alert"), own))
        return rows

    def with_alerts(self, *left_out: str) -> Self:
        alerts = Alert.objects.with_holding().defer(*left_out)
        return self.defer(*left_out).prefetch_related(models.Prefetch("alert", alerts))


class Event(Condition):
    uuid = models.UUIDField(default=uuid.uuid4, unique=True)
    organisation = models.ForeignKey(Organisation, models.PROTECT, db_index=False)
    alert = models.ForeignKey(Alert, models.PROTECT, related_name="events")
    kind = models.CharField(max_length=20, choices=Kind)  # the alert's
    change = models.CharField(max_length=12, choices=Change)
    at = models.DateTimeField()
    rings = models.BooleanField(help_text=_("The episode is new, or worse than it has been."))
    position = models.BigIntegerField(null=True, help_text=_("In the feed."))
    routed = models.BooleanField(default=False)

    objects = EventQuerySet.as_manager()

    class Meta:
        # An index of the bare column would draw reads away from `feed`, which tests their filters.
        constraints = [models.UniqueConstraint(models.F("position") + 0, name="one_per_position")]
        indexes = [
            models.Index(
                fields=[
                    "organisation",
                    "position",
                    "kind",
                    "peak_severity",
                    "longitude",
                    "latitude",
                ],
                name="feed",
            ),
            models.Index(fields=["id"], condition=models.Q(routed=False), name="unrouted"),
        ]

    def __str__(self) -> str:
        return f"{self.alert} ({self.get_change_display()})"

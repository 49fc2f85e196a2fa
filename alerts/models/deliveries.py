"""The outbox, which is also the delivery log."""

import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from alerts.kinds import Severity
from alerts.models.episodes import Alert
from alerts.models.subscriptions import Contact, OwnedQuerySet, Subscription


class DeliveryQuerySet(OwnedQuerySet):
    organisation_path = "contact__organisation"
    owner_path = "contact__"


class Delivery(models.Model):
    """One message: about one event, a digest of several, or with none a test."""

    class State(models.TextChoices):
        PENDING = "pending", _("Waiting")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Failed")
        DROPPED = "dropped", _("No longer needed")

    uuid = models.UUIDField(default=uuid.uuid4, unique=True)
    contact = models.ForeignKey(Contact, models.CASCADE, related_name="deliveries")
    event_ids = ArrayField(models.BigIntegerField(), default=list)
    alert = models.ForeignKey(Alert, models.PROTECT, null=True, related_name="deliveries")
    severity = models.PositiveSmallIntegerField(choices=Severity, default=Severity.INFO)
    chain = models.UUIDField(null=True, help_text=_("Shared by the steps of one escalation."))
    # It outlasts the subscription, whose absence then ends the escalation.
    subscription = models.ForeignKey(
        Subscription, models.DO_NOTHING, "+", null=True, db_constraint=False, db_index=False
    )
    step = models.PositiveSmallIntegerField(default=0)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.PENDING)
    # A courier's claim moves this a few seconds on, again and again while it is alive.
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.JSONField(default=list, help_text=_("The time and outcome of each."))
    outcome = models.TextField(blank=True)
    subject = models.TextField(blank=True)
    text = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    objects = DeliveryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = _("deliveries")
        indexes = [
            models.Index(fields=fields, condition=models.Q(state="pending"), name=name)
            for name, fields in {
                "outbox_due": ["due_at", "contact"],
                "outbox_by_contact": ["contact", "-severity", "due_at"],
                "outbox_by_chain": ["chain"],
            }.items()
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"

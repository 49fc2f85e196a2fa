"""Who is told of what, and where."""

from typing import Self

from django.contrib.gis.db import models
from django.contrib.postgres.fields import ArrayField
from django.utils.translation import gettext_lazy as _

from alerts.kinds import Kind, Severity
from core.actors import ADMINS, EVERYONE, Actor, ScopedQuerySet
from core.models import ApiKey, Holding, Organisation, User


class Channel(models.TextChoices):
    EMAIL = "email", _("E-mail")
    WEBHOOK = "webhook", _("Webhook")
    SMS = "sms", _("SMS")
    VOICE = "voice", _("Voice call")
    PUSH = "push", _("Push")


class OwnedQuerySet(ScopedQuerySet):
    """Administrators see all of an organisation's rows, and others their own."""

    readers = EVERYONE
    owner_path = ""

    def visible_to(self, actor: Actor | None) -> Self:
        rows = super().visible_to(actor)
        if actor is None or actor.role in ADMINS:
            return rows
        owner = {"user": actor.user, "api_key": actor.key_id}
        return rows.filter(**{self.owner_path + name: value for name, value in owner.items()})


class Owned(models.Model):
    """It works only while its person or key has access, and shows no more than they may see."""

    organisation = models.ForeignKey(Organisation, models.PROTECT)
    user = models.ForeignKey(User, models.CASCADE, null=True)
    api_key = models.ForeignKey(ApiKey, models.CASCADE, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = OwnedQuerySet.as_manager()

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(
                condition=models.Q(user=None) ^ models.Q(api_key=None), name="%(class)s_one_owner"
            )
        ]


class Contact(Owned):
    channel = models.CharField(_("channel"), max_length=10, choices=Channel)
    address = models.CharField(_("address"), max_length=2000)
    secrets = models.JSONField(default=dict, help_text=_("What the channel signs or seals with."))
    language = models.CharField(_("language"), max_length=10, default="en")
    timezone = models.CharField(_("time zone"), max_length=64, default="UTC")
    quiet_from = models.TimeField(_("quiet from"), null=True, blank=True)
    quiet_until = models.TimeField(_("quiet until"), null=True, blank=True)
    disabled_because = models.TextField(blank=True)
    removed_at = models.DateTimeField(null=True, help_text=_("The row stays, for the log."))

    def __str__(self) -> str:
        return f"{self.get_channel_display()} {self.pk}"


class Subscription(Owned):
    """An empty list or place means any. An alert must pass every filter that is set."""

    name = models.CharField(_("name"), max_length=200, blank=True)
    kinds = ArrayField(models.CharField(max_length=20, choices=Kind), default=list, blank=True)
    min_severity = models.PositiveSmallIntegerField(choices=Severity, default=Severity.INFO)
    # By the register's ids, which outlast a season.
    parcel_ids = ArrayField(models.CharField(max_length=200), default=list, blank=True)
    holding = models.ForeignKey(Holding, models.PROTECT, null=True, blank=True)
    area = models.GeometryField(srid=4326, null=True, blank=True, spatial_index=False)
    escalate_after_minutes = models.PositiveSmallIntegerField(default=10)
    paused = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name or f"Subscription {self.pk}"


class Step(models.Model):
    """The first contact is told at once, and each later one while nobody has acknowledged."""

    subscription = models.ForeignKey(Subscription, models.CASCADE, related_name="steps")
    position = models.PositiveSmallIntegerField()
    contact = models.ForeignKey(Contact, models.CASCADE, related_name="steps")

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["subscription", "position"], name="step_unique")
        ]

    def __str__(self) -> str:
        return f"{self.position}: {self.contact}"

"""Organisations, the people and keys that act in them, their audit trail and their jobs."""

from typing import Any

from django.contrib.auth.models import AbstractUser
from django.core.validators import RegexValidator
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from core.actors import ADMINS, EVERYONE, INSPECTORS, Actor, Role, ScopedQuerySet


class User(AbstractUser):
    """A person. Their rights come from memberships; a superuser administers everything."""


class OrganisationQuerySet(ScopedQuerySet["Organisation"]):
    organisation_path = "pk"
    readers = EVERYONE


class Organisation(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(_("name"), max_length=200)
    season_start = models.CharField(
        _("season start"),
        max_length=5,
        blank=True,
        validators=[RegexValidator(r"^(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])$", _("Use MM-DD."))],
        help_text=_("MM-DD, for signals imported from now on. If empty, their dates decide."),
    )

    objects = OrganisationQuerySet.as_manager()

    class Meta:
        verbose_name = _("organisation")
        verbose_name_plural = _("organisations")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class HoldingQuerySet(ScopedQuerySet["Holding"]):
    holding_path = "pk"
    readers = EVERYONE


class Holding(models.Model):
    """A farm."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="holdings")
    name = models.CharField(_("name"), max_length=200)

    objects = HoldingQuerySet.as_manager()

    class Meta:
        verbose_name = _("holding")
        verbose_name_plural = _("holdings")
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["organisation", "name"], name="holding_name_unique")
        ]

    def __str__(self) -> str:
        return self.name


class Grant(models.Model):
    """A role in an organisation."""

    organisation = models.ForeignKey(Organisation, models.PROTECT)
    role = models.CharField(_("role"), max_length=20, choices=Role)
    holding = models.ForeignKey(
        Holding, models.PROTECT, null=True, blank=True, help_text=_("For a farmer only.")
    )

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(
                condition=models.Q(role=Role.FARMER, holding__isnull=False)
                | (~models.Q(role=Role.FARMER) & models.Q(holding__isnull=True)),
                name="%(class)s_holding_for_farmer",
                violation_error_message=_("A farmer needs a holding; other roles take none."),
            )
        ]


class MembershipQuerySet(ScopedQuerySet["Membership"]):
    readers = ADMINS


class Membership(Grant):
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")

    objects = MembershipQuerySet.as_manager()

    class Meta(Grant.Meta):
        verbose_name = _("membership")
        verbose_name_plural = _("memberships")
        constraints = [
            *Grant.Meta.constraints,
            models.UniqueConstraint(fields=["organisation", "user"], name="one_role_per_member"),
        ]

    def __str__(self) -> str:
        return f"{self.user} ({self.get_role_display()})"

    def actor(self) -> Actor:
        user = self.user
        return Actor(self.organisation, Role(self.role), user.username, user, self.holding_id)


class ApiKeyQuerySet(ScopedQuerySet["ApiKey"]):
    readers = ADMINS

    def orphaned(self) -> "ApiKeyQuerySet":
        return self.filter(revoked_at=None).exclude(orphaned_at=None)


class ApiKey(Grant):
    """Only the key's digest is kept. Its prefix tells keys apart in lists and in the audit."""

    name = models.CharField(_("name"), max_length=100, blank=True)
    prefix = models.CharField(max_length=16, unique=True, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    read_only = models.BooleanField(_("read only"), default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    made_by = models.CharField(_("made by"), max_length=200, editable=False)
    orphaned_at = models.DateTimeField(null=True, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)

    objects = ApiKeyQuerySet.as_manager()

    class Meta(Grant.Meta):
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")

    def __str__(self) -> str:
        return f"{self.prefix} ({self.name})" if self.name else self.prefix

    def actor(self) -> Actor:
        return Actor(
            self.organisation,
            Role(self.role),
            f"key {self}",
            holding_id=self.holding_id,
            read_only=self.read_only,
            key_id=self.pk,
            is_orphaned=self.orphaned_at is not None,
        )


class AuditEntryQuerySet(ScopedQuerySet["AuditEntry"]):
    readers = INSPECTORS


class AuditEntry(models.Model):
    """Append-only: a database trigger refuses to change or delete a row."""

    organisation = models.ForeignKey(Organisation, models.PROTECT)
    at = models.DateTimeField(auto_now_add=True)
    actor = models.CharField(max_length=200)
    action = models.CharField(max_length=50)
    subject_type = models.CharField(max_length=50)
    subject_id = models.BigIntegerField()
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)

    objects = AuditEntryQuerySet.as_manager()

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit entries")
        indexes = [models.Index(fields=["subject_type", "subject_id"])]

    def __str__(self) -> str:
        return f"{self.action} by {self.actor}"


class JobQuerySet(ScopedQuerySet):
    def unfinished(self) -> "JobQuerySet":
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])


class Job(models.Model):
    """Long work for a worker. Each kind is a subclass, and `job_type` is its model's label."""

    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    organisation = models.ForeignKey(Organisation, models.PROTECT)
    job_type = models.CharField(max_length=50, editable=False)
    requested_by = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    stage = models.CharField(max_length=100, blank=True)
    progress = models.FloatField(null=True, help_text=_("From 0 to 1, while running."))
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"

    def save(self, **options: Any) -> None:
        self.job_type = self.job_type or self._meta.label_lower
        super().save(**options)


class Pending(models.Model):
    """Short follow-up work; see `core.pending`."""

    topic = models.CharField(max_length=50)
    key = models.BigIntegerField()
    due_at = models.DateTimeField(db_default=Now())
    failures = models.PositiveIntegerField(db_default=0)

    class Meta:
        indexes = [
            models.Index(fields=["topic", "id"], name="pending_by_topic"),
            models.Index(fields=["topic", "key"], name="pending_by_key"),
        ]

    def __str__(self) -> str:
        return f"{self.topic} {self.key}"


class KeptAnswer(models.Model):
    """The first answer to a write with an `Idempotency-Key`; see `core.api.idempotency`."""

    key_digest = models.CharField(max_length=64, primary_key=True)
    fingerprint = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    sealed = models.BinaryField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.key_digest

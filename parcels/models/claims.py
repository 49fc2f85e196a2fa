"""What farmers declared, and what people decided about it."""

from collections.abc import Iterable
from typing import Self

from django.contrib.gis.db import models
from django.db.models import Case, F, FilteredRelation, Q, Value, When
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce, NullIf
from django.db.models.lookups import In
from django.utils.translation import gettext_lazy as _

from core.actors import EVERYONE, Actor, Role, ScopedQuerySet
from core.models import User
from parcels.models.register import Parcel, Season
from parcels.models.runs import Assessment


class Decision(models.TextChoices):
    CONFIRMED = "confirmed", _("Confirmed")
    REJECTED = "rejected", _("Rejected")


class Status(models.TextChoices):
    """A person's decision if there is one, or else the verdict. Most pressing first."""

    DOUBTFUL = "doubtful", _("Doubtful")
    REJECTED = "rejected", _("Rejected")
    PENDING = "pending", _("No result yet")
    NOT_ASSESSABLE = "not_assessable", _("Not assessable")
    CONFIRMED = "confirmed", _("Confirmed")
    CONSISTENT = "consistent", _("Consistent")
    WITHDRAWN = "withdrawn", _("Withdrawn")


class ClaimQuerySet(ScopedQuerySet["Claim"]):
    organisation_path = "parcel__season__organisation"
    holding_path = "parcel__holding"
    readers = EVERYONE

    def assessed_for(self, actor: Actor | None, runs: Iterable[int | None] | None = None) -> Self:
        """The visible claims with `status`, `verdict` and `current`, the published assessment.

        A farmer sees an assessment only after a notice or a decision. Good ones are withheld
        too, or else the gaps would give the suspicions away. `runs` are the seasons' current
        runs, if the caller has just read them.
        """
        if runs is None:
            runs = Season.objects.visible_to(actor).values_list("current_run", flat=True)
        # A constant lets PostgreSQL read the queue straight from its index. In a subquery the
        # planner cannot look it up in statistics that are older than the run, and expect no rows.
        published = [run for run in runs if run] or [0]
        ids = [RawSQL(f"SELECT {run:d}::bigint", []) for run in published]
        is_current = Q(In(F("assessments__run"), ids), assessments__claim_version=F("version"))
        if actor and actor.role == Role.FARMER:
            is_current &= Q(decision__in=Decision.values) | Q(disclosed_version=F("version"))
        return self.visible_to(actor).annotate(
            current=FilteredRelation("assessments", condition=is_current),
            # Filter on this: filtering on `current__verdict` would join a second time.
            verdict=F("current__verdict"),
            status=Coalesce(
                NullIf("decision", Value("")),
                "current__verdict",
                # A withdrawn version is never scored or decided.
                Case(When(withdrawn=True, then=Value(Status.WITHDRAWN.value))),
                Value(Status.PENDING.value),
            ),
        )


class Claim(models.Model):
    """The latest version of a parcel's declaration. It shares the parcel's id."""

    parcel = models.OneToOneField(
        Parcel, models.PROTECT, primary_key=True, verbose_name=_("parcel")
    )
    crop = models.CharField(_("crop"), max_length=200, blank=True)
    imported_crop = models.CharField(
        max_length=200, editable=False, help_text=_("As the last file gave it, before amendments.")
    )
    version = models.PositiveIntegerField(default=1)
    decision = models.CharField(
        max_length=10, choices=Decision, blank=True, help_text=_("About this version.")
    )
    disclosed_version = models.PositiveIntegerField(
        null=True, editable=False, help_text=_("The last version that a notice was about.")
    )
    withdrawn = models.BooleanField(_("withdrawn"), default=False, db_default=False)
    sampled = models.BooleanField(_("in the quality sample"), default=False, db_default=False)
    assignee = models.ForeignKey(
        User, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("assignee")
    )

    objects = ClaimQuerySet.as_manager()

    class Meta:
        verbose_name = _("claim")
        verbose_name_plural = _("claims")

    def __str__(self) -> str:
        return f"{self.parcel}: {self.crop}"

    @property
    def assessment(self) -> Assessment | None:
        """Needs `assessed_for` and `select_related("current")`."""
        return getattr(self, "current", None)


class ClaimVersionQuerySet(ScopedQuerySet["ClaimVersion"]):
    organisation_path = "claim__parcel__season__organisation"
    holding_path = "claim__parcel__holding"
    readers = EVERYONE


class ClaimVersion(models.Model):
    claim = models.ForeignKey(Claim, models.PROTECT, related_name="versions", db_index=False)
    number = models.PositiveIntegerField(_("number"))
    crop = models.CharField(_("crop"), max_length=200, blank=True)
    former_geometry = models.GeometryField(
        srid=4326,
        null=True,
        spatial_index=False,
        help_text=_("The outline that this version replaced, if it changed it."),
    )
    withdrawn = models.BooleanField(_("withdrawn"), default=False, db_default=False)
    reason = models.TextField(_("reason"), blank=True, default="", db_default="")
    declared_by = models.CharField(_("declared by"), max_length=200)
    declared_at = models.DateTimeField(_("declared at"), auto_now_add=True)

    objects = ClaimVersionQuerySet.as_manager()

    class Meta:
        verbose_name = _("claim version")
        verbose_name_plural = _("claim versions")
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["claim", "number"], name="version_unique")]

    def __str__(self) -> str:
        return f"{self.number}: {self.crop}"


class ReviewQuerySet(ScopedQuerySet["Review"]):
    organisation_path = "claim__parcel__season__organisation"


class Review(models.Model):
    """A decision. It is never edited: a change of mind is a new review."""

    claim = models.ForeignKey(
        Claim, models.PROTECT, related_name="reviews", verbose_name=_("claim")
    )
    claim_version = models.PositiveIntegerField(_("claim version"))
    assessment = models.ForeignKey(Assessment, models.PROTECT, null=True, related_name="reviews")
    decision = models.CharField(_("decision"), max_length=10, choices=Decision)
    reason = models.TextField(_("reason"), max_length=5000, blank=True)
    user = models.ForeignKey(User, models.PROTECT, null=True)
    attachments = models.ManyToManyField("parcels.Attachment", related_name="reviews", blank=True)
    decided_by = models.CharField(_("decided by"), max_length=200)
    decided_at = models.DateTimeField(_("decided at"), auto_now_add=True)

    objects = ReviewQuerySet.as_manager()

    class Meta:
        verbose_name = _("review")
        verbose_name_plural = _("reviews")

    def __str__(self) -> str:
        return f"{self.get_decision_display()} by {self.decided_by}"

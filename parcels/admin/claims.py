"""Claims, their versions and the decisions on them."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from core.admin.display import badge
from core.admin.scoped import ScopedAdmin, ScopedInline, VisibleRelatedFilter
from core.admin.site import actor_of, site
from parcels.admin.outline import outline
from parcels.models import Claim, ClaimVersion, Review, Status
from parcels.reasons import translated_reason


class StatusFilter(admin.SimpleListFilter):
    title = _("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return Status.choices

    def queryset(self, request: HttpRequest, claims: QuerySet) -> QuerySet:
        return claims.filter(status=self.value()) if self.value() else claims


class VersionInline(ScopedInline):
    model = ClaimVersion
    fields = ["number", "crop", "declared_by", "declared_at"]


class ReviewInline(ScopedInline):
    model = Review
    fields = ["decision", "reason", "claim_version", "decided_by", "decided_at"]


@admin.register(Claim, site=site)
class ClaimAdmin(ScopedAdmin):
    summary = _("The crop declared for each parcel, with its versions and its status.")
    list_display = ["parcel_name", "season", "holding", "crop", "current_status", "probability"]
    list_filter = [StatusFilter, ("parcel__season", VisibleRelatedFilter), "crop"]
    search_fields = ["parcel__parcel_id", "parcel__holding__name"]
    ordering = ["pk"]
    fieldsets = [
        (None, {"fields": ["parcel", "season", "holding", "crop", "shape"]}),
        (_("Finding"), {"fields": ["current_status", "probability", "suggested_crop", "reason"]}),
    ]
    inlines = [VersionInline, ReviewInline]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        claims: QuerySet = Claim.objects.assessed_for(actor_of(request))
        return claims.select_related("parcel__season", "parcel__holding", "current")

    @admin.display(description=_("parcel id"), ordering="parcel__parcel_id")
    def parcel_name(self, claim: Claim) -> str:
        return claim.parcel.parcel_id

    @admin.display(description=_("season"))
    def season(self, claim: Claim) -> Any:
        return claim.parcel.season

    @admin.display(description=_("holding"), ordering="parcel__holding__name")
    def holding(self, claim: Claim) -> Any:
        return claim.parcel.holding

    @admin.display(description=_("status"), ordering="status")
    def current_status(self, claim: Any) -> str:
        return badge(claim.status, Status(claim.status).label)

    @admin.display(description=_("chance wrong"))
    def probability(self, claim: Claim) -> str | None:
        found = claim.assessment.wrong_probability if claim.assessment else None
        if found is None:
            return None
        return "<1%" if found < 0.01 else ">99%" if found > 0.99 else f"{found:.0%}"

    @admin.display(description=_("reason"))
    def reason(self, claim: Claim) -> str | None:
        return translated_reason(claim.assessment.reason) if claim.assessment else None

    @admin.display(description=_("suggested crop"))
    def suggested_crop(self, claim: Claim) -> str | None:
        return claim.assessment.suggested_crop if claim.assessment else None

    @admin.display(description=_("outline"))
    def shape(self, claim: Claim) -> str:
        return outline(claim.parcel)


@admin.register(Review, site=site)
class ReviewAdmin(ScopedAdmin):
    summary = _("Inspectors' decisions, with their reasons.")
    list_display = ["decided_at", "parcel_name", "outcome", "decided_by", "reason"]
    list_select_related = ["claim__parcel"]
    list_filter = ["decision", "decided_by"]
    date_hierarchy = "decided_at"
    search_fields = ["claim__parcel__parcel_id", "reason"]
    ordering = ["-pk"]
    fields = ["claim", "claim_version", "outcome", "reason", "decided_by", "decided_at", "finding"]

    @admin.display(description=_("parcel id"))
    def parcel_name(self, review: Review) -> str:
        return review.claim.parcel.parcel_id

    @admin.display(description=_("decision"), ordering="decision")
    def outcome(self, review: Review) -> str:
        return badge(review.decision, review.get_decision_display())

    @admin.display(description=_("finding at the time"))
    def finding(self, review: Review) -> str | None:
        return translated_reason(review.assessment.reason) if review.assessment else None

"""Filters that lists and tiles share. Ids are plain numbers, so they reveal nothing."""

from typing import Any, cast

import django_filters
from django import forms
from django.core.validators import RegexValidator
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Coalesce, Collate, Upper
from django_filters.constants import EMPTY_VALUES
from django_filters.utils import translate_validation
from django_filters.widgets import BooleanWidget
from rest_framework.request import Request

from core.actors import STAFF, Actor
from core.api.filters import GivenFilters
from core.api.spatial import BoxFilter
from parcels.models import Claim, Decision, Status
from parcels.models.runs import MARKERS, VERDICTS
from parcels.packing import MARKER_KINDS
from parcelwatch.claims.marker_kinds import Marker

WORST_FIRST = ("-current__priority", "current__claim_id")  # as in the queue's index
BY_PARCEL_ID, BY_ID = ("upper_id", "pk"), ("pk",)


def _is_a_verdict(statuses: list[str]) -> bool:
    return len(statuses) == 1 and statuses[0] in dict(VERDICTS)


def _in_capitals(text: F | Value) -> Collate:
    """By the rules of every alphabet, but sorted by bytes, so that an index finds a start."""
    return Collate(Upper(Collate(text, "default")), "C")


class IntegerFilter(django_filters.Filter):
    field_class = forms.IntegerField


class AssigneeFilter(django_filters.CharFilter):
    def __init__(self, **options: Any) -> None:
        form = RegexValidator(r"^(me|none|[0-9]{1,18})$", "Give a user's id, me or none.")
        super().__init__(validators=[form], **options)


class ChoicesFilter(django_filters.BaseInFilter, django_filters.ChoiceFilter):
    pass


class ParcelFilter(GivenFilters):
    season = IntegerFilter("season__year")
    holding = IntegerFilter("holding_id")
    parcel_id = django_filters.CharFilter()
    bbox = BoxFilter("geometry")


class ClaimFilter(GivenFilters):
    season = IntegerFilter("parcel__season__year")
    holding = IntegerFilter("parcel__holding_id")
    parcel_id = django_filters.CharFilter("parcel__parcel_id")
    search = django_filters.CharFilter(
        method="by_search", help_text="The start of a parcel id. Sorts the list by that id."
    )
    crop = django_filters.CharFilter()
    bbox = BoxFilter("parcel__geometry")
    verdict = django_filters.ChoiceFilter(
        choices=VERDICTS, method="by_verdict", help_text="Sorts the list worst first."
    )
    status = ChoicesFilter(
        choices=Status.choices,
        method="by_status",
        help_text="`doubtful` alone gives the undecided queue, worst first.",
    )

    marker = django_filters.ChoiceFilter(choices=MARKERS, method="by_marker")
    assignee = AssigneeFilter(method="by_assignee", help_text="A user's id, `me` or `none`.")
    sample = django_filters.BooleanFilter(
        method="by_sample", widget=BooleanWidget, help_text="In the season's quality sample."
    )

    @property
    def ordering(self) -> tuple[str, ...]:
        given = self.form.cleaned_data
        if given.get("verdict") or _is_a_verdict(given.get("status") or []):
            return WORST_FIRST
        return BY_PARCEL_ID if given.get("search") else BY_ID

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        claims: QuerySet = super().filter_queryset(queryset)
        return claims if self.ordering == BY_ID else claims.order_by(*self.ordering)

    def by_search(self, claims: QuerySet, name: str, start: str) -> QuerySet:
        named = claims.alias(upper_id=_in_capitals(F("parcel__parcel_id")))  # which has an index
        return named.filter(upper_id__startswith=_in_capitals(Value(start)))

    def by_assignee(self, claims: QuerySet, name: str, who: str) -> QuerySet:
        user = self.request.auth.user
        if who == "me" and user is None:  # a key
            return claims.none()
        return self._for_staff(claims).filter(assignee={"me": user, "none": None}.get(who, who))

    def by_sample(self, claims: QuerySet, name: str, sampled: bool) -> QuerySet:
        return self._for_staff(claims).filter(sampled=sampled)

    def _for_staff(self, claims: QuerySet) -> QuerySet:
        """A farmer must not learn which claims are being checked."""
        return claims if self.request.auth.role in STAFF else claims.none()

    def by_marker(self, claims: QuerySet, name: str, marker: str) -> QuerySet:
        bit = 1 << MARKER_KINDS.index(Marker(marker))
        return claims.alias(marked=F("current__marker_bits").bitand(bit)).filter(marked=bit)

    def by_verdict(self, claims: QuerySet, name: str, verdict: str) -> QuerySet:
        given = self.form.cleaned_data
        if self.request.auth.role in STAFF and not (given.get("holding") or given.get("parcel_id")):
            return claims.filter(verdict=verdict)
        # One farm has few claims. Hide the queue's index, or the planner may walk all of it.
        few = claims.alias(unindexed_verdict=Coalesce("verdict", Value("")))
        return few.filter(unindexed_verdict=verdict)

    def by_status(self, claims: QuerySet, name: str, statuses: list[str]) -> QuerySet:
        if _is_a_verdict(statuses):
            return self.by_verdict(claims.filter(decision=""), name, statuses[0])
        if set(statuses) <= set(Decision.values):
            return claims.filter(decision__in=statuses)  # the same rows, without reading the run
        return claims.filter(status__in=statuses)


class ReviewFilter(django_filters.FilterSet):
    claim = IntegerFilter("claim_id")
    season = IntegerFilter("claim__parcel__season__year")


class RunFilter(django_filters.FilterSet):
    season = IntegerFilter("season__year")


def filtered_claims(request: Request) -> QuerySet[Claim]:
    """For views that are not lists of claims but take their filters."""
    chosen = ClaimFilter(
        request.query_params, Claim.objects.assessed_for(cast(Actor, request.auth)), request=request
    )
    if not chosen.is_valid():
        raise translate_validation(chosen.errors)
    return chosen.qs


def given_filters(request: Request) -> dict[str, Any]:
    """The parsed values of the filters that `filtered_claims` applies."""
    form = ClaimFilter(request.query_params, Claim.objects.none()).form
    if not form.is_valid():
        raise translate_validation(form.errors)
    return {name: value for name, value in form.cleaned_data.items() if value not in EMPTY_VALUES}

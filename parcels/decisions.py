"""Decisions, amendments and withdrawals: the ways in which a person changes a claim."""

from collections import defaultdict
from datetime import date
from itertools import zip_longest
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from core import audit, pending
from core.actors import INSPECTORS, Actor, Role
from core.errors import ConflictError
from parcels.crops import spellings
from parcels.models import Assessment, Attachment, Claim, Decision, Review, Season
from parcels.topics import CLAIM_AMENDED, CLAIM_CHANGED, CROP_CHANGED

DECLARANTS = INSPECTORS | {Role.FARMER}


class Seen(NamedTuple):
    """What the person was looking at.

    To change an earlier decision, `replaces` must name it, so that nobody overrules a colleague
    unawares.
    """

    claim_version: int | None = None
    assessment: int | None = None
    replaces: int | None = None


@transaction.atomic
def decide(
    actor: Actor, claim: Claim, decision: Decision, reason: str = "", **seen: int | None
) -> Review:
    """Confirm or reject a claim. `seen` has the fields of `Seen`."""
    _require_reason(decision, reason)
    outcome = _decide_held(actor, {held(claim): Seen(**seen)}, decision, reason)[claim]
    if isinstance(outcome, ConflictError):
        raise outcome
    return outcome


@transaction.atomic
def decide_each(
    actor: Actor, claims: list[dict[str, Any]], decision: Decision, reason: str = ""
) -> list[dict[str, Any]]:
    """A result for each claim, in the order given. A conflict over one holds no other back."""
    _require_reason(decision, reason)
    results = [{"claim": each["claim"], "review": None, "detail": None} for each in claims]
    places = defaultdict(list)
    for place, each in enumerate(claims):
        places[each["claim"]].append(place)
    # A claim that is named again waits for the next round, and meets its earlier decision there.
    for mentions in zip_longest(*places.values()):
        turn = {claims[place]["claim"]: place for place in mentions if place is not None}
        visible = _hold(Claim.objects.visible_to(actor).filter(pk__in=turn))
        asked = {
            claim: Seen(*map(claims[turn[pk]].get, Seen._fields)) for pk, claim in visible.items()
        }
        outcomes = _decide_held(actor, asked, decision, reason)
        for pk, place in turn.items():
            if pk not in visible:
                detail = _("There is no claim %(id)s.") % {"id": pk}
                results[place] |= {"status": 404, "detail": detail}
            elif isinstance(outcome := outcomes[visible[pk]], Review):
                results[place] |= {"status": 201, "review": outcome.pk}
            else:
                results[place] |= {"status": 409, "detail": str(outcome)}
    return results


@transaction.atomic
def amend(actor: Actor, claim: Claim, crop: str, claim_version: int | None = None) -> None:
    """Declare another crop, or declare a withdrawn claim again."""
    claim = held(claim, claim_version)
    refuse_if_locked(claim.parcel.season)
    crop = spellings(claim.parcel.season, [crop])[crop]
    if crop != claim.crop or claim.withdrawn:
        _add_version(actor, claim, "claim.amended", crop=crop, withdrawn=False)


@transaction.atomic
def withdraw(
    actor: Actor, claim: Claim, reason: str = "", claim_version: int | None = None
) -> None:
    claim = held(claim, claim_version)
    refuse_if_locked(claim.parcel.season)
    if not claim.withdrawn:
        _add_version(
            actor, claim, "claim.withdrawn", crop=claim.crop, withdrawn=True, reason=reason
        )


@transaction.atomic
def set_lock_date(actor: Actor, season: Season, lock_date: date | None) -> None:
    season = Season.objects.select_for_update(no_key=True).get(pk=season.pk)
    if lock_date != season.lock_date:
        before, after = ({"lock_date": day and str(day)} for day in (season.lock_date, lock_date))
        Season.objects.filter(pk=season.pk).update(lock_date=lock_date)
        audit.record(actor, "season.lock_date_set", season, before=before, after=after)


def refuse_if_locked(season: Season) -> None:
    if season.locked:
        message = _("This season is locked: claims could be amended or withdrawn until %(date)s.")
        raise ConflictError(message % {"date": season.lock_date})


def _add_version(actor: Actor, claim: Claim, action: str, **declared: Any) -> None:
    """Earlier decisions stay with the version that they judged."""
    before = {"crop": claim.crop, "version": claim.version, "decision": claim.decision or None}
    claim.crop, claim.withdrawn = declared["crop"], declared["withdrawn"]
    claim.version, claim.decision = claim.version + 1, ""
    claim.save()
    claim.versions.create(number=claim.version, declared_by=actor.name, **declared)
    after = {"parcel_id": claim.parcel.parcel_id, "version": claim.version, **declared}
    audit.record(actor, action, claim, before=before, after=after)
    pending.note(CLAIM_CHANGED, [claim.pk])
    pending.note(CROP_CHANGED, [claim.parcel.pk])
    pending.note(CLAIM_AMENDED, [claim.pk])


def _require_reason(decision: Decision, reason: str) -> None:
    if decision == Decision.REJECTED and not reason.strip():
        raise ValidationError({"reason": _("Give the reason for rejecting this claim.")})


def held(claim: Claim, version_seen: int | None = None) -> Claim:
    """The claim as it is now. Nobody else can change it until the transaction ends."""
    claim = _hold(Claim.objects.filter(pk=claim.pk))[claim.pk]
    _refuse_if_amended(claim, version_seen)
    return claim


def _hold(claims: QuerySet[Claim]) -> dict[int, Claim]:
    # In the order of their ids, so that two batches cannot deadlock.
    locked = claims.select_for_update(of=["self"], no_key=True).order_by("pk")
    return {claim.pk: claim for claim in locked.select_related("parcel__season")}


def _refuse_if_amended(claim: Claim, version_seen: int | None) -> None:
    if version_seen not in (None, claim.version):
        raise ConflictError(_("This claim was amended meanwhile. Look at it again."))


def _decide_held(
    actor: Actor, asked: dict[Claim, Seen], decision: Decision, reason: str
) -> dict[Claim, Review | ConflictError]:
    """Takes the same few queries for any number of claims."""
    reviews = Review.objects.filter(claim__in=asked).order_by("pk")
    latest = {(review.claim_id, review.claim_version): review for review in reviews}
    assessments = _hold_assessments(asked)
    outcomes: dict[Claim, Review | ConflictError] = {}
    for claim, seen in asked.items():
        version = claim.pk, claim.version
        try:
            _refuse_if_amended(claim, seen.claim_version)
            _refuse_if_settled(claim, latest.get(version), seen.replaces)
            outcomes[claim] = Review(
                claim=claim,
                claim_version=claim.version,
                assessment=_evidence_seen(claim, assessments[version], seen.assessment),
                decision=decision,
                reason=reason,
                user=actor.user,
                decided_by=actor.name,
            )
        except ConflictError as conflict:
            outcomes[claim] = conflict
    if made := [each for each in outcomes.values() if isinstance(each, Review)]:
        _store(actor, made, decision)
    return outcomes


def _refuse_if_settled(claim: Claim, earlier: Review | None, replaces: int | None) -> None:
    if claim.withdrawn:
        raise ConflictError(_("This claim has been withdrawn."))
    if earlier and earlier.pk != replaces:
        message = _("%(who)s has already decided this claim: %(decision)s (review %(id)s).")
        raise ConflictError(
            message % {"who": earlier.decided_by, "decision": earlier.decision, "id": earlier.pk}
        )


def _hold_assessments(asked: dict[Claim, Seen]) -> dict[tuple[int, int], list[Assessment]]:
    """The current and the named ones, by claim and version. The lock keeps them from pruning."""
    runs = {claim.parcel.season.current_run_id for claim in asked}
    named = [seen.assessment for seen in asked.values()]
    wanted = Assessment.objects.filter(Q(run__in=runs) | Q(pk__in=named), claim__in=asked)
    locked = wanted.select_for_update(no_key=True).order_by("pk")
    found = defaultdict(list)
    for each in locked.only("run", "claim", "claim_version", "verdict"):
        found[each.claim_id, each.claim_version].append(each)
    return found


def _evidence_seen(
    claim: Claim, found: list[Assessment], assessment_id: int | None
) -> Assessment | None:
    current_run = claim.parcel.season.current_run_id or 0
    if assessment_id is None:
        return next((each for each in found if each.run_id == current_run), None)
    for each in found:
        if each.pk == assessment_id and each.run_id <= current_run:
            return each
    raise ConflictError(_("This claim has been scored again meanwhile. Look at it again."))


def _store(actor: Actor, reviews: list[Review], decision: Decision) -> None:
    made = {review.claim_id: review for review in Review.objects.bulk_create(reviews)}
    link = Review.attachments.through
    attached = Attachment.objects.filter(claim__in=made).values_list("claim", "pk")
    link.objects.bulk_create(link(review=made[claim], attachment_id=pk) for claim, pk in attached)
    audit.record_each(actor, f"claim.{decision}", map(_audited, reviews))
    Claim.objects.filter(pk__in=made).update(decision=decision)
    pending.note(CLAIM_CHANGED, made)


def _audited(review: Review) -> tuple[Claim, audit.Details, audit.Details]:
    claim, evidence = review.claim, review.assessment
    before = {"decision": claim.decision or None, "verdict": evidence and evidence.verdict}
    after = {
        "parcel_id": claim.parcel.parcel_id,
        "decision": review.decision,
        "reason": review.reason,
        "claim_version": claim.version,
        "review": review.pk,
        "run": evidence and evidence.run_id,
    }
    return claim, before, after

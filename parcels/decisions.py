"""Decisions, amendments and withdrawals: the ways in which a person changes a claim."""

from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from core import audit, pending
from core.actors import INSPECTORS, Actor, Role
from core.errors import ConflictError
from parcels.crops import spellings
from parcels.models import Assessment, Claim, Decision, Review, Season
from parcels.topics import CLAIM_AMENDED, CLAIM_CHANGED, CROP_CHANGED

DECLARANTS = INSPECTORS | {Role.FARMER}


@transaction.atomic
def decide(
    actor: Actor,
    claim: Claim,
    decision: Decision,
    reason: str = "",
    *,
    claim_version: int | None = None,
    assessment: int | None = None,
    replaces: int | None = None,
) -> Review:
    """Confirm or reject a claim.

    `claim_version` and `assessment` say what the person was looking at. To change an earlier
    decision, `replaces` must name it, so that nobody overrules a colleague unawares.
    """
    _require_reason(decision, reason)
    claim = held(claim, claim_version)
    if claim.withdrawn:
        raise ConflictError(_("This claim has been withdrawn."))
    earlier = claim.reviews.filter(claim_version=claim.version).order_by("pk").last()
    if earlier and earlier.pk != replaces:
        message = _("%(who)s has already decided this claim: %(decision)s (review %(id)s).")
        raise ConflictError(
            message % {"who": earlier.decided_by, "decision": earlier.decision, "id": earlier.pk}
        )
    evidence = _evidence_seen(claim, assessment)
    review = Review.objects.create(
        claim=claim,
        claim_version=claim.version,
        assessment=evidence,
        decision=decision,
        reason=reason,
        user=actor.user,
        decided_by=actor.name,
    )
    review.attachments.add(*claim.attachments.values_list("pk", flat=True))
    before = {"decision": claim.decision or None, "verdict": evidence and evidence.verdict}
    claim.decision = decision
    claim.save(update_fields=["decision"])
    after = {
        "parcel_id": claim.parcel.parcel_id,
        "decision": decision,
        "reason": reason,
        "claim_version": claim.version,
        "review": review.pk,
        "run": evidence and evidence.run_id,
    }
    audit.record(actor, f"claim.{decision}", claim, before=before, after=after)
    pending.note(CLAIM_CHANGED, [claim.pk])
    return review


def decide_each(
    actor: Actor, claims: list[dict[str, Any]], decision: Decision, reason: str = ""
) -> list[dict[str, Any]]:
    """A result for each claim, in the order given. A conflict over one holds no other back."""
    _require_reason(decision, reason)
    visible = Claim.objects.visible_to(actor).in_bulk([seen["claim"] for seen in claims])
    results = {}
    # In the order of their ids, so that two batches inside transactions cannot deadlock.
    for place, seen in sorted(enumerate(claims), key=lambda pair: pair[1]["claim"]):
        result = {"claim": seen["claim"], "status": 201, "review": None, "detail": None}
        if claim := visible.get(seen["claim"]):
            try:
                given: dict[str, Any] = seen | {
                    "claim": claim,
                    "decision": decision,
                    "reason": reason,
                }
                result["review"] = decide(actor, **given).pk
            except ConflictError as conflict:
                result |= {"status": 409, "detail": str(conflict)}
        else:
            result |= {
                "status": 404,
                "detail": _("There is no claim %(id)s.") % {"id": seen["claim"]},
            }
        results[place] = result
    return [results[place] for place in sorted(results)]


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
    claims = Claim.objects.select_for_update(of=["self"], no_key=True)
    claim = claims.select_related("parcel__season").get(pk=claim.pk)
    if version_seen not in (None, claim.version):
        raise ConflictError(_("This claim was amended meanwhile. Look at it again."))
    return claim


def _evidence_seen(claim: Claim, assessment_id: int | None) -> Assessment | None:
    # The lock keeps it from being pruned meanwhile.
    found = claim.assessments.select_for_update(no_key=True).filter(claim_version=claim.version)
    current_run = claim.parcel.season.current_run_id or 0
    if assessment_id is None:
        return found.filter(run=current_run).first()
    seen = found.filter(pk=assessment_id, run__lte=current_run).first()
    if seen is None:
        raise ConflictError(_("This claim has been scored again meanwhile. Look at it again."))
    return seen

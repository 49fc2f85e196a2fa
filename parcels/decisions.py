"""Decisions and amendments: the two ways in which a person changes a claim."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from core import audit, pending
from core.actors import Actor
from core.errors import ConflictError
from parcels.crops import spellings
from parcels.models import Assessment, Claim, Decision, Review
from parcels.runs import rescore
from parcels.topics import CLAIM_CHANGED, CROP_CHANGED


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
    if decision == Decision.REJECTED and not reason.strip():
        raise ValidationError({"reason": _("Give the reason for rejecting this claim.")})
    claim = _locked(claim)
    if claim_version not in (None, claim.version):
        raise ConflictError(_("This claim was amended meanwhile. Look at it again."))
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


@transaction.atomic
def amend(actor: Actor, claim: Claim, crop: str) -> None:
    """Declare another crop. Earlier decisions stay with the version that they judged."""
    claim = _locked(claim)
    crop = spellings(claim.parcel.season, [crop])[crop]
    if crop == claim.crop:
        return
    before = {"crop": claim.crop, "version": claim.version, "decision": claim.decision or None}
    claim.crop, claim.version, claim.decision = crop, claim.version + 1, ""
    claim.save()
    claim.versions.create(number=claim.version, crop=crop, declared_by=actor.name)
    after = {"parcel_id": claim.parcel.parcel_id, "crop": crop, "version": claim.version}
    audit.record(actor, "claim.amended", claim, before=before, after=after)
    pending.note(CLAIM_CHANGED, [claim.pk])
    pending.note(CROP_CHANGED, [claim.parcel.pk])
    rescore(actor, claim.parcel.season)


def _locked(claim: Claim) -> Claim:
    claims = Claim.objects.select_for_update(of=["self"], no_key=True)
    return claims.select_related("parcel__season").get(pk=claim.pk)


def _evidence_seen(claim: Claim, assessment_id: int | None) -> Assessment | None:
    # The lock keeps a run that is being published from pruning it.
    found = claim.assessments.select_for_update(no_key=True).filter(claim_version=claim.version)
    if assessment_id is None:
        return found.filter(run__in=[claim.parcel.season.current_run_id]).first()
    seen = found.filter(pk=assessment_id).first()
    if seen is None:
        raise ConflictError(_("This claim has been scored again meanwhile. Look at it again."))
    return seen

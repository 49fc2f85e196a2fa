"""Early warning: an inspector tells a farmer of a doubt, and the farmer answers."""

from datetime import UTC, date, datetime, time, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from alerts import outreach
from alerts.episodes import Finding, acknowledge, open_alerts, report
from alerts.kinds import Kind, Severity
from alerts.models import Alert, Notice
from alerts.routing import route
from core import audit
from core.actors import Actor
from core.errors import ConflictError
from parcels.models import Claim, Status

LONGEST_NOTICE = timedelta(days=366)


@transaction.atomic
def release(
    actor: Actor,
    claim: Claim,
    deadline: date,
    note: str = "",
    *,
    claim_version: int | None = None,
    language: str = "en",
) -> Notice:
    """`language` is for farmers who have chosen none. This discloses the claim's assessment."""
    today, organisation_id = timezone.localdate(), actor.organisation.pk
    if not today < deadline <= today + LONGEST_NOTICE:
        raise ValidationError({"deadline": _("Choose a deadline after today, within a year.")})
    released = open_alerts(organisation_id, Kind.NOTICE).filter(parcel=claim.pk)
    Claim.objects.select_for_update(no_key=True).get(pk=claim.pk)
    clear_settled(organisation_id, Q(parcel=claim.pk))
    claims: QuerySet = Claim.objects.assessed_for(actor)
    claim = claims.select_related("current", "parcel").get(pk=claim.pk)
    if claim_version not in (None, claim.version):
        raise ConflictError(_("This claim was amended meanwhile. Look at it again."))
    if released.exists():
        raise ConflictError(_("A notice about this claim is already open."))
    if claim.decision or not claim.assessment or claim.assessment.verdict != Status.DOUBTFUL:
        raise ConflictError(_("Only a doubtful claim that nobody has decided can get a notice."))
    finding = _finding(claim, claim.assessment.suggested_crop, deadline, note)
    [event] = report(organisation_id, Kind.NOTICE, {f"claim:{claim.pk}": finding})
    notice = Notice.objects.create(
        alert=event.alert,
        claim=claim,
        claim_version=claim.version,
        deadline=deadline,
        note=note,
        released_by=actor.name,
    )
    Claim.objects.filter(pk=claim.pk).update(disclosed_version=claim.version)
    outreach.subscribe_farmers(event, language)
    route(organisation_id)  # now, so that the inspector learns whether anyone can be reached
    after = {
        "parcel_id": claim.parcel.parcel_id,
        "claim_version": claim.version,
        "run": claim.assessment.run_id,
        "deadline": deadline.isoformat(),
        "note": note,
        "outreach": outreach.describe([notice])[notice.pk],
    }
    audit.record(actor, "notice.released", notice, after=after)
    return notice


@transaction.atomic
def answer(actor: Actor, notice: Notice, text: str) -> None:
    """An answer also acknowledges the notice. It is never edited."""
    alert = open_alerts(actor.organisation.pk, Kind.NOTICE).filter(pk=notice.alert_id)
    if not alert.exists():
        raise ConflictError(_("This notice is closed. Contact your agency."))
    unanswered = Notice.objects.filter(pk=notice.pk, answered_at=None)
    if not unanswered.update(answer=text, answered_by=actor.name, answered_at=timezone.now()):
        raise ConflictError(_("This notice has already been answered."))
    acknowledge(actor, Alert.objects.filter(pk=notice.alert_id))
    audit.record(actor, "notice.answered", notice, after={"answer": text})


def clear_settled(organisation_id: int, chosen: Q) -> None:
    """Ends the chosen alerts whose claim has been amended or decided."""
    unchanged = Q(notice__claim__decision="", notice__claim__version=F("notice__claim_version"))
    alerts = open_alerts(organisation_id, Kind.NOTICE).filter(chosen, notice__isnull=False)
    settled = alerts.exclude(unchanged).values_list("subject", flat=True)
    report(organisation_id, Kind.NOTICE, dict.fromkeys(settled))


def _finding(claim: Claim, suggested_crop: str | None, deadline: date, note: str) -> Finding:
    parcel = claim.parcel
    wording = "notice.other_crop" if suggested_crop else "notice.unconfirmed"
    return Finding(
        Severity.ALERT,
        f"{wording}.noted" if note else wording,
        parcel.parcel_id,
        parcel.longitude,
        parcel.latitude,
        parcel.pk,
        facts={
            "crop": claim.crop,
            "suggested_crop": suggested_crop,
            "deadline_on": deadline.isoformat(),
            "note": note,
        },
        # By then the deadline's day has ended in every time zone.
        expires_at=datetime.combine(deadline + timedelta(days=1), time(12), UTC),
    )

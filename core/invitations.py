"""Invitations: signed links that make one person a member, once, within a week."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.core import signing
from django.core.mail import send_mail
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core import audit
from core.actors import ADMINS, Actor, Role, ScopedQuerySet
from core.models import Grant, Holding

logger = logging.getLogger(__name__)

VALID_FOR = timedelta(days=7)
SIGNING_SALT = "invitation"
UNUSABLE = _("This invitation was used, revoked or has expired. Ask for a new one.")


class InvitationQuerySet(ScopedQuerySet["Invitation"]):
    readers = ADMINS

    def usable(self) -> "InvitationQuerySet":
        return self.filter(accepted_at=None, revoked_at=None, expires_at__gt=timezone.now())


class Invitation(Grant):
    email = models.EmailField(_("E-mail"), blank=True)
    invited_by = models.CharField(max_length=200, editable=False)
    expires_at = models.DateTimeField(editable=False)
    accepted_at = models.DateTimeField(null=True, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.email or f"#{self.pk}"


@dataclass(frozen=True)
class Issued:
    """The link is a credential, so it is shown only to whoever invites, and only now."""

    invitation: Invitation
    link: str
    emailed: bool


def invite(actor: Actor, role: Role, email: str = "", holding: Holding | None = None) -> Issued:
    actor.require_backing()
    invitation = Invitation(
        organisation=actor.organisation,
        role=role,
        holding=holding,
        email=email,
        invited_by=actor.name,
        expires_at=timezone.now() + VALID_FOR,
    )
    invitation.full_clean()
    with transaction.atomic():
        invitation.save()
        after = {"email": email, "role": role, "holding": invitation.holding_id}
        audit.record(actor, "invitation.created", invitation, after=after)
    # With its expiry in it, a link cannot open a later row of that id in a restored database.
    token = signing.dumps([invitation.pk, invitation.expires_at.isoformat()], salt=SIGNING_SALT)
    link = settings.PUBLIC_URL + reverse("join", args=[token])
    return Issued(invitation, link, _mail(invitation, link))


@transaction.atomic
def revoke_invitation(actor: Actor, invitation: Invitation) -> None:
    actor.require_backing()
    if Invitation.objects.usable().filter(pk=invitation.pk).update(revoked_at=timezone.now()):
        audit.record(actor, "invitation.revoked", invitation, before={"email": invitation.email})


def invitation_for(token: str) -> Invitation | None:
    try:
        pk, expiry = signing.loads(token, salt=SIGNING_SALT)
    except signing.BadSignature:
        return None
    usable = Invitation.objects.usable()
    return usable.filter(pk=pk, expires_at=datetime.fromisoformat(expiry)).first()


def _mail(invitation: Invitation, link: str) -> bool:
    if not (invitation.email and settings.EMAIL_HOST):
        return False
    text = _(
        "You are invited to join %(organisation)s on Parcelwatch. "
        "This link works once, for %(days)s days:"
    ) % {"organisation": invitation.organisation, "days": VALID_FOR.days}
    subject = str(_("Your invitation to Parcelwatch"))
    try:
        send_mail(subject, f"{text}\n\n{link}\n", None, [invitation.email])
    except OSError as error:
        logger.warning("Invitation %s was not e-mailed: %s", invitation.pk, error)
        return False
    return True

"""People in organisations, and the organisation that a login session works in."""

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from core import audit
from core.actors import Actor, Role
from core.keys import withdraw_backing
from core.models import Holding, Membership, Organisation, User

CHOSEN_ORGANISATION = "organisation"


def organisations_of(user: User | AnonymousUser) -> QuerySet[Organisation]:
    if not isinstance(user, User) or not user.is_active:
        return Organisation.objects.none()
    if user.is_superuser:
        return Organisation.objects.all()
    return Organisation.objects.filter(membership__user=user)


def actor_for_session(request: HttpRequest) -> Actor | None:
    """The logged-in person in the organisation they chose, or else in their first."""
    user = request.user
    choices = organisations_of(user)
    chosen = choices.filter(pk=request.session.get(CHOSEN_ORGANISATION, 0)).first()
    organisation = chosen or choices.first()
    if organisation is None or not isinstance(user, User):
        return None
    if user.is_superuser:
        return Actor(organisation, Role.ADMIN, user.username, user)
    members = Membership.objects.select_related("organisation", "user")
    return members.get(organisation=organisation, user=user).actor()


@transaction.atomic
def set_role(actor: Actor, user: User, role: Role, holding: Holding | None = None) -> Membership:
    """Add a person to the actor's organisation, or change their role in it."""
    actor.require_backing()
    if role != Role.ADMIN:
        keep_an_admin(actor.organisation, user)
    place = {"organisation": actor.organisation, "user": user}
    member = Membership.objects.filter(**place).first() or Membership(**place)
    before = {"role": member.role, "holding": member.holding_id} if member.pk else None
    if member.role == Role.ADMIN and role != Role.ADMIN:
        withdraw_backing(actor, user.username)
    member.role, member.holding = role, holding
    member.full_clean()
    member.save()
    after = {"user": user.username, "role": role, "holding": member.holding_id}
    audit.record(actor, "member.role_set", member, before=before, after=after)
    return member


@transaction.atomic
def remove_member(actor: Actor, member: Membership) -> None:
    actor.require_backing()
    keep_an_admin(actor.organisation, member.user)
    audit.record(actor, "membership.deleted", member, before={"name": str(member)})
    withdraw_backing(actor, member.user.username)
    member.delete()


def keep_an_admin(organisation: Organisation, leaving: User) -> None:
    """Locks the administrators until the commit, so that two cannot remove each other."""
    admins = Membership.objects.filter(organisation=organisation, role=Role.ADMIN).order_by("pk")
    if [admin.user_id for admin in admins.select_for_update()] == [leaving.pk]:
        raise ValidationError(_("This is the last administrator. Appoint another one first."))


def set_email(actor: Actor, user: User, email: str) -> None:
    """The address that a farmer's notices go to."""
    before, user.email = user.email, email
    if email != before:
        user.full_clean(exclude=["password"])
        user.save(update_fields=["email"])
        after = {"user": user.username, "email": email}
        audit.record(actor, "member.email_set", user, before={"email": before}, after=after)

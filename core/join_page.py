"""The page behind an invitation's link."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm, UsernameField
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from core import audit
from core.actors import Actor, Role
from core.invitations import UNUSABLE, Invitation, invitation_for
from core.members import CHOSEN_ORGANISATION, set_role
from core.models import User


class NewAccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        field_classes = {"username": UsernameField}

    def get_user(self) -> User:
        return self.save(commit=False)


def account_form(request: HttpRequest, data: Any, *, has_account: bool) -> Any:
    return AuthenticationForm(request, data) if has_account else NewAccountForm(data)


@transaction.atomic
def _accept(invitation: Invitation, user: User) -> None:
    """A new account comes unsaved, so that none is left behind if the link was just used."""
    if not Invitation.objects.usable().filter(pk=invitation.pk).update(accepted_at=timezone.now()):
        raise ValidationError(UNUSABLE)
    if user.pk is None:
        user.email = invitation.email
        user.save()
    elif user.memberships.filter(organisation=invitation.organisation).exists():
        raise ValidationError(_("This person is already a member."))
    role = Role(invitation.role)
    actor = Actor(invitation.organisation, role, user.username, user, invitation.holding_id)
    audit.record(actor, "invitation.accepted", invitation, after={"user": user.username})
    set_role(actor, user, role, invitation.holding)


def join(invitation: Invitation, form: Any) -> User | None:
    """The new member, or else the form says what is wrong."""
    if not form.is_valid():
        return None
    user = form.get_user()
    try:
        _accept(invitation, user)
    except ValidationError as error:
        form.add_error(None, error)
        return None
    return user


@never_cache
def join_page(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitation_for(token)
    if invitation is None:
        return render(request, "core/join.html", {"refusal": UNUSABLE}, status=HTTPStatus.GONE)
    has_account = "account" in request.GET
    form = account_form(request, request.POST or None, has_account=has_account)
    if user := join(invitation, form):
        login(request, user)
        request.session[CHOSEN_ORGANISATION] = invitation.organisation_id
        return redirect(settings.LOGIN_REDIRECT_URL)
    context = {"invitation": invitation, "form": form, "has_account": has_account}
    return render(request, "core/join.html", context)

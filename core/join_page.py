"""The page behind an invitation's link."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm, UsernameField
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from core.invitations import UNUSABLE, Invitation, accept, invitation_for
from core.members import CHOSEN_ORGANISATION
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


def join(invitation: Invitation, form: Any) -> User | None:
    """The new member, or else the form says what is wrong."""
    if not form.is_valid():
        return None
    user = form.get_user()
    try:
        accept(invitation, user)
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

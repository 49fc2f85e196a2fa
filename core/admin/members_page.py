"""Invites people, and leads to the lists in which roles and keys are managed."""

from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from core.actors import ADMINS, Role
from core.admin.keys import orphan_notice
from core.admin.scoped import acting, visible
from core.admin.site import Page, site
from core.invitations import Invitation, Issued, invite, revoke_invitation
from core.models import ApiKey, Holding, Membership

TITLE = _("Members")
SUMMARY = _("Invite people, and manage their roles and keys.")
SUGGESTED_HOLDINGS = 1000

site.pages.append(Page("core", "members", TITLE, SUMMARY, ADMINS))


class InvitationForm(forms.Form):
    email = forms.EmailField(label=_("E-mail (optional)"), required=False, max_length=254)
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.ADVISER)
    holding = forms.ModelChoiceField(
        Holding.objects.none(),
        label=_("Holding (for a farmer)"),
        required=False,
        to_field_name="name",
        widget=forms.TextInput({"list": "holdings", "autocomplete": "off"}),
        error_messages={"invalid_choice": _("No holding has this name.")},
    )


def members_page(request: HttpRequest) -> HttpResponse:
    if not acting(request).may_write(ADMINS):
        raise PermissionDenied
    form: Any = InvitationForm(request.POST or None)
    holdings = form.fields["holding"].queryset = visible(Holding, request)
    issued = _invite(request, form)
    counts = dict(visible(Membership, request).values_list("role").annotate(Count("pk")))
    invitations = visible(Invitation, request).usable()
    context = {
        "title": TITLE,
        "summary": SUMMARY,
        "form": InvitationForm() if issued else form,
        "issued": issued,
        "holdings": holdings[:SUGGESTED_HOLDINGS],
        "invitations": invitations.select_related("holding").order_by("-pk"),
        "roles": [(role, counts.get(role, 0)) for role in Role],
        "orphan_notice": orphan_notice(request),
        "key_count": visible(ApiKey, request).filter(revoked_at=None).count(),
    }
    return render(request, "core/members.html", site.each_context(request) | context)


@require_POST
def revoke_page(request: HttpRequest, pk: int) -> HttpResponse:
    revoke_invitation(acting(request), get_object_or_404(visible(Invitation, request), pk=pk))
    return redirect("members")


def _invite(request: HttpRequest, form: InvitationForm) -> Issued | None:
    if form.is_valid():
        try:
            return invite(acting(request), **form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
    return None

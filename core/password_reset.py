"""A new password by e-mail, through Django's own views."""

from typing import Any

from celery import current_app
from django.conf import settings
from django.contrib.auth import views
from django.contrib.auth.forms import PasswordResetForm
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils import translation
from django.utils.translation import gettext as _
from kombu.exceptions import OperationalError

from core.logins import WINDOW_S, address_of, count_attempt
from core.models import AuditEntry
from core.rate_limits import seconds_to_wait
from core.task_names import MAIL_RESET_LINK

REQUESTS_PER_ADDRESS = 20
MAILS_PER_MAILBOX = 3


def _serves_one_organisation(user: Any) -> bool:
    """Administrators choose their members' addresses, which must open no other organisation."""
    chose_address = AuditEntry.objects.filter(
        Q(action="member.email_set") | Q(action="invitation.accepted"), after__user=user.username
    )
    organisations = {
        *chose_address.values_list("organisation", flat=True),
        *user.memberships.values_list("organisation", flat=True),
    }
    return len(organisations) == 1 and not user.is_superuser


class ResetForm(PasswordResetForm):
    def get_users(self, email: str) -> Any:
        return [user for user in super().get_users(email) if _serves_one_organisation(user)]


def mail_reset_link(email: str, language: str) -> None:
    protocol, domain = settings.PUBLIC_URL.split("://", 1)
    form = ResetForm({"email": email})
    if form.is_valid():
        with translation.override(language):
            site = {"protocol": protocol, "site_name": "Parcelwatch"}
            form.save(domain_override=domain, extra_email_context=site)


class ResetView(views.PasswordResetView):
    """A worker looks the address up, so that the answer's timing cannot tell if it is known."""

    def get_template_names(self) -> list[str]:
        return super().get_template_names() if settings.EMAIL_HOST else ["core/no_reset.html"]

    def form_valid(self, form: Any) -> HttpResponse:
        if not settings.EMAIL_HOST:
            return self.form_invalid(form)
        try:
            count_attempt(f"resets from {address_of(self.request)}", REQUESTS_PER_ADDRESS)
            _queue_link(form.cleaned_data["email"])
        except ValidationError as error:
            form.add_error("email", error)
            return self.form_invalid(form)
        return redirect(self.get_success_url())


def _queue_link(email: str) -> None:
    if seconds_to_wait(f"resets for {email.casefold()}", MAILS_PER_MAILBOX, WINDOW_S):
        return
    try:
        current_app.send_task(MAIL_RESET_LINK, [email, translation.get_language()], retry=False)
    except OperationalError as error:
        raise ValidationError(_("No e-mail can be sent just now. Try again soon.")) from error


urlpatterns = [
    path("", ResetView.as_view(), name="admin_password_reset"),
    path("sent/", views.PasswordResetDoneView.as_view(), name="password_reset_done"),
    path("done/", views.PasswordResetCompleteView.as_view(), name="password_reset_complete"),
    path(
        "<uidb64>/<token>/",
        views.PasswordResetConfirmView.as_view(),
        name="password_reset_confirm",
    ),
]

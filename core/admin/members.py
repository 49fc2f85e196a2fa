"""People's roles. An account may serve several organisations, and then none can edit it."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from core.actors import ADMINS, Role
from core.admin.keys import warn_of_orphans
from core.admin.scoped import ScopedAdmin, acting, visible
from core.admin.site import is_superuser, site
from core.members import keep_an_admin, remove_member, set_email, set_role
from core.models import Membership, User


class MemberForm(forms.ModelForm):
    request: HttpRequest

    email = forms.EmailField(
        label=_("E-mail"),
        required=False,
        max_length=254,
        help_text=_("Where a farmer's notices go."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            account = self.instance.user
            is_shared = account.is_superuser or account.memberships.count() > 1
            self.initial["email"] = account.email
            self.fields["email"].disabled = is_shared and not is_superuser(self.request)

    def clean_role(self) -> str:
        role = self.cleaned_data["role"]
        if self.instance.pk and role != Role.ADMIN:
            keep_an_admin(self.instance.organisation, self.instance.user)
        return role


class NewMemberForm(MemberForm):
    username = UsernameField(
        label=_("Username"), max_length=150, validators=[User.username_validator]
    )
    password = forms.CharField(
        label=_("Password"),
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("At least 8 characters. The member can change it after logging in."),
    )

    def clean(self) -> dict[str, Any] | None:
        if username := self.cleaned_data.get("username"):
            password = self.cleaned_data.get("password", "")
            if existing := User.objects.filter(username__iexact=username).first():
                self._check_may_join(existing, password)
            self.account = existing or self._new_account(username, password)
        return super().clean()

    def _check_may_join(self, account: User, password: str) -> None:
        if visible(Membership, self.request).filter(user=account).exists():
            self.add_error("username", _("This person is already a member."))
        elif not is_superuser(self.request):
            self.add_error("username", _("This username is taken."))
        elif password:
            self.add_error("password", _("This account exists. Leave this empty to add it."))

    def _new_account(self, username: str, password: str) -> User:
        account = User(username=username)
        try:
            validate_password(password, account)
        except forms.ValidationError as error:
            self.add_error("password", error)
        else:
            account.set_password(password)
        return account


@admin.register(Membership, site=site)
class MembershipAdmin(ScopedAdmin):
    summary = _("Who can log in, and in which role.")
    writers = ADMINS
    list_display = ["username", "role", "holding", "last_login"]
    list_select_related = ["user", "holding"]
    list_filter = ["role"]
    search_fields = ordering = ["user__username"]
    autocomplete_fields = ["holding"]

    @admin.display(description=_("username"), ordering="user__username")
    def username(self, member: Membership) -> str:
        return member.user.username

    @admin.display(description=_("last login"), ordering="user__last_login")
    def last_login(self, member: Membership) -> Any:
        return member.user.last_login

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        email = ["email"] if self.has_change_permission(request, obj) else []
        return ["username", *([] if obj else ["password"]), *email, "role", "holding"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["username"] if obj else []

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        kwargs["form"] = MemberForm if obj else NewMemberForm
        return super().get_form(request, obj, *args, **kwargs)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # Nobody demotes or removes themselves, so an organisation keeps an administrator.
        is_own = obj is not None and obj.user_id == request.user.pk
        return self.may_write(request) and (is_superuser(request) or not is_own)

    has_delete_permission = has_change_permission

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        deleted, counts, lacking, protected = super().get_deleted_objects(objs, request)
        try:
            keep_an_admin(objs[0].organisation, objs[0].user)
        except forms.ValidationError as error:
            protected = error.messages
        return deleted, counts, lacking, protected

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        remove_member(acting(request), obj)
        warn_of_orphans(request)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if not change:
            if form.account.pk is None:
                form.account.save()
            obj.user = form.account
        obj.pk = set_role(acting(request), obj.user, Role(obj.role), obj.holding).pk
        if "email" in form.changed_data:
            set_email(acting(request), obj.user, form.cleaned_data["email"])
        warn_of_orphans(request)

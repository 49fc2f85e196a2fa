"""API keys: made once, shown once, never edited."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from core.actors import ADMINS, Role
from core.admin.display import badge
from core.admin.scoped import ScopedAdmin, acting, visible
from core.admin.site import site
from core.keys import create_key, keep_key, revoke_key
from core.models import ApiKey


def orphan_notice(request: HttpRequest) -> str:
    """Empty unless keys wait for an administrator's decision."""
    keys = ", ".join(map(str, visible(ApiKey, request).orphaned().order_by("pk")))
    text = _("These keys still work, but their maker is gone. Keep or revoke them: %(keys)s")
    link = reverse("admin:core_apikey_changelist")
    return keys and format_html('<a href="{}">{}</a>', link, text % {"keys": keys})


def warn_of_orphans(request: HttpRequest) -> None:
    if notice := orphan_notice(request):
        messages.warning(request, notice)


@admin.register(ApiKey, site=site)
class ApiKeyAdmin(ScopedAdmin):
    summary = _("Access for scripts and GIS clients.")
    writers = ADMINS
    list_display = ["prefix", "name", "role", "holding", "read_only", "made_by", "state"]
    list_select_related = ["holding"]
    ordering = ["-pk"]
    autocomplete_fields = ["holding"]
    actions = ["revoke", "keep"]

    @admin.display(description=_("state"))
    def state(self, key: ApiKey) -> str:
        if key.revoked_at:
            return badge("revoked", _("Revoked"))
        return badge("doubtful", _("Maker gone")) if key.orphaned_at else badge("done", _("Active"))

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        chosen = ["name", "role", "holding", "read_only"]
        return ["prefix", *chosen, "made_by", "created_at", "revoked_at"] if obj else chosen

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_delete_permission = has_change_permission

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        key, obj.secret = create_key(
            acting(request),
            Role(obj.role),
            name=obj.name,
            holding=obj.holding,
            read_only=obj.read_only,
        )
        obj.pk = key.pk

    def response_add(self, request: HttpRequest, obj: Any, *args: Any, **kw: Any) -> HttpResponse:
        # A redirect with a message would leave the secret in a cookie.
        context = site.each_context(request) | {"title": _("Your new API key"), "key": obj}
        return TemplateResponse(request, "admin/core/apikey/secret.html", context)

    @admin.action(description=_("Revoke the selected keys"), permissions=["add"])
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> None:
        for key in keys:
            revoke_key(acting(request), key)
        self.message_user(request, _("The selected keys no longer work."))
        warn_of_orphans(request)

    @admin.action(description=_("Keep the selected keys, in my name"), permissions=["add"])
    def keep(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> None:
        for key in keys:
            keep_key(acting(request), key)

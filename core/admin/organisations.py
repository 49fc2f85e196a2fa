"""The organisation itself, and its holdings."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from core.actors import ADMINS, Actor, Role
from core.admin.scoped import ScopedAdmin, visible
from core.admin.site import is_superuser, site
from core.members import CHOSEN_ORGANISATION
from core.models import Holding, Organisation


@admin.register(Organisation, site=site)
class OrganisationAdmin(ScopedAdmin):
    summary = _("The organisation that you are working in, and when its seasons start.")
    writers = ADMINS
    list_display = ["name", "slug", "season_start"]
    fields = ["name", "slug", "season_start"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["slug"] if obj else []  # Scripts name the organisation by it.

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_superuser(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_superuser(request) or super().has_view_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        self.save_audited(Actor(obj, Role.ADMIN, request.user.get_username()), obj, form, change)
        request.session[CHOSEN_ORGANISATION] = obj.pk


class HoldingForm(forms.ModelForm):
    request: HttpRequest

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if visible(Holding, self.request).exclude(pk=self.instance.pk).filter(name=name).exists():
            raise forms.ValidationError(_("Another holding has this name."))
        return name


@admin.register(Holding, site=site)
class HoldingAdmin(ScopedAdmin):
    summary = _("The farms that declare parcels.")
    writers = ADMINS
    form = HoldingForm
    fields = ["name"]
    search_fields = ["name"]

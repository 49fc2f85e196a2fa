"""An admin site in which rights come from memberships, not from Django's permissions."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.forms import ModelChoiceField
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from core.actors import Actor, Role
from core.members import CHOSEN_ORGANISATION, actor_for_session, organisations_of
from core.models import User

SECTIONS = {
    "parcels": _("Monitoring"),
    "sensors": _("Sensors"),
    "alerts": _("Alerts"),
    "core": _("Organisation"),
}


@dataclass(frozen=True)
class Page:
    """A page that is no list of one model's rows, for the index and the side bar."""

    section: str
    url_name: str
    name: Any
    summary: Any
    readers: frozenset[Role]


def actor_of(request: HttpRequest) -> Actor | None:
    """Kept on the request, since one page asks for dozens of permissions."""
    kept = vars(request)
    if "admin_actor" not in kept:
        kept["admin_actor"] = actor_for_session(request)
    return kept["admin_actor"]


def is_superuser(request: HttpRequest) -> bool:
    return isinstance(request.user, User) and request.user.is_superuser


class LoginForm(AuthenticationForm):
    def confirm_login_allowed(self, user: User) -> None:
        super().confirm_login_allowed(user)
        if not (user.is_superuser or user.memberships.exists()):
            raise ValidationError(_("You belong to no organisation. Ask its administrator."))


@require_POST
def switch_organisation(request: HttpRequest) -> HttpResponse:
    choices = ModelChoiceField(organisations_of(request.user))
    try:
        request.session[CHOSEN_ORGANISATION] = choices.clean(request.POST.get("organisation")).pk
    except ValidationError as error:
        raise Http404 from error
    target = request.POST.get("next", "")
    is_ours = target.startswith("/") and url_has_allowed_host_and_scheme(target, None)
    return redirect(target if is_ours else "admin:index")


class Site(admin.AdminSite):
    site_title = site_header = "Parcelwatch"
    index_title = _("Records")
    empty_value_display = "\N{EN DASH}"
    login_form = LoginForm
    pages: list[Page] = []

    def has_permission(self, request: HttpRequest) -> bool:
        return is_superuser(request) or actor_of(request) is not None

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        return super().each_context(request) | {
            "actor": actor_of(request),
            "organisations": organisations_of(request.user),
        }

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = {app["app_label"]: app for app in super().get_app_list(request, app_label)}
        for app in apps.values():
            for entry in app["models"]:
                entry["summary"] = getattr(self.get_model_admin(entry["model"]), "summary", "")
        actor = actor_of(request)
        for page in self.pages:
            if actor and actor.role in page.readers:
                link = {"admin_url": reverse(page.url_name), "name": page.name}
                app = apps.setdefault(page.section, {"app_label": page.section, "models": []})
                app["models"].append(link | {"summary": page.summary})
        return [apps[label] | {"name": name} for label, name in SECTIONS.items() if label in apps]

    def get_urls(self) -> list[Any]:
        # Django's "view on site" shortcut fetches any row by its id, whoever owns it.
        stock = [url for url in super().get_urls() if getattr(url, "name", "") != "view_on_site"]
        switch = path("switch/", self.admin_view(switch_organisation), name="switch_organisation")
        return [switch, *stock]

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        target = request.POST.get("next") or request.GET.get("next")
        landing = {} if target else {"next": settings.LOGIN_REDIRECT_URL}
        return super().login(request, landing | (extra_context or {}))


site = Site()
site.disable_action("delete_selected")

"""The attribute manager's page. Its script uses the REST API."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from core.actors import ADMINS, STAFF
from core.admin.scoped import acting
from core.admin.site import Page, site
from parcelwatch.rust.scheme import LEVEL_NAMES, SITE_VARIABLES, WEATHER_VARIABLES

TITLE = _("Rust scheme")
SUMMARY = _("The attributes and the codebook that rate how far conditions favour coffee rust.")

site.pages.append(Page("sensors", "rust-scheme", TITLE, SUMMARY, STAFF))


def rust_scheme_page(request: HttpRequest) -> HttpResponse:
    actor = acting(request)
    if actor.role not in STAFF:
        raise PermissionDenied
    groups = {"site": SITE_VARIABLES, "weather": WEATHER_VARIABLES}
    config = {
        "mayEdit": actor.may_write(ADMINS),
        "levels": [gettext(name) for name in LEVEL_NAMES],
        "variables": {
            group: {key: gettext(label) for key, label in labels.items()}
            for group, labels in groups.items()
        },
    }
    context = {"title": TITLE, "summary": SUMMARY, "config": config}
    return render(request, "sensors/rust_scheme.html", site.each_context(request) | context)

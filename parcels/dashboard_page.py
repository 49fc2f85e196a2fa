"""A season's dashboard. Its script uses the REST API."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from core.actors import ADMINS
from core.admin.scoped import acting
from parcels.models import Status
from parcels.sampling import MAX_SEED, MAX_SIZE
from parcels.season_pages import season_context


def dashboard_page(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = season_context(request) | {
        "title": _("Season"),
        "is_admin": acting(request).may_write(ADMINS),
        "max_seed": MAX_SEED,
        "max_size": MAX_SIZE,
    }
    context["config"]["statuses"] = dict(Status.choices)
    return render(request, "parcels/season.html", context)

"""The page about which crops can be told apart. Its script uses the REST API."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from parcels.season_pages import season_context


def crops_page(request: HttpRequest) -> HttpResponse:
    return render(request, "parcels/crops.html", season_context(request) | {"title": _("Crops")})

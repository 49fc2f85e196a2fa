"""The page of contacts, subscriptions and the delivery log. Its script uses the REST API."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import escape
from django.utils.translation import gettext_lazy as _

from alerts.channels import sender
from alerts.kinds import HIDDEN_FROM_FARMERS, Kind, Severity
from alerts.models import Channel, Delivery
from core.actors import EVERYONE, Role
from core.admin.site import Page, actor_of, site

TITLE = _("Subscriptions")
SUMMARY = _("Which alerts reach you, where, and what has been sent.")

site.pages.append(Page("alerts", "subscriptions", TITLE, SUMMARY, EVERYONE))


def subscriptions_page(request: HttpRequest) -> HttpResponse:
    from alerts.channels.push import public_key  # channels load on first use

    actor = actor_of(request)
    if actor is None:
        return redirect("admin:index")
    hidden = HIDDEN_FROM_FARMERS if actor.role == Role.FARMER else frozenset()
    config = {
        "basemapUrl": settings.BASEMAP_URL,
        "basemapCredit": escape(settings.BASEMAP_CREDIT),  # MapLibre shows it as HTML
        "channels": dict(Channel.choices),
        "kinds": {kind.value: kind.label for kind in Kind if kind not in hidden},
        "severities": {severity.word: severity.label for severity in Severity},
        "states": dict(Delivery.State.choices),
        "pushKey": public_key(),
    }
    context = {
        "title": TITLE,
        "summary": SUMMARY,
        "config": config,
        "languages": settings.LANGUAGES,
        "typed_channels": [
            (channel, sender(channel).is_configured())
            for channel in Channel
            if channel != Channel.PUSH
        ],
    }
    return render(request, "alerts/subscriptions.html", site.each_context(request) | context)

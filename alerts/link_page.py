"""The page behind a message's signed link. Opening it changes nothing; its button does."""

from datetime import timedelta
from http import HTTPStatus
from zoneinfo import ZoneInfo

from django.core.signing import BadSignature
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone, translation
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from alerts.cards import CARDS_PER_PAGE, as_shown, cards_context, worst_first
from alerts.episodes import acknowledge
from alerts.messages import LINK_SIGNER
from alerts.models import Alert, Delivery, Event
from alerts.models.episodes import State
from alerts.recipients import Recipients
from core.actors import EVERYONE

LINK_LIFE = timedelta(days=30)


@csrf_exempt  # the address is the only credential, and no cookie counts
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def link_page(request: HttpRequest, token: str) -> HttpResponse:
    try:
        delivery = Delivery.objects.select_related("contact").get(pk=LINK_SIGNER.unsign(token))
    except (BadSignature, Delivery.DoesNotExist):
        response = _refusal(request)
    else:
        contact = delivery.contact
        with translation.override(contact.language), timezone.override(ZoneInfo(contact.timezone)):
            response = _answer(request, delivery)
    response["Referrer-Policy"] = "no-referrer"
    return response


def _answer(request: HttpRequest, delivery: Delivery) -> HttpResponse:
    contact = delivery.contact
    actor = Recipients([contact]).actor(contact)
    if actor is None or contact.removed_at or timezone.now() > delivery.created_at + LINK_LIFE:
        return _refusal(request)
    alerts = Alert.objects.visible_to(actor).told_of_in(delivery.event_ids)
    if not (count := alerts.count()):
        return _refusal(request)
    may_acknowledge = actor.may_write(EVERYONE)
    if request.method == "POST":
        if not may_acknowledge:
            return _refusal(request)
        chosen = as_shown(request.POST.get("shown", ""))
        if "rest" in request.POST:  # of a long digest, as far as they are no worse than it said
            chosen |= Q(pk__in=_not_rung_since(delivery.event_ids))
        acknowledge(actor, alerts.filter(chosen))
        return redirect(request.path)
    context = {
        "actor": actor,
        "csrf_token": None,  # which hides the language menu, since the contact's language holds
        "may_acknowledge": may_acknowledge,
        "active": alerts.filter(state=State.ACTIVE).count(),
        "not_shown": max(count - CARDS_PER_PAGE, 0),
    }
    cards = cards_context(worst_first(alerts)[:CARDS_PER_PAGE])
    return render(request, "alerts/link.html", cards | context)


def _not_rung_since(event_ids: list[int]) -> list[int]:
    told = Event.objects.filter(pk__in=event_ids).order_by("pk")
    last_told = dict(told.values_list("alert", "pk"))
    rung = Event.objects.filter(alert__in=list(last_told), rings=True).values_list("alert", "pk")
    return list(last_told.keys() - {alert for alert, pk in rung if pk > last_told[alert]})


def _refusal(request: HttpRequest) -> HttpResponse:
    return render(request, "alerts/link_refused.html", status=HTTPStatus.NOT_FOUND)

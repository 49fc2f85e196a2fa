"""Twilio tells what became of a message or call, and which key its recipient pressed."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from alerts import episodes, outbox
from alerts.channels import twilio, voice
from alerts.channels.text import one_line
from alerts.models import Alert, Delivery
from alerts.recipients import Recipients

NOT_RECEIVED = ("undelivered", "failed", "busy", "no-answer", "canceled")


@csrf_exempt
@require_POST
def status(request: HttpRequest, uuid: UUID) -> HttpResponse:
    _check_signature(request, "twilio-status", uuid)
    outcome = request.POST.get("MessageStatus") or request.POST.get("CallStatus")
    if outcome in NOT_RECEIVED:
        code = one_line(request.POST.get("ErrorCode", ""))
        cause = f"Twilio reports: {outcome}" + (f", error {code}." if code else ".")
        with transaction.atomic():
            delivery = get_object_or_404(Delivery.objects.select_for_update(), uuid=uuid)
            if delivery.state != Delivery.State.FAILED:  # a repeat must not skip a further step
                outbox.note_not_received(delivery, cause)
    return HttpResponse(status=204)


@csrf_exempt
@require_POST
def key(request: HttpRequest, uuid: UUID) -> HttpResponse:
    _check_signature(request, "twilio-key", uuid)
    delivery = get_object_or_404(Delivery, uuid=uuid)
    with translation.override(delivery.contact.language):
        if request.POST.get("Digits") != voice.ACKNOWLEDGING_KEY:
            twiml = voice.script(_("Not acknowledged."), ask_about=str(uuid))
        elif _acknowledge(delivery):
            twiml = voice.script(_("Acknowledged. Thank you."))
        else:
            twiml = voice.script(_("You no longer have access to this alert."))
    return HttpResponse(twiml, content_type="text/xml; charset=utf-8")


def _check_signature(request: HttpRequest, name: str, uuid: UUID) -> None:
    # Behind a proxy the request's own address is not the one that Twilio called.
    url = twilio.callback_url(name, str(uuid))
    if not twilio.is_signed(url, request.POST, request.headers.get("X-Twilio-Signature", "")):
        raise PermissionDenied


def _acknowledge(delivery: Delivery) -> bool:
    actor = Recipients([delivery.contact]).actor(delivery.contact)
    if actor is None or delivery.contact.removed_at:
        return False
    alerts = Alert.objects.visible_to(actor).told_of_in(delivery.event_ids)
    episodes.acknowledge(actor, alerts)
    return alerts.exists()

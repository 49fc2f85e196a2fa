"""What SMS and voice share: numbers, Twilio's API, and the signature of its callbacks."""

import base64
import hmac
import re
from typing import Any
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from alerts.channels import http
from alerts.channels.contract import DeliveryError, Message
from alerts.channels.text import one_line

E164 = re.compile(r"\+[1-9][0-9]{6,14}")
SEPARATORS = re.compile(r"\(0\)|[\s().\u2010-\u2015-]")
# Invalid (twice), opted out, not a mobile.
DEAD_NUMBER = (21211, 21217, 21610, 21614)
# Unreachable, blocked, no body, no route, too long. Every other error is Twilio's or the
# operator's (credentials, sender, countries allowed), and the message waits for it to be mended.
FINAL = (21214, 21216, 21602, 21612, 21617)


def is_configured() -> bool:
    return all((settings.TWILIO_ACCOUNT_SID, settings.TWILIO_AUTH_TOKEN, settings.TWILIO_FROM))


def prepare(address: str, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    number = SEPARATORS.sub("", one_line(address))
    if not E164.fullmatch(number):
        raise ValidationError(_("Give the number with its country code, such as +34 600 123 456."))
    return number, {}


def create(resource: str, message: Message, fields: dict[str, str]) -> str:
    """`resource` is Messages or Calls. Acceptance is not arrival: a callback tells of that."""
    if not is_configured():
        raise DeliveryError("Twilio is not configured: see the PARCELWATCH_TWILIO_ variables.")
    account = settings.TWILIO_ACCOUNT_SID
    response = http.post(
        f"{settings.TWILIO_URL}/2010-04-01/Accounts/{account}/{resource}.json",
        data={
            "To": message.address,
            "From": settings.TWILIO_FROM,
            "StatusCallback": callback_url("twilio-status", message.id),
            **fields,
        },
        auth=(account, settings.TWILIO_AUTH_TOKEN),
        guarded=False,
    )
    answer = _answer(response)
    try:
        http.raise_for(response, dead=())
    except DeliveryError as error:
        code = answer.get("code")
        detail = f" Error {code}: {answer.get('message')}" if code else ""
        raise DeliveryError(
            one_line(f"Twilio answered {error}{detail}"),
            permanent=code in FINAL,
            address_is_dead=code in DEAD_NUMBER,
            retry_after_s=error.retry_after_s,
        ) from error
    if "sid" not in answer:
        raise DeliveryError("The answer was not Twilio's: check PARCELWATCH_TWILIO_URL.")
    return one_line(f"Accepted by Twilio as {answer['sid']}.")


def callback_url(name: str, message_id: str) -> str:
    return settings.PUBLIC_URL + reverse(name, args=[message_id])


def is_signed(url: str, form: QueryDict, signature: str) -> bool:
    """Twilio leaves the port out of the address that it signs for a call over HTTPS."""
    if not is_configured():  # anyone can sign with an empty token
        return False
    fields = "".join(name + value for name in sorted(form) for value in sorted(form.getlist(name)))
    portless = url.replace(f":{urlsplit(url).port}/", "/", 1)
    return any(constant_time_compare(signature, _sign(each + fields)) for each in (url, portless))


def _sign(text: str) -> bytes:
    return base64.b64encode(hmac.digest(settings.TWILIO_AUTH_TOKEN.encode(), text.encode(), "sha1"))


def _answer(response: httpx.Response) -> dict[str, Any]:
    try:
        return dict(response.json())
    except (TypeError, ValueError):  # a gateway's error page
        return {}

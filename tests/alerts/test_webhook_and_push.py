import json
import re
import time
from dataclasses import replace
from datetime import timedelta

import http_ece
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.http import urlsafe_base64_decode as decode
from standardwebhooks import Webhook, WebhookVerificationError

from alerts.channels import push, webhook
from alerts.channels.contract import DeliveryError, Message
from tests.harness.receiver import LOOPBACK, Receiver

# The example of RFC 8291, section 5.
BROWSER = {
    "p256dh": "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcx"
    "aOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4",
    "auth": "BTBZMqHH6r4Tts7J_aSIgg",
}
BROWSER_PRIVATE = "q1dXpw3UpT5VOmu_cf_v6ih07Aems3njxI-JWgLcM94"
SERVER_PRIVATE = "yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw"
SEALED = (
    "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6Tlz"
    "AC8wEqKK6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN"
)


def private_key(text):
    return ec.derive_private_key(int.from_bytes(decode(text)), ec.SECP256R1())


class PushService(Receiver):
    """Checks what RFC 8030 and 8292 ask, then opens the message as the browser would."""

    def __init__(self):
        super().__init__(201)
        self.subscribed_with, self.shown = push.public_key(), []

    def answer(self, request):
        token, key = re.fullmatch("vapid t=(.+), k=(.+)", request.headers["authorization"]).groups()
        if key != self.subscribed_with:
            return 403, {}, b""
        signer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), decode(key))
        origin = self.url.removesuffix("/hook")
        claims = jwt.decode(token, jwt.Key.load(signer, "ES256"), ["ES256"], audience=origin)
        assert claims["sub"]
        assert claims["exp"] <= time.time() + 24 * 3600
        assert request.headers["content-encoding"] == "aes128gcm"
        assert request.headers["ttl"].isdecimal()
        if len(request.body) > 4096:
            return 413, {}, b""
        keys = {"private_key": private_key(BROWSER_PRIVATE), "auth_secret": decode(BROWSER["auth"])}
        self.shown.append(json.loads(http_ece.decrypt(request.body, **keys)))
        return super().answer(request)


@pytest.fixture(autouse=True)
def allow_loopback(settings):
    settings.ALLOWED_NETWORKS = LOOPBACK


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def service():
    with PushService() as service:
        yield service


def message(channel, url, **changes):
    address, secrets = channel.prepare(url, BROWSER)
    usual = Message(
        id="event-1",
        address=address,
        secrets=secrets,
        language="es",
        subject="Helada",
        text="Helada en la viña. Riegue.",
        brief="Helada en la viña",
        link="https://example.org/a/token",
        payload={"type": "alert.raised", "timestamp": "2025-04-01", "data": {"name": "viña"}},
        urgent=True,
        expires_at=None,
    )
    return replace(usual, **changes)


def verify(secrets, request):
    return Webhook(secrets["secret"]).verify(request.body, request.headers)


def test_the_reference_library_verifies_a_webhook(receiver):
    sent = message(webhook, receiver.url)
    assert webhook.send(sent) == "HTTP 204 No Content"
    [request] = receiver.requests
    assert verify(sent.secrets, request) == sent.payload
    assert request.headers["webhook-id"] == sent.id
    with pytest.raises(WebhookVerificationError):
        verify(message(webhook, receiver.url).secrets, request)


def test_old_secrets_sign_for_a_day(receiver, monkeypatch):
    sent = message(webhook, receiver.url)
    yesterday = timezone.now() - timedelta(hours=24, seconds=1)
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: yesterday)
        second = webhook.rotate(sent.secrets)
    webhook.send(replace(sent, secrets=second))
    with pytest.raises(WebhookVerificationError):
        verify(sent.secrets, receiver.requests[0])
    third = webhook.rotate(second)
    fourth = webhook.rotate(third)
    webhook.send(replace(sent, secrets=json.loads(json.dumps(fourth))))
    assert all(verify(each, receiver.requests[1]) for each in (second, third, fourth))


def test_long_evidence_is_left_out_and_the_alert_still_goes(receiver):
    payload = {"data": {"alert": {"id": 7, "evidence": {"note": "ñ" * 10_000}}}}
    webhook.send(message(webhook, receiver.url, payload=payload))
    assert receiver.requests[0].json() == {"data": {"alert": {"id": 7, "evidence": None}}}


@pytest.mark.parametrize(
    ("channel", "status", "permanent", "dead"),
    [
        *[(webhook, status, False, False) for status in (301, 400, 404, 429, 500)],
        (webhook, 410, True, True),
        *[(push, status, True, True) for status in (404, 410)],
        (push, 413, True, False),
        *[(push, status, False, False) for status in (429, 503)],
    ],
)
def test_what_a_status_means(receiver, channel, status, permanent, dead):
    receiver.status, receiver.headers, receiver.body = status, {"Retry-After": "30"}, b"hidden"
    with pytest.raises(DeliveryError, match=str(status)) as caught:
        channel.send(message(channel, receiver.url + "?token=hidden"))
    error = caught.value
    assert (error.permanent, error.address_is_dead, error.retry_after_s) == (permanent, dead, 30)
    assert "hidden" not in str(error)


def test_encryption_matches_the_rfc():
    plain, sealed = b"When I grow up, I want to be a watermelon", decode(SEALED)
    assert push.encrypt(plain, BROWSER, private_key(SERVER_PRIVATE), sealed[:16]) == sealed


def test_a_push_is_signed_sealed_and_expires_with_its_alert(service):
    sent = message(push, service.url, expires_at=timezone.now() + timedelta(hours=1))
    push.send(sent)
    push.send(replace(sent, urgent=False, expires_at=timezone.now() - timedelta(hours=1)))
    words = {"title": sent.subject, "body": sent.brief, "link": sent.link}
    assert service.shown[0] == words | {"id": sent.id, "urgent": True}
    first, second = (request.headers for request in service.requests)
    assert (first["urgency"], int(first["ttl"])) == ("high", pytest.approx(3600, abs=60))
    assert (second["urgency"], second["ttl"]) == ("normal", "0")


@pytest.mark.parametrize("character", ["\x01", "🌾"])
def test_long_text_is_cut_to_fit_a_push(service, character):
    push.send(message(push, service.url, subject=character * 5000, brief=character * 5000))
    assert service.shown[0]["body"].endswith(character + "…")


def test_the_push_key_follows_the_secret_key_unless_it_has_its_own(service, settings):
    settings.SECRET_KEY, settings.PUSH_SECRET = "another", settings.SECRET_KEY
    push.send(message(push, service.url))
    settings.PUSH_SECRET = ""
    with pytest.raises(DeliveryError, match="subscribe again"):
        push.send(message(push, service.url))


@pytest.mark.parametrize(
    "given", [{}, BROWSER | {"auth": "abcd"}, BROWSER | {"p256dh": "B" * 87}, BROWSER | {"auth": 1}]
)
def test_broken_browser_keys_are_refused(receiver, given):
    with pytest.raises(ValidationError, match="p256dh"):
        push.prepare(receiver.url, given)

"""Web Push: encrypted for one browser (RFC 8291), and signed as this server (RFC 8292)."""

import json
from datetime import timedelta
from typing import Any

import http_ece
import httpx
import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from django.utils.translation import gettext as _

from alerts.channels import guard, http
from alerts.channels.contract import DeliveryError, Message

CURVE = ec.SECP256R1()
AUTH_BYTES = 16
# At six bytes for the longest JSON escape, these leave 600 of the 3,993 bytes for the rest.
TITLE_CHARACTERS, BODY_CHARACTERS = 120, 440
TOKEN_LIFE = timedelta(hours=12)
LONGEST_TTL = timedelta(days=28)


def is_configured() -> bool:
    return True


def public_key() -> str:
    """A browser's `applicationServerKey`."""
    return _public_text(_private_key())


def prepare(address: str, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    try:
        point, auth = (urlsafe_base64_decode(str(given[name])) for name in ("p256dh", "auth"))
        browser_key = ec.EllipticCurvePublicKey.from_encoded_point(CURVE, point)
        is_whole = len(auth) == AUTH_BYTES and point == _point(browser_key)
    except (KeyError, ValueError):
        is_whole = False
    if not is_whole:
        raise ValidationError(_("Give the keys p256dh and auth of the browser's subscription."))
    keys = {"p256dh": urlsafe_base64_encode(point), "auth": urlsafe_base64_encode(auth)}
    return guard.checked_url(address), keys


def send(message: Message) -> str:
    left = message.expires_at - timezone.now() if message.expires_at else LONGEST_TTL
    headers = {
        "Authorization": _authorization(message.address),
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(max(int(min(left, LONGEST_TTL).total_seconds()), 0)),
        "Urgency": "high" if message.urgent else "normal",
    }
    body = encrypt(_payload(message), message.secrets, ec.generate_private_key(CURVE))
    response = http.post(message.address, content=body, headers=headers)
    if response.status_code in (401, 403):
        raise DeliveryError(
            f"{http.status_line(response)}. If the server's key has changed, subscribe again."
        )
    http.raise_for(response, dead=(404, 410), permanent=(400, 413))
    return http.status_line(response)


def encrypt(
    plain: bytes,
    secrets: dict[str, Any],
    one_time_key: ec.EllipticCurvePrivateKey,
    salt: bytes | None = None,
) -> bytes:
    return http_ece.encrypt(
        plain,
        salt=salt,
        private_key=one_time_key,
        dh=urlsafe_base64_decode(secrets["p256dh"]),
        auth_secret=urlsafe_base64_decode(secrets["auth"]),
    )


def _payload(message: Message) -> bytes:
    payload = {
        "title": _shortened(message.subject, TITLE_CHARACTERS),
        "body": _shortened(message.brief, BODY_CHARACTERS),
        "link": message.link,
        "id": message.id,
        "urgent": message.urgent,
    }
    return json.dumps(payload, ensure_ascii=False).encode()


def _shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: characters - 1] + "…"


def _authorization(endpoint: str) -> str:
    url, key = httpx.URL(endpoint), _private_key()
    claims = {
        "aud": f"{url.scheme}://{url.netloc.decode()}",
        "exp": timezone.now() + TOKEN_LIFE,
        "sub": settings.PUBLIC_URL,
    }
    token = jwt.encode(claims, jwt.Key.load(key, "ES256"), "ES256")
    return f"vapid t={token}, k={_public_text(key)}"


def _private_key() -> ec.EllipticCurvePrivateKey:
    secret = settings.PUSH_SECRET or settings.SECRET_KEY
    digest = salted_hmac("alerts.push", "vapid", secret, algorithm="sha256").digest()
    # 248 bits, which is always below the order of the curve.
    return ec.derive_private_key(int.from_bytes(digest[:31]) + 1, CURVE)


def _public_text(key: ec.EllipticCurvePrivateKey) -> str:
    return urlsafe_base64_encode(_point(key.public_key()))


def _point(key: ec.EllipticCurvePublicKey) -> bytes:
    return key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)

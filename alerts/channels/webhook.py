"""Signed JSON, as the Standard Webhooks specification has it."""

import json
from base64 import b64encode
from datetime import datetime, timedelta
from secrets import token_bytes
from typing import Any

from django.utils import timezone
from standardwebhooks import Webhook

from alerts.channels import guard, http
from alerts.channels.contract import DeliveryError, Message

MAX_BODY_BYTES = 20_000
OLD_SECRET_SIGNS_FOR = timedelta(hours=24)


def is_configured() -> bool:
    return True


def prepare(address: str, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    return guard.checked_url(address), {"secret": _new_secret()}


def rotate(secrets: dict[str, Any]) -> dict[str, Any]:
    """A new secret. The old one signs beside it for a day, while the receiver changes over."""
    now = timezone.now()
    retiring = {secrets["secret"]: (now + OLD_SECRET_SIGNS_FOR).isoformat()}
    return {"secret": _new_secret(), "retiring": _retiring(secrets, now) | retiring}


def send(message: Message) -> str:
    body, now = _body(message.payload), timezone.now()
    keys = [message.secrets["secret"], *_retiring(message.secrets, now)]
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(key).sign(message.id, now, body) for key in keys),
    }
    response = http.post(message.address, content=body.encode(), headers=headers)
    http.raise_for(response)
    return http.status_line(response)


def _new_secret() -> str:
    return "whsec_" + b64encode(token_bytes(32)).decode()


def _retiring(secrets: dict[str, Any], now: datetime) -> dict[str, str]:
    ends = secrets.get("retiring", {})
    return {key: end for key, end in ends.items() if datetime.fromisoformat(end) > now}


def _body(payload: dict[str, Any]) -> str:
    """Evidence is the one part without a bound, and an alert is worth more than its evidence."""
    body = _json(payload)
    if len(body.encode()) >= MAX_BODY_BYTES and "alert" in (data := payload["data"]):
        alert = data["alert"] | {"evidence": None}
        body = _json(payload | {"data": data | {"alert": alert}})
    if len(body.encode()) >= MAX_BODY_BYTES:
        raise DeliveryError("The message is larger than 20 kB.", permanent=True)
    return body


def _json(payload: dict[str, Any]) -> str:
    return json.dumps(payload, ensure_ascii=False, separators=(",", ":"))

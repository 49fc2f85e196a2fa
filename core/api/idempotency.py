"""A write that is sent again with its `Idempotency-Key` gets the first answer again.

The middleware holds the transaction and keeps the answer. `ReplayCheck` looks for an earlier one,
from inside the view, once the caller's rights are known to hold.
"""

import hashlib
import json
from base64 import urlsafe_b64encode
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from cryptography.fernet import Fernet
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from core.actors import Actor
from core.api.problems import EarlyAnswer, problem
from core.locks import Space, hold_until_commit
from core.models import KeptAnswer

HEADER = "Idempotency-Key"
MAX_KEY_LENGTH = 255
KEPT_FOR = timedelta(hours=48)
MULTIPART = "multipart/form-data"

View = Callable[[HttpRequest], HttpResponse]


@dataclass(frozen=True)
class _Write:
    scoped_key: str
    content: str

    @property
    def key_digest(self) -> str:
        return self._derived("key").hex()

    @property
    def fingerprint(self) -> str:
        return self._derived(f"content {self.content}").hex()

    @property
    def cipher(self) -> Fernet:
        """Answers may hold secrets. Opening one takes the client's key, which is not stored."""
        return Fernet(urlsafe_b64encode(self._derived("cipher")))

    def _derived(self, purpose: str) -> bytes:
        return salted_hmac(f"idempotency {purpose}", self.scoped_key, algorithm="sha256").digest()


def keep_answers(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        is_write = request.method not in SAFE_METHODS and request.path_info.startswith("/api/")
        if not (is_write and HEADER in request.headers):
            return get_response(request)
        if not 0 < len(request.headers[HEADER]) <= MAX_KEY_LENGTH:
            detail = f"{HEADER} must have 1 to {MAX_KEY_LENGTH} characters."
            return problem(HTTPStatus.BAD_REQUEST, detail)
        # Read now, since the check of a login's CSRF token uses the stream up.
        body = b"" if request.content_type == MULTIPART else request.body
        vars(request)["body_digest"] = hashlib.sha256(body).hexdigest()
        with transaction.atomic():
            response = get_response(request)
            if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
                transaction.set_rollback(True)
            elif write := vars(request).get("first_write"):
                _keep(write, response)
        return response

    return middleware


class ReplayCheck(BaseThrottle):
    """A throttle, because that is the last step that every view takes before its handler."""

    def allow_request(self, request: Request, view: Any) -> bool:
        notes, actor = vars(request._request), request.auth
        if "body_digest" not in notes or not isinstance(actor, Actor):
            return True
        is_multipart = request._request.content_type == MULTIPART
        body = _parts(request.data) if is_multipart else notes["body_digest"]
        write = _Write(
            json.dumps([actor.organisation.pk, actor.caller, request.headers[HEADER]]),
            json.dumps([request.method, request.get_full_path(), body], sort_keys=True),
        )
        hold_until_commit(Space.IDEMPOTENCY, int(write.key_digest[:7], 16))
        if kept := KeptAnswer.objects.filter(key_digest=write.key_digest).first():
            raise EarlyAnswer(_replay(write, kept))
        notes["first_write"] = write
        return True


def forget_old_answers() -> None:
    KeptAnswer.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def _parts(form: Any) -> dict[str, list[Any]]:
    return {name: [_part(value) for value in values] for name, values in form.lists()}


def _part(value: str | UploadedFile) -> Any:
    if isinstance(value, str):
        return value
    digest = hashlib.sha256()
    for chunk in value.chunks():
        digest.update(chunk)
    value.seek(0)
    return [value.name, digest.hexdigest()]


def _keep(write: _Write, response: HttpResponse) -> None:
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        return  # It asks for the same request again, later.
    headers = json.dumps(dict(response.headers)).encode()
    KeptAnswer.objects.create(
        key_digest=write.key_digest,
        fingerprint=write.fingerprint,
        status=response.status_code,
        sealed=write.cipher.encrypt(headers + b"\n" + response.content),
    )


def _replay(write: _Write, kept: KeptAnswer) -> HttpResponse:
    if kept.fingerprint != write.fingerprint:
        detail = f"This {HEADER} was used for another request. Give each request its own."
        return problem(HTTPStatus.UNPROCESSABLE_ENTITY, detail)
    headers, _, body = write.cipher.decrypt(bytes(kept.sealed)).partition(b"\n")
    replayed = json.loads(headers) | {"Idempotent-Replayed": "true"}
    return HttpResponse(body, status=kept.status, headers=replayed)

"""The API's rate limits."""

from typing import Any

from django.conf import settings
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from core.actors import Actor
from core.rate_limits import seconds_to_wait


class CallerThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if isinstance(request.auth, Actor):
            _count(request.auth.caller, settings.REQUESTS_PER_MINUTE)
        return True


def count_failed_authentication(request: Request) -> None:
    """Only failures are refused, so a stale key cannot lock out others at the same address."""
    address = BaseThrottle().get_ident(request)
    _count(f"failures from {address}", settings.FAILED_AUTHENTICATIONS_PER_MINUTE)


def _count(subject: str, limit: int) -> None:
    if wait_s := seconds_to_wait(subject, limit):
        raise Throttled(wait_s)

"""Limits on guessing passwords, wherever one is asked for."""

import math
from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext as _
from rest_framework.throttling import BaseThrottle

from core.models import User
from core.rate_limits import forgive, seconds_to_wait

WINDOW_S = 15 * 60


def address_of(request: Any) -> str | None:
    return request and BaseThrottle().get_ident(request)


def count_attempt(subject: str, limit: int) -> None:
    if wait_s := seconds_to_wait(subject, limit, WINDOW_S):
        message = _("Too many attempts. Try again in %(minutes)s min.")
        raise ValidationError(message, "throttled", {"minutes": math.ceil(wait_s / 60)})


class ThrottledBackend(ModelBackend):
    """Past a limit it raises a `ValidationError`, which the login form shows."""

    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **kwargs: Any,
    ) -> User | None:
        # The hash is part of the subject, so that a new password opens a locked account.
        hashed = User.objects.filter(username=username).values_list("password", flat=True).first()
        limits = {
            f"logins from {address_of(request)}": settings.FAILED_LOGINS_PER_ADDRESS,
            f"logins as {username} {hashed}": settings.FAILED_LOGINS_PER_ACCOUNT,
        }
        # Counted first and forgiven afterwards, so that parallel guesses cannot pass the limit.
        for subject, limit in limits.items():
            count_attempt(subject, limit)
        user = super().authenticate(request, username, password, **kwargs)
        if user:
            for subject in limits:
                forgive(subject, WINDOW_S)
        return user

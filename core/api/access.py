"""Turns a request into an `Actor`, which views find as `request.auth`."""

from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import AnonymousUser
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from core.actors import Actor
from core.api.throttles import count_failed_authentication
from core.keys import actor_for_key
from core.members import actor_for_session

if TYPE_CHECKING:
    from rest_framework.views import APIView  # which imports this module


class KeyAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        try:
            return super().authenticate(request)
        except exceptions.AuthenticationFailed:
            count_failed_authentication(request)
            raise

    def authenticate_credentials(self, key: str) -> tuple[AnonymousUser, Actor]:
        actor = actor_for_key(key)
        if actor is None:
            raise exceptions.AuthenticationFailed("This API key is unknown or revoked.")
        return AnonymousUser(), actor


class LoginAuthentication(authentication.SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        if super().authenticate(request) is None:
            return None
        actor = actor_for_session(request._request)
        if actor is None:
            raise exceptions.PermissionDenied("You are not a member of any organisation.")
        return actor.user, actor


class RolePermission(permissions.BasePermission):
    """Reading is limited by `visible_to`; writing, by the view's `writers`."""

    message = "Your role or key does not allow this."

    def has_permission(self, request: Request, view: "APIView") -> bool:
        actor = request.auth
        if not isinstance(actor, Actor):
            return False
        if request.method in permissions.SAFE_METHODS:
            return True
        return actor.may_write(getattr(view, "writers", frozenset()))

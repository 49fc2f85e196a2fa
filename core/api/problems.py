"""Every error of the API is an RFC 9457 problem document."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.core.exceptions import ValidationError as ModelValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework import exceptions, serializers

from core.errors import ConflictError

MEDIA_TYPE = "application/problem+json"
API_PATHS = ("/api/", "/tiles/", "/ogc/")


class EarlyAnswer(Exception):
    """Ends a request before its handler runs."""

    def __init__(self, response: HttpResponse) -> None:
        self.response = response


def problem(status: int, detail: str, **members: Any) -> JsonResponse:
    title = HTTPStatus(status).phrase
    body = {"type": "about:blank", "title": title, "status": status, "detail": detail, **members}
    return JsonResponse(body, status=status, content_type=MEDIA_TYPE)


def problem_response(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    from rest_framework.views import exception_handler  # whose defaults import this module

    if isinstance(error, EarlyAnswer):
        return error.response
    if isinstance(error, ConflictError):
        return problem(HTTPStatus.CONFLICT, str(error))
    if isinstance(error, ModelValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    if isinstance(error, exceptions.ValidationError):
        faults = list(_faults(error.detail, ()))
        return problem(
            HTTPStatus.BAD_REQUEST,
            " ".join(": ".join([*path, text]) for path, text in faults),
            errors=[{"detail": text, "pointer": "/".join(["#", *path])} for path, text in faults],
        )
    plain = exception_handler(error, context)
    if plain is None:
        return None
    response = problem(plain.status_code, str(plain.data["detail"]))
    for header in ("WWW-Authenticate", "Retry-After"):
        if header in plain:
            response[header] = plain[header]
    return response


def _faults(detail: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(detail, dict):
        for field, inner in detail.items():
            yield from _faults(inner, path if field == "non_field_errors" else (*path, str(field)))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _faults(inner, path)
    else:
        yield path, str(detail)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(API_PATHS):
        return problem(HTTPStatus.BAD_REQUEST, "The request is malformed or too large.")
    return defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(API_PATHS):
        return problem(HTTPStatus.NOT_FOUND, "Nothing is at this address. See /api/docs/.")
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path.startswith(API_PATHS):
        return problem(HTTPStatus.INTERNAL_SERVER_ERROR, "The server's log has the details.")
    return defaults.server_error(request)

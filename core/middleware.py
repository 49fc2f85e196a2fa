"""Checks that apply to every request."""

from collections.abc import Callable
from http import HTTPStatus

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from core.api.problems import problem

View = Callable[[HttpRequest], HttpResponse]


def limit_body_size(get_response: View) -> View:
    """Refuse by the declared length, before anything is read. Django reads no further than it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_upload = request.content_type == "multipart/form-data"
        limit = settings.MAX_UPLOAD_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > limit:
            detail = f"The request has {int(length):,} bytes; the limit is {limit:,}."
            return problem(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
        return get_response(request)

    return middleware

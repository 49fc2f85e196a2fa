"""What applies to every request."""

import errno
import gzip
import logging
import secrets
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware, re_accepts_gzip
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from isal import igzip
from psycopg.errors import DiskFull

from core.api.problems import API_PATHS, problem

logger = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponse]

MIN_COMPRESSED_BYTES = 1400  # less fits in one packet anyway
GZIP_HEADER_BYTES, GZIP_FLAGS_AT = 10, 3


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


class FullDiskMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        is_file = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        if not (is_file or isinstance(error.__cause__, DiskFull)):
            return None
        logger.error("A disk is full: %s", error)
        detail = _("The server's disk is full. Send this again when there is room.")
        return problem(HTTPStatus.INSUFFICIENT_STORAGE, detail)


class QuickGZipMiddleware(GZipMiddleware):
    """Compresses the API's answers with ISA-L: zlib would take longer than making them does."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> Any:
        if not (request.path.startswith(API_PATHS) and isinstance(response, HttpResponse)):
            return super().process_response(request, response)
        if len(response.content) < MIN_COMPRESSED_BYTES or "Content-Encoding" in response:
            return response
        patch_vary_headers(response, ["Accept-Encoding"])
        if re_accepts_gzip.search(request.META.get("HTTP_ACCEPT_ENCODING", "")):
            response.content = self._padded(igzip.compress(response.content, 1, mtime=0))
            response["Content-Length"] = len(response.content)
            response["Content-Encoding"] = "gzip"
            if response.get("ETag", "").startswith('"'):
                response["ETag"] = f"W/{response['ETag']}"
        return response

    def _padded(self, packed: bytes) -> bytes:
        """A file name of random length, as Django adds, keeps the size from betraying a secret."""
        header = bytearray(packed[:GZIP_HEADER_BYTES])
        header[GZIP_FLAGS_AT] = gzip.FNAME
        name = b"a" * secrets.randbelow(self.max_random_bytes) + b"\0"
        return b"".join([header, name, packed[GZIP_HEADER_BYTES:]])

"""JSON, written by orjson."""

from typing import Any

import orjson
from rest_framework import renderers
from rest_framework.utils.encoders import JSONEncoder

OPTIONS = orjson.OPT_NON_STR_KEYS | orjson.OPT_UTC_Z


class JSONRenderer(renderers.JSONRenderer):
    """Dates, times and enums need no serializer, and an `orjson.Fragment` is written as it is."""

    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        return b"" if data is None else orjson.dumps(data, JSONEncoder().default, OPTIONS)

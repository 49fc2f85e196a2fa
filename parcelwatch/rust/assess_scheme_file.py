"""Reads a rust scheme from a JSON file."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from parcelwatch.errors import InputError, Problem
from parcelwatch.rust.scheme import Scheme, SchemeError

MAX_FILE_BYTES = 1_000_000


def read_scheme(path: Path) -> Scheme:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise InputError(str(path), f"a scheme file has at most {MAX_FILE_BYTES:,} bytes")
        return Scheme.from_json(json.loads(content, object_pairs_hook=_without_repeats))
    except OSError as error:
        raise InputError(str(path), f"the file cannot be read: {error.strerror}") from None
    except json.JSONDecodeError as error:
        problem = Problem(f"this is not JSON: {error.msg}", error.lineno)
        raise InputError(str(path), [problem]) from None
    except (UnicodeDecodeError, RecursionError):
        raise InputError(str(path), "this is not JSON") from None
    except SchemeError as error:
        raise InputError(str(path), str(error)) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would silently keep the last level of a repeated word."""
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise SchemeError("'%(name)s' is listed twice.", name=name)
    return dict(pairs)

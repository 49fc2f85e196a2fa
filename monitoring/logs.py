"""Log lines, plain or JSON. Secrets are taken out of the finished text, tracebacks included."""

import json
import logging
import logging.config
import re
import sys
import threading
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

HIDDEN = "[hidden]"
# Hiding a shorter one would garble ordinary words, and so give it away.
MIN_SECRET_LENGTH = 8
# The first group of each stays, and the rest goes.
SECRET_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(pw_[0-9a-f]{10}_)[\w-]+",
        r"(whsec_)[\w+/=-]+",
        r"(?i)(\b(?:Bearer|Basic) +)[\w.~+/=-]+",
        r"(://[^\s/:]*:)[^\s/]+(?=@)",
        r"(?i)(\bpassword=)\S+",
        r"((?:/a|/join|/password-reset)/)[^\s'\"]+",
        r"((?<=\S)\?)(?=[\w%])[^\s'\"]+",
    )
]


class Formatter(logging.Formatter):
    """`secrets` are the installation's own, which have no shape to know them by."""

    def __init__(self, as_json: bool, secrets: Iterable[str | None]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s %(message)s")
        self._as_json = as_json
        self._secrets = [each for each in secrets if each and len(each) >= MIN_SECRET_LENGTH]

    def format(self, record: logging.LogRecord) -> str:
        if not self._as_json:
            return self._redact(super().format(record))
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": self._redact(record.getMessage()),
        }
        if record.exc_info:
            line["traceback"] = self._redact(self.formatException(record.exc_info))
        return json.dumps(line)

    def _redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        for pattern in SECRET_PATTERNS:
            text = pattern.sub(rf"\1{HIDDEN}", text)
        return text


def configure(config: dict[str, Any]) -> None:
    """Warnings and crashes go through the log too, or they would escape the formatter."""
    logging.config.dictConfig(config)
    logging.captureWarnings(True)
    sys.excepthook = _log_crash
    threading.excepthook = lambda crash: _log_crash(*crash[:3])


def _log_crash(*exc_info: Any) -> None:
    logging.getLogger(__name__).critical("Uncaught exception", exc_info=exc_info)

import json
import os
import subprocess
import sys

import pytest

from monitoring.logs import HIDDEN

LEAKS = [
    "key pw_0123456789_S3CRET-x",
    "{'Authorization': 'Bearer S3CRET'}",
    "postgis://user:p@S3CRET@db/name",
    "redis://:S3CRET@broker/0",
    "https://example.org/forecast?latitude=1&apikey=S3CRET",
    "Internal Server Error: /a/12:S3CRET/",
    "/join/S3CRET/",
    "/password-reset/MQ/S3CRET/",
    "whsec_a+/S3CRET=",
    "the token S3CRET-of-twilio",
]
PROGRAM = """
import logging, sys, threading, warnings, django
django.setup()
def crash(): raise ValueError(leak)
for leak in sys.argv[1:]:
    logging.getLogger("gunicorn.error").warning("Saw %s", leak)
    warnings.warn(leak)
    thread = threading.Thread(target=crash)
    thread.start()
    thread.join()
crash()
"""


@pytest.mark.parametrize("log_format", ["plain", "json"])
def test_no_secret_reaches_the_log(log_format):
    settings = {
        "PARCELWATCH_LOG_FORMAT": log_format,
        "PARCELWATCH_TWILIO_AUTH_TOKEN": "S3CRET-of-twilio",
    }
    command = [sys.executable, "-c", PROGRAM, *LEAKS]
    log = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True).stderr
    assert "S3CRET" not in log
    assert log.count(HIDDEN) == 3 * len(LEAKS) + 1
    assert f"postgis://user:{HIDDEN}@db/name" in log
    if log_format == "json":
        lines = [json.loads(line) for line in log.splitlines()]
        assert lines[-1]["level"] == "CRITICAL"
        assert lines[-1]["traceback"].endswith(f"ValueError: the token {HIDDEN}")

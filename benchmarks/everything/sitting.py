"""Measures one size. Modules with models can be imported only once Django is connected."""

import os
import re
from pathlib import Path

from benchmarks.everything.timing import Timings
from benchmarks.live import installation
from monitoring.service import connected


def measure_size(folder: Path, scale: int, only: re.Pattern[str]) -> tuple[Timings, list[str]]:
    """The timings, and the routes without one."""
    files = folder / "files"
    with installation(folder / "home") as service:
        service.settings["PARCELWATCH_EMAIL_URL"] = "dummymail://"
        os.environ.update(service.settings)
        with connected():
            from benchmarks.everything import commands, inputs, organisation, routes

            if not (built := folder / "built").exists():
                inputs.write_inputs(files, scale)
                organisation.build(service, files, scale)
                built.touch()
            timings, skipped = routes.time_routes(files, only)
            return timings | commands.time_commands(service, files, only), skipped

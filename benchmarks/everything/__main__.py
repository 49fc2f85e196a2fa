"""Times every route, page and command at a usual size and at ten times that. All is synthetic.

The usual size is 5,000 parcels in holdings of 20, with 5 stations and 5 probes, a year of one
station's readings and 180 days of one probe's. Everything else is in proportion.
"""

import argparse
import os
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.everything.timing import Timings, print_table
from benchmarks.live import installation
from monitoring.service import connected

NOT_TIMED = ["parcelwatch demo, whose data has one size", "parcelwatch test"]
SCALES = {"usual": 1, "large": 10}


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", type=re.compile, default="", help="a pattern for the names")
    parser.add_argument("--homes", type=Path, help="keeps the data; its weather ages in an hour")
    asked = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="parcelwatch-benchmark-") as scratch,
        # Django reads its settings once, so each size needs a process.
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        homes = Path(asked.homes or scratch).resolve()
        (usual, _), (large, skipped) = (
            pool.submit(measure_size, homes / name, scale, asked.only).result()
            for name, scale in SCALES.items()
        )
    print_table(usual, large)
    if not asked.only.pattern:
        print("\nNot timed, with the status of a GET:", *skipped, *NOT_TIMED, sep="\n  ")


if __name__ == "__main__":
    main()

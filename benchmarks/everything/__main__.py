"""Times every route, page and command at a usual size and at ten times that. All is synthetic.

The usual size is 5,000 parcels in holdings of 20, with 5 stations and 5 probes, a year of one
station's readings and 180 days of one probe's. Everything else is in proportion.
"""

import argparse
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.everything.sitting import measure_size
from benchmarks.everything.timing import print_table

NOT_TIMED = ["parcelwatch demo, whose data has one size", "parcelwatch test"]
SCALES = {"usual": 1, "large": 10}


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

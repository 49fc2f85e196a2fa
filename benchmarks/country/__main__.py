"""Imports, scores and queries a synthetic register through the real service."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.country.sittings import compare_workers, measure_service

SIZES = [100_000, 1_000_000]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.country", description=__doc__)
    parser.add_argument(
        "--parcels", type=int, nargs="+", default=SIZES, help="sizes to build; the last is queried"
    )
    parser.add_argument(
        "--home", type=Path, help="keep the last size here; if it is there already, only query it"
    )
    parser.add_argument("--only", default="", help="time the requests whose name has this pattern")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--amendments", action="store_true", help="time amendments, not requests")
    mode.add_argument("--workers", action="store_true", help="time a run on one worker and on two")
    asked = parser.parse_args()
    *smaller, largest = asked.parcels
    if asked.workers:
        compare_workers(largest, asked.home)
        return
    is_built = bool(asked.home and (asked.home / "postgres").exists())
    # Django connects to one service in a process, so each size gets a process.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        others = {
            count: processes.submit(measure_service, count).result()
            for count in ([] if is_built else smaller)
        }
    seconds = measure_service(
        largest,
        asked.home,
        requests=None if asked.amendments else asked.only,
        amendments=asked.amendments or not is_built,
    )
    for count, theirs in others.items():
        print(f"\n{largest:,} parcels against {count:,}")
        for stage, took_s in seconds.items():
            ratio = took_s / theirs[stage]
            print(f"{stage}: {took_s:.1f} s against {theirs[stage]:.1f} s, {ratio:.1f} times")


if __name__ == "__main__":
    main()

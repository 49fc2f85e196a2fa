"""Measure scoring's speed and memory on a synthetic register. Exits 1 if a target is missed."""

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from benchmarks.scoring.stopwatch import Usage, measure
from benchmarks.synthetic_register import Landscape, synthetic_claims, write_files
from parcelwatch.claims.nearest import nearest_peers
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.similarity import score_similarity

SMALL_PARCELS, SMALL_RUNS = 1_000, 3
USUAL = Landscape()
SHAPES = {
    "as in the other parts": USUAL,
    "each parcel has its own dates": Landscape(date_jitter_days=4),
    "300 crops": Landscape(crop_count=300),
    "500 parcels per km2": Landscape(parcels_per_km2=500),
    "0.1 parcels per km2": Landscape(parcels_per_km2=0.1),
    "altitude varies by 400 m": Landscape(relief_m=400),
}


class Benchmark:
    """Each part prints its figures, and says whether it met its targets."""

    def __init__(self, parcels: int, sample: int | None, folder: Path) -> None:
        self._parcels, self._sample, self._folder = parcels, sample, folder
        self._files = cache(self._write_files)
        self._check(SMALL_PARCELS)  # compiles the kernels

    def kernels(self) -> bool:
        from benchmarks.scoring.side_by_side import score_both_ways

        print(f"Similarity under all crops and nearest peers, {self._parcels:,} parcels")
        for load_kernels in score_similarity, nearest_peers:
            load_kernels(synthetic_claims(SMALL_PARCELS), Settings())
        ours, theirs, agreement = score_both_ways(synthetic_claims(self._parcels), self._sample)
        print(f"  Parcelwatch: {ours}\n  Baseline: {theirs}\n  {agreement}")
        return _target("times faster", theirs.total_s / ours.total_s, at_least=15)

    def check(self) -> bool:
        from benchmarks.scoring.side_by_side import baseline_check

        print(f"From files to file, {self._parcels:,} parcels")
        ours, files = self._check(self._parcels), self._files(self._parcels, USUAL)
        theirs = baseline_check(*files, self._folder / "baseline.csv", self._sample)
        print(f"  parcelwatch check: {ours}\n  Baseline and forest, start-up left out: {theirs}")
        return _target("times faster", theirs.total_s / ours.wall_s, at_least=8)

    def scale(self) -> bool:
        print("Ten times the parcels")
        usual, large = self._check(self._parcels), self._check(10 * self._parcels)
        print(f"  {self._parcels:,}: {usual}\n  {10 * self._parcels:,}: {large}")
        fits = _target("GB", large.peak_gb, at_most=4)
        return _target("times as long", large.wall_s / usual.wall_s, at_most=12) and fits

    def start(self) -> bool:
        print(f"From the shell, {SMALL_PARCELS:,} parcels")
        with tempfile.TemporaryDirectory() as empty:
            first = self._check(SMALL_PARCELS, environment={"NUMBA_CACHE_DIR": empty})
        print(f"  First run after installing: {first}")
        wall_s = statistics.median(self._check(SMALL_PARCELS).wall_s for _ in range(SMALL_RUNS))
        return _target(f"s, the median of {SMALL_RUNS} later runs", wall_s, at_most=5)

    def shapes(self) -> bool:
        count = self._parcels // 4
        print(f"Other inputs, {count:,} parcels")
        for name, landscape in SHAPES.items():
            print(f"  {name}: {self._check(count, landscape=landscape)}")
        print(f"  --preset paper: {self._check(count, '--preset', 'paper')}")
        return True

    def _check(
        self,
        count: int,
        *options: str,
        landscape: Landscape = USUAL,
        environment: Mapping[str, str] | None = None,
    ) -> Usage:
        program, output = Path(sys.executable).with_name("parcelwatch"), self._folder / "result.csv"
        files = self._files(count, landscape)
        return measure([program, "check", *files, "-o", output, *options], environment)

    def _write_files(self, count: int, landscape: Landscape) -> tuple[Path, Path]:
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        return write_files(synthetic_claims(count, landscape), folder)


PARTS: dict[str, Callable[[Benchmark], bool]] = {
    part.__name__: part
    for part in (
        Benchmark.kernels,
        Benchmark.check,
        Benchmark.scale,
        Benchmark.start,
        Benchmark.shapes,
    )
}


def _target(unit: str, value: float, *, at_least: float = 0, at_most: float = float("inf")) -> bool:
    met = at_least <= value <= at_most
    goal = f"at least {at_least}" if at_least else f"at most {at_most}"
    print(f"  {value:.2f} {unit}; target {goal}: {'met' if met else 'MISSED'}", flush=True)
    return met


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scoring", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="these parts")
    parser.add_argument("--parcels", type=int, default=100_000, help="the targets assume 100000")
    parser.add_argument(
        "--sample",
        type=int,
        metavar="N",
        help="time the baseline on N random parcels against the full register, "
        "and its forest on one fold, and scale both up",
    )
    options = parser.parse_args()
    print(
        f"Synthetic register; {len(os.sched_getaffinity(0))} cores; load {os.getloadavg()[0]:.1f}"
    )
    with tempfile.TemporaryDirectory(prefix="parcelwatch-benchmark-") as folder:
        benchmark = Benchmark(options.parcels, options.sample, Path(folder))
        met = [PARTS[part](benchmark) for part in options.only]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()

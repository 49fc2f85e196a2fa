"""Times the soil cycle methods on synthetic probes: `python -m benchmarks.soil_speed`."""

import argparse
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from itertools import cycle, islice

import pandas as pd

from parcelwatch.soil.cycle import Cycle, Method
from parcelwatch.soil.detect import find_cycles
from parcelwatch.soil.paper import paper_cycles
from parcelwatch.soil.series import probe_series
from parcelwatch.soil.synthetic import simulate_probe

START = datetime(2000, 1, 1, tzinfo=UTC)
PAPER_POINTS, POINTS_A_DAY = 66_638, 96
DISTINCT_PROBES = 8
Run = Callable[[pd.DataFrame], object]


def probe(seed: int, points: int) -> pd.DataFrame:
    """Three depths at each of `points` quarter hours."""
    return simulate_probe(seed, start=START, days=points / POINTS_A_DAY).frame


def lengthened(frame: pd.DataFrame, times: int) -> pd.DataFrame:
    """Other seeds of the same length follow, so that no stretch repeats exactly."""
    span = pd.Timedelta(minutes=15 * PAPER_POINTS)
    parts = [frame, *(probe(seed, PAPER_POINTS) for seed in range(1, times))]
    return pd.concat([part.assign(time=part.time + at * span) for at, part in enumerate(parts)])


def methods() -> dict[str, Run]:
    runs: dict[str, partial[list[Cycle]]] = {}
    for method in (Method.RULES, Method.DHC):
        runs[method] = partial(paper_cycles, method=method)
    for method in (Method.SSC, Method.TRP, Method.PRETRP):
        runs[f"{method}, one"] = partial(paper_cycles, method=method, alphabet=7, word_length=7)
        runs[f"{method}, ensemble"] = partial(paper_cycles, method=method)
    # Noise leaves few cycles to classify without the dead band, so both are timed.
    banded = {f"{name}, dead band": partial(run, dead_band=True) for name, run in runs.items()}
    return {"default": lambda frame: find_cycles(probe_series(frame)), **runs, **banded}


def milliseconds(run: Run, frame: pd.DataFrame, repeats: int) -> tuple[float, float]:
    """The best wall time, and the processor time of that run."""
    timings = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        run(frame)
        timings.append((1e3 * (time.perf_counter() - wall), 1e3 * (time.process_time() - cpu)))
    return min(timings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--probe-years", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    small = probe(0, PAPER_POINTS)
    large = lengthened(small, 10)
    print(f"{'ms':28}{PAPER_POINTS:>9,}{'CPU':>9}{10 * PAPER_POINTS:>9,}{'CPU':>9}")
    for name, run in methods().items():
        run(small)
        timings = [ms for f in (small, large) for ms in milliseconds(run, f, options.repeats)]
        print(f"{name:28}" + "".join(f"{ms:9.0f}" for ms in timings), flush=True)

    years = [probe(seed, 365 * POINTS_A_DAY) for seed in range(DISTINCT_PROBES)]
    wall, cpu = time.perf_counter(), time.process_time()
    for frame in islice(cycle(years), options.probe_years):
        find_cycles(probe_series(frame))
    print(
        f"{options.probe_years:,} probe-years, default: {time.perf_counter() - wall:.1f} s, "
        f"CPU {time.process_time() - cpu:.1f} s (target: 60 s for 1,000)"
    )


if __name__ == "__main__":
    main()

"""What is measured of each case, and the table of both sizes."""

import sys
from typing import NamedTuple

# CPU time is compared, since it depends less on what else the machine does.
LEAST_CPU_S, LEAST_RATIO, SLACK = 0.05, 2.0, 1.3


class Timing(NamedTuple):
    wall_s: float
    cpu_s: float
    size_bytes: int  # sent and answered, or of the files that a command names
    first_s: float | None = None
    queries: int | None = None
    fault: str = ""


Timings = dict[str, Timing]


def keep(timings: Timings, name: str, timing: Timing) -> None:
    timings[name] = timing
    progress = f"{timing.wall_s:8.3f} s {timing.cpu_s:8.3f} s of CPU  {name} {timing.fault}"
    print(progress, file=sys.stderr, flush=True)


def outgrows_its_answer(usual: Timing, large: Timing) -> bool:
    allowed = max(LEAST_RATIO, SLACK * large.size_bytes / max(usual.size_bytes, 1))
    return large.cpu_s > max(LEAST_CPU_S, allowed * usual.cpu_s)


def print_table(usual: Timings, large: Timings) -> None:
    print("Times in ms. `first` is the first request at the large size; later ones may use caches.")
    print("! marks CPU time that grows faster than the bytes sent and answered.\n")
    titles = "usual", "large", "ratio", "first", "CPU", "CPU", "ratio", "bytes x", "queries"
    print(" ", *(f"{title:>8}" for title in titles))
    for name in sorted(usual.keys() & large.keys(), key=lambda name: -large[name].wall_s):
        small, big = usual[name], large[name]
        cells = [
            *_compared(small.wall_s, big.wall_s),
            "" if big.first_s is None else f"{1000 * big.first_s:.0f}",
            *_compared(small.cpu_s, big.cpu_s),
            f"{big.size_bytes / small.size_bytes:.1f}" if small.size_bytes else "",
            "" if big.queries is None else f"{small.queries}/{big.queries}",
        ]
        mark = "!" if outgrows_its_answer(small, big) else " "
        print(mark, *(f"{cell:>8}" for cell in cells), "", name, big.fault or small.fault)
    for name in sorted(usual.keys() ^ large.keys()):
        print(f"Answered at one size only: {name}")


def _compared(usual_s: float, large_s: float) -> list[str]:
    return [f"{1000 * usual_s:.0f}", f"{1000 * large_s:.0f}", f"{large_s / usual_s:.1f}"]

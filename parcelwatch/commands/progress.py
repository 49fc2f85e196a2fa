"""Shows long work on stderr: a bar on a terminal, and plain lines anywhere else."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from parcelwatch.errors import PROBLEMS_IN_MESSAGE

PLAIN_STEPS = 4


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def show_progress() -> Iterator[Callable[[str, float], None]]:
    """Yields a function that takes the name of a stage and the share of it that is done."""
    if not sys.stderr.isatty():
        yield _plain_lines()
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda stage, share: bar.update(task, description=stage, completed=share)


@contextmanager
def announce_compiling() -> Iterator[None]:
    """Explains the pause while numba compiles kernels that are not yet in its cache."""
    from numba.core.event import Listener, install_listener

    class Announcer(Listener):
        announced = False

        def on_start(self, event: object) -> None:
            if not self.announced:
                self.announced = True
                say("Compiling for this machine. Later runs will start faster.")

        def on_end(self, event: object) -> None:
            pass

    with install_listener("numba:compile", Announcer()):
        yield


@contextmanager
def show_warnings() -> Iterator[Callable[[str], None]]:
    """Yields a function that takes a warning. They are shown when the work has succeeded."""
    warnings: list[str] = []
    yield warnings.append
    # The signals' few warnings come last, and must not drown in a register's repairs.
    half = PROBLEMS_IN_MESSAGE // 2
    if len(warnings) > PROBLEMS_IN_MESSAGE + 1:
        warnings[half:-half] = [f"... {len(warnings) - 2 * half:,} more ..."]
    for warning in warnings:
        say(f"Warning: {warning}")


def _plain_lines() -> Callable[[str, float], None]:
    shown = set()

    def show(stage: str, share: float) -> None:
        step = int(share * PLAIN_STEPS)
        if (stage, step) not in shown and step < PLAIN_STEPS:
            shown.add((stage, step))
            say(f"{stage}: {share:.0%}" if step else stage)

    return show

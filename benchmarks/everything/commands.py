"""Times each command from start to exit. Those that change data work on a restored backup."""

import re
import resource
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.everything.timing import Timing, Timings, keep
from benchmarks.live import run
from core.models import ApiKey
from monitoring.embedded.postgres import Postgres
from monitoring.embedded.valkey import Valkey
from tests.harness import orion
from tests.harness.service import Installation

CLAIMS, STATION = "{in}/parcels.gpkg {in}/signals.parquet", "--station {in}/station.json"
ON_FILES = [
    "--help",
    f"check {CLAIMS} -o {{out}}/verdicts.csv",
    f"crops {CLAIMS} -o {{out}}/matrix.csv",
    "groups {in}/parcels.gpkg {in}/groups.csv -o {out}/codes.csv",
    "extract {in}/parcels.gpkg {in}/scenes --offset 0 -o {out}/signals.csv",
    "readings {in}/station.csv -o {out}/readings.csv",
    f"frost forecast {{in}}/station.csv {STATION} -o {{out}}/frost.csv",
    f"frost backtest {{in}}/station.csv {STATION} --test-from {{day}} -o {{out}}/nights.csv",
    "soil cycles {in}/probe.csv -o {out}/cycles.csv",
    "soil schedule {in}/probe.csv -o {out}/schedule.csv",
    "soil backtest {in}/probe.csv --test-from {day} -o {out}/forecasts.csv",
    f"rust assess {{in}}/station.csv {STATION} --density 7000 -o {{out}}/rust.csv",
    "rust scheme",
]
BACKUP, RESTORE = "backup {out}/backup", "restore {out}/backup"
ON_THE_COPY = [
    "import parcels {in}/parcels.gpkg --org a",  # unchanged
    "import parcels {in}/parcels.gpkg --org new",
    "import signals {in}/signals.parquet --org new",
    "import groups {in}/groups.csv --org new",
    "import sites {in}/sites.csv --org new",
    "import scouting {in}/scouting.csv --org new",
    "import scenes {in}/scenes --offset 0 --org new",
    f"import readings {{in}}/station.csv {STATION} --org new",
    "import readings {in}/probe.csv --at 10,50 --timezone UTC --org new",
    "user add somebody --org a",
    "key list --org a",
    "key revoke {prefix} --org a",
    "key create --org a",
    "fiware connect {broker} --timezone UTC --org a",
    "fiware status --org a",
    "fiware disconnect {broker} --org a",
    "manage check",
]
WHILE_SERVING = "doctor"
BACKTEST_DAYS = 60


def time_commands(service: Installation, files: Path, only: re.Pattern[str]) -> Timings:
    timings = Timings()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        known = {
            "in": files,
            "out": scratch,
            "day": datetime.now(UTC).date() - timedelta(days=BACKTEST_DAYS),
            "broker": stack.enter_context(orion.serving()).url,
            "prefix": ApiKey.objects.earliest("pk").prefix,
        }

        def is_asked(*commands: str) -> bool:
            return any(only.search(_name(command)) for command in commands)

        def do(where: Installation, command: str, *, is_needed: bool = False) -> None:
            words = [word.format_map(known) for word in command.split()]
            if is_asked(command):
                keep(timings, _name(command), _timed(where, words))
            elif is_needed:
                run(where, *words)

        for command in ON_FILES:
            do(service, command)
        if not is_asked(BACKUP, RESTORE, *ON_THE_COPY, "serve", WHILE_SERVING):
            return timings
        copy = replace(service, home=scratch / "home")
        do(service, BACKUP, is_needed=True)
        do(copy, RESTORE, is_needed=True)
        for server in Postgres(copy.home), Valkey(copy.home):
            stack.enter_context(server.in_use())
        if is_asked("serve", WHILE_SERVING):
            start_s, start_cpu_s = time.perf_counter(), _children_cpu_s()
            with copy.serving():
                wall_s = time.perf_counter() - start_s
                do(copy, WHILE_SERVING)
            keep(timings, _name("serve"), Timing(wall_s, _children_cpu_s() - start_cpu_s, 0))
        for command in ON_THE_COPY:
            do(copy, command, is_needed=command == ON_THE_COPY[1])
    return timings


def _name(command: str) -> str:
    return "parcelwatch " + re.sub(r"\{(in|out)\}/", "", command)


def _children_cpu_s() -> float:
    """The database's share is not in it."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _timed(service: Installation, words: list[str]) -> Timing:
    start_s, start_cpu_s = time.perf_counter(), _children_cpu_s()
    done = service.cli(*words, timeout_s=3600)
    wall_s, cpu_s = time.perf_counter() - start_s, _children_cpu_s() - start_cpu_s
    size = sum(Path(word).stat().st_size for word in words if Path(word).is_file())
    said = (done.stderr or done.stdout).strip()
    fault = f"(exit {done.returncode}: {said[-200:]!r})" if done.returncode else ""
    return Timing(wall_s, cpu_s, size, fault=fault)

"""The `soil cycles`, `soil backtest` and `soil schedule` commands."""

from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from parcelwatch.claims.settings import Preset
from parcelwatch.commands.options import finite
from parcelwatch.commands.outputs import Output, Plot, require_outputs
from parcelwatch.commands.progress import announce_compiling, say, show_warnings
from parcelwatch.commands.reading_options import (
    Columns,
    DateOrder,
    Logger,
    PresetName,
    Readings,
    Timezone,
    Units,
    first_test_moment,
)
from parcelwatch.errors import InputError
from parcelwatch.soil.cycle import Method, Verdict

if TYPE_CHECKING:
    from parcelwatch.commands.soil_files import SoilFiles
    from parcelwatch.soil.forecast import Advice
    from parcelwatch.soil.plots import SoilSheet

app = typer.Typer(no_args_is_help=True, help="Judge irrigation cycles, and say when to water.")

RootDepth = Annotated[
    float | None, typer.Option(min=1, metavar="CM", callback=finite, help="Of the crop's roots.")
]
Line = Annotated[float | None, typer.Option(callback=finite, help="In the probe's unit.")]
SaxSize = Annotated[int | None, typer.Option(min=3, max=16, help="One classifier, no ensemble.")]


@app.command()
def cycles(
    readings: Readings,
    output: Output,
    preset: PresetName = Preset.DEFAULT,
    method: Annotated[Method | None, typer.Option(help="ssc under --preset paper.")] = None,
    alphabet: SaxSize = None,
    word_length: SaxSize = None,
    labels: Annotated[Path | None, typer.Option(help="Columns: time, verdict.")] = None,
    rain: Annotated[Path | None, typer.Option(help="A gauge's or station's readings.")] = None,
    irrigations: Annotated[Path | None, typer.Option(help="Columns: start, end.")] = None,
    root_depth: RootDepth = None,
    plot: Plot = None,
    timezone: Timezone = None,
    units: Units = None,
    columns: Columns = None,
    date_order: DateOrder = None,
) -> None:
    """Find each wetting, and judge whether roots drew the water down after it."""
    method = _method(preset, method, alphabet, word_length)
    if method != Method.DEFAULT and (rain or irrigations or root_depth):
        raise typer.BadParameter("the paper's methods take no rain, irrigations or root depth")
    require_outputs([output], plot, [readings, labels, rain, irrigations])
    from parcelwatch.commands.soil_files import SoilFiles
    from parcelwatch.readers.soil_records import Records
    from parcelwatch.soil.confusion import confusion
    from parcelwatch.soil.study import confusion_line, cycle_table, judge_probe

    files = SoilFiles(Logger(timezone, units, columns, date_order))
    probes = files.probes(readings)
    sheet = _sheet(files, probes) if plot else None
    with show_warnings() as warn:
        records = Records(probes, timezone, date_order, warn)
        known = records.labels(labels) if labels else {}
        logged = records.irrigations(irrigations) if irrigations else {}
    rain_mm = files.rain(rain) if rain else None
    judged = {}
    with announce_compiling():
        for probe, frame in probes.items():
            one = judged[probe] = judge_probe(
                frame,
                method,
                root_depth_cm=root_depth,
                rain=rain_mm,
                irrigations=logged.get(probe),
                labels=known.get(probe),
                alphabet=alphabet,
                word_length=word_length,
                dead_band=preset != Preset.PAPER,
            )
            counts = Counter(cycle.verdict for cycle in one.cycles)
            tally = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict)
            say(f"{probe}: {tally if one.cycles else f'no cycles. {one.why_none}'}")
            if sheet:
                sheet.add_cycles(probe, one)
    if sheet and plot:
        sheet.save(plot)
    files.write(cycle_table(judged), output)
    for probe in sorted(known):
        typer.echo(f"{probe}: {confusion_line(confusion(judged[probe].cycles, known[probe]))}")
    if known and method in (Method.DHC, Method.SSC):
        say("The valid labels were also this method's references, so the figures flatter it.")


@app.command()
def backtest(
    readings: Readings,
    test_from: Annotated[
        str, typer.Option(metavar="DATE", help="The first day, or time, in --timezone or UTC.")
    ],
    output: Output,
    preset: PresetName = Preset.DEFAULT,
    root_depth: RootDepth = None,
    plot: Plot = None,
    timezone: Timezone = None,
    units: Units = None,
    columns: Columns = None,
    date_order: DateOrder = None,
) -> None:
    """Forecast the root zone from every hour after a date, from earlier readings only."""
    require_outputs([output], plot, [readings])
    from parcelwatch.commands.soil_files import SoilFiles
    from parcelwatch.soil.series import probe_series
    from parcelwatch.soil.study import backtest_table

    files = SoilFiles(Logger(timezone, units, columns, date_order))
    start = first_test_moment(test_from, files.zone)
    probes = files.probes(readings)
    sheet = _sheet(files, probes) if plot else None
    if (last := max(frame["time"].max() for frame in probes.values())) < start:
        raise InputError(str(readings), f"it ends at {files.spell(last)}, before --test-from")
    if preset == Preset.PAPER:
        say("Warning: the paper has no forecast, so this is the default one")
    with announce_compiling():
        table = backtest_table(probes, start, root_depth_cm=root_depth)
    for probe in sorted(probes.keys() - set(table["probe_id"].unique())):
        say(f"{probe}: no forecasts. Its readings are too few, unchanging or before --test-from.")
    if sheet and plot:
        for probe, frame in probes.items():
            series = probe_series(frame, root_depth_cm=root_depth)
            sheet.add_backtest(probe, series, table[table["probe_id"] == probe])
        sheet.save(plot)
    files.write(table, output)


@app.command()
def schedule(
    readings: Readings,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The forecast, as .csv or .parquet.")
    ] = None,
    full: Line = None,
    refill: Line = None,
    wilting: Line = None,
    preset: PresetName = Preset.DEFAULT,
    root_depth: RootDepth = None,
    plot: Plot = None,
    timezone: Timezone = None,
    units: Units = None,
    columns: Columns = None,
    date_order: DateOrder = None,
) -> None:
    """Say when to water next, as of each probe's last reading."""
    given = [line for line in (wilting, refill, full) if line is not None]
    if any(lower >= upper for lower, upper in pairwise(given)):
        raise typer.BadParameter("--wilting, --refill and --full must rise in that order")
    require_outputs([output], plot, [readings])
    from parcelwatch.commands.soil_files import SoilFiles
    from parcelwatch.soil.forecast import advise
    from parcelwatch.soil.study import judge_probe, schedule_table

    files = SoilFiles(Logger(timezone, units, columns, date_order))
    probes = files.probes(readings)
    sheet = _sheet(files, probes) if plot else None
    method, advice = _method(preset, None, None, None), {}
    with announce_compiling():
        for probe, frame in probes.items():
            one = judge_probe(frame, method, root_depth_cm=root_depth, dead_band=False)
            last = frame["time"].max().to_pydatetime()
            advice[probe] = advise(
                one.series, one.cycles, now=last, full=full, refill=refill, wilting=wilting
            )
            typer.echo("\n  ".join(_advice_lines(probe, advice[probe], last, files)))
            if sheet:
                sheet.add_cycles(probe, one, advice[probe])
    if sheet and plot:
        sheet.save(plot)
    if output:
        files.write(schedule_table(advice), output)


def _method(
    preset: Preset, method: Method | None, alphabet: int | None, word_length: int | None
) -> Method:
    if preset == Preset.PAPER and method == Method.DEFAULT:
        raise typer.BadParameter("--preset paper takes one of the paper's methods")
    method = method or (Method.SSC if preset == Preset.PAPER else Method.DEFAULT)
    if (alphabet is None) != (word_length is None):
        raise typer.BadParameter("give --alphabet and --word-length together")
    if alphabet and method not in (Method.SSC, Method.TRP, Method.PRETRP):
        raise typer.BadParameter("--alphabet and --word-length need --method ssc, trp or pretrp")
    return method


def _sheet(files: "SoilFiles", probes: Collection[str]) -> "SoilSheet":
    from parcelwatch.soil.plots import MAX_PROBES, SoilSheet

    if len(probes) > MAX_PROBES:
        raise typer.BadParameter(f"--plot draws at most {MAX_PROBES} probes, not {len(probes):,}")
    return SoilSheet(files.zone)


def _advice_lines(probe: str, advice: "Advice", last: datetime, files: "SoilFiles") -> list[str]:
    from parcelwatch.soil.forecast import SENTENCES

    def level(value: float | None, source: str = "") -> str:
        return "unknown" if value is None else f"{value:.4g}{source and f' ({source})'}"

    old = " (over a day ago: this is no advice for today)"
    lines = [
        f"{probe}, as of {files.spell(last)}{old * (datetime.now(UTC) - last > timedelta(1))}",
        f"Root zone: {level(advice.moisture)}",
        f"Full line: {level(advice.full, advice.full_source)}",
        f"Refill line: {level(advice.refill, advice.refill_source)}",
    ]
    if advice.forecast and advice.low and advice.high:
        for at in range(23, len(advice.forecast), 24):
            band = f"{level(advice.low[at])} to {level(advice.high[at])}"
            lines.append(f"In {at + 1} hours without water: {level(advice.forecast[at], band)}")
    if advice.next_irrigation and advice.next_irrigation <= last:
        lines.append("Next irrigation: due already")
    elif advice.next_irrigation and advice.earliest:
        latest = files.spell(advice.latest) if advice.latest else "over two weeks ahead"
        span = f"{files.spell(advice.earliest)} to {latest}"
        lines.append(f"Next irrigation: {files.spell(advice.next_irrigation)} ({span})")
    else:
        lines.append(f"Next irrigation: unknown. {SENTENCES[advice.why_unknown]}")
    return lines

"""The `rust assess` and `rust scheme` commands."""

import json
import math
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from parcelwatch.claims.settings import Preset
from parcelwatch.commands.outputs import Output, Plot, require_outputs
from parcelwatch.commands.progress import announce_compiling, say, show_warnings
from parcelwatch.commands.reading_options import (
    Columns,
    DateOrder,
    Logger,
    PresetName,
    Timezone,
    Units,
)
from parcelwatch.errors import InputError
from parcelwatch.weather.station import read_station

if TYPE_CHECKING:
    import pandas as pd

    from parcelwatch.rust.scheme import Scheme

MAX_YEARS, FIRST_YEAR, LAST_YEAR = 30, 1900, 2200
ANSWERS = {"yes": 1, "no": 0}

app = typer.Typer(no_args_is_help=True, help="Rate how far conditions favour coffee rust.")


@app.command()
def assess(
    output: Output,
    readings: Annotated[
        Path | None, typer.Argument(help="A logger's export, or the clean form.")
    ] = None,
    station_file: Annotated[
        Path | None, typer.Option("--station", help="JSON with latitude, longitude, timezone.")
    ] = None,
    density: Annotated[float | None, typer.Option(min=1, max=100_000, help="Plants/ha.")] = None,
    shade: Annotated[float | None, typer.Option(min=0, max=100, help="Percent.")] = None,
    ph: Annotated[float | None, typer.Option(min=2, max=11, help="Of the soil.")] = None,
    answers: Annotated[
        list[str] | None,
        typer.Option("--answer", metavar="KEY=yes|no", help="A bit that no figure settles."),
    ] = None,
    day: Annotated[
        datetime | None, typer.Option("--date", formats=["%Y-%m-%d"], help="Rate this day only.")
    ] = None,
    scheme_file: Annotated[
        Path | None, typer.Option("--scheme", help="Your own attributes and codebook, as JSON.")
    ] = None,
    preset: PresetName = Preset.DEFAULT,
    plot: Plot = None,
    timezone: Timezone = None,
    units: Units = None,
    columns: Columns = None,
    date_order: DateOrder = None,
) -> None:
    """Rate each day of the readings, or one day from site values and answers alone."""
    from parcelwatch.rust.assess import assess_days
    from parcelwatch.rust.assess_scheme_file import read_scheme
    from parcelwatch.rust.scheme import SchemeError, default_scheme
    from parcelwatch.writers import write_table

    given = {"density": density, "shade": shade, "ph": ph}
    site = {name: value for name, value in given.items() if value is not None}
    if any(map(math.isnan, site.values())):
        raise typer.BadParameter("leave out a site value that is unknown")
    if day and not FIRST_YEAR <= day.year <= LAST_YEAR:
        raise typer.BadParameter(f"years run from {FIRST_YEAR} to {LAST_YEAR}", param_hint="--date")
    require_outputs([output], plot, [readings, station_file, scheme_file])
    paper = preset == Preset.PAPER
    scheme = read_scheme(scheme_file) if scheme_file else default_scheme(paper)
    bits = _answers(scheme, answers or [])
    station = read_station(station_file) if station_file else None
    zone = station.timezone if station else timezone and _zone(timezone)
    hours = None
    if readings:
        if not zone:
            raise InputError(str(readings), "days are local: give --station or --timezone")
        hours = _hours(readings, Logger(timezone or zone, units, columns, date_order), zone)
    first, last = (day.date(), day.date()) if day else _span(hours, zone or None)
    try:
        table = assess_days(
            scheme,
            first,
            last,
            hours=hours,
            timezone=zone or "UTC",
            site=site,
            answers=bits,
            paper=paper,
        )
    except SchemeError as error:
        raise InputError(str(scheme_file), str(error)) from None
    if plot:
        from parcelwatch.rust.assess_plot import RustSheet

        sheet = RustSheet()
        sheet.add_season(station.name if station else "Coffee rust", scheme, table)
        sheet.save(plot)
    write_table(table, output)
    for warning in scheme.warnings:
        say(f"Warning: {warning}")
    say(f"Wrote {output}. Rows: {len(table):,}")
    say(f"{last}. {table['reason'].iloc[-1]}")


@app.command("scheme")
def print_scheme(preset: PresetName = Preset.DEFAULT) -> None:
    """Print the built-in scheme as JSON, to edit for --scheme."""
    from parcelwatch.rust.scheme import default_scheme

    print(json.dumps(default_scheme(preset == Preset.PAPER).to_json(), indent=2))


def _answers(scheme: "Scheme", pairs: list[str]) -> dict[str, int]:
    keys = [each.key for each in scheme.active]
    bits: dict[str, int] = {}
    for pair in pairs:
        key, _, answer = map(str.strip, pair.lower().partition("="))
        if key not in keys or answer not in ANSWERS:
            cause = f"{pair!r} is not KEY=yes or KEY=no, with a key from {', '.join(keys)}"
            raise typer.BadParameter(cause, param_hint="'--answer'")
        if bits.setdefault(key, ANSWERS[answer]) != ANSWERS[answer]:
            raise typer.BadParameter(f"{key} is both yes and no", param_hint="'--answer'")
    return bits


def _zone(timezone: str) -> str:
    import pandas as pd

    try:
        pd.Timestamp.now(timezone)
    except (KeyError, ValueError, OSError):
        cause = f"{timezone!r} is not a zone such as America/Bogota or -05:00"
        raise typer.BadParameter(cause, param_hint="'--timezone'") from None
    return timezone


def _span(hours: "pd.DataFrame | None", zone: str | None) -> tuple[date, date]:
    import pandas as pd

    moments = [pd.Timestamp.now(zone)] if hours is None else hours.index.tz_convert(zone)
    return moments[0].date(), moments[-1].date()


def _hours(path: Path, logger: Logger, local_zone: str) -> "pd.DataFrame":
    from parcelwatch.rust.assess import local_hours

    with show_warnings() as warn, announce_compiling():
        table = logger.read(path, "station", warn)
        first, last = table.frame["time"].min().year, table.frame["time"].max().year
        if last - first > MAX_YEARS:
            cause = f"the times run from {first} to {last}; the limit is {MAX_YEARS} years"
            raise InputError(table.name, cause)
        return local_hours(table.frame, local_zone)

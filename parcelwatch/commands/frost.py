"""The `frost forecast` and `frost backtest` commands."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from parcelwatch.claims.settings import Preset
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
from parcelwatch.frost.critical import STAGES, critical_c
from parcelwatch.weather.station import Station, read_station

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer(no_args_is_help=True, help="Forecast frost from a weather station's readings.")

StationFile = Annotated[
    Path, typer.Option("--station", help="JSON with name, latitude, longitude, altitude, timezone.")
]
Neighbours = Annotated[int, typer.Option(min=1, max=100, help="The k of --preset paper.")]


@app.command()
def forecast(
    readings: Readings,
    station_file: StationFile,
    output: Output,
    crop: Annotated[str | None, typer.Option(help="With --stage: warn of damage to it.")] = None,
    stage: Annotated[str | None, typer.Option(help="Such as 'full bloom'.")] = None,
    open_meteo: Annotated[
        bool, typer.Option("--open-meteo", help="Send the station's place to Open-Meteo.")
    ] = False,
    preset: PresetName = Preset.DEFAULT,
    neighbours: Neighbours = 1,
    plot: Plot = None,
    timezone: Timezone = None,
    units: Units = None,
    columns: Columns = None,
    date_order: DateOrder = None,
) -> None:
    """Forecast the 24 hours after the last reading, and the night's minimum."""
    paper, critical = preset == Preset.PAPER, _critical_c(crop, stage)
    if paper and (open_meteo or crop):
        raise typer.BadParameter("--preset paper takes neither --open-meteo nor --crop")
    require_outputs([output], plot, [readings, station_file])
    station = read_station(station_file)
    logger = Logger(timezone or station.timezone, units, columns, date_order)
    with _reading(readings, logger) as frame:
        from parcelwatch.frost.study import forecast_readings
        from parcelwatch.frost.summary import forecast_lines

        outlook = _outlook(station, frame) if open_meteo else None
        latest = forecast_readings(frame, station, paper=paper, k=neighbours, outlook=outlook)
        if plot:
            from parcelwatch.frost.plots import FrostSheet

            sheet = FrostSheet()
            sheet.add_forecast(station, latest, critical)
            sheet.save(plot)
        _write(latest.table, station, output)
    say("\n".join(forecast_lines(latest, station.timezone, critical, datetime.now(UTC))))


@app.command()
def backtest(
    readings: Readings,
    station_file: StationFile,
    test_from: Annotated[
        str, typer.Option(metavar="DATE", help="The first day, or time, in the station's zone.")
    ],
    output: Output,
    preset: PresetName = Preset.DEFAULT,
    neighbours: Neighbours = 1,
    plot: Plot = None,
    timezone: Timezone = None,
    units: Units = None,
    columns: Columns = None,
    date_order: DateOrder = None,
) -> None:
    """Forecast from every hour after a date, from earlier readings only, and show the errors."""
    paper = preset == Preset.PAPER
    require_outputs([output], plot, [readings, station_file])
    station = read_station(station_file)
    start = first_test_moment(test_from, ZoneInfo(station.timezone))
    logger = Logger(timezone or station.timezone, units, columns, date_order)
    with _reading(readings, logger) as frame:
        from parcelwatch.frost.study import backtest_readings, errors_by_lead
        from parcelwatch.frost.summary import backtest_lines

        say("Training and forecasting")
        table = backtest_readings(frame, station, start, paper=paper, k=neighbours)
        if plot:
            from parcelwatch.frost.plots import FrostSheet

            sheet = FrostSheet()
            sheet.add_backtest(station, table)
            sheet.save(plot)
        _write(table.drop(columns=["observed", "persistence"]), station, output)
    say("\n".join(backtest_lines(errors_by_lead(table), paper=paper)))


@contextmanager
def _reading(path: Path, logger: Logger) -> Iterator["pd.DataFrame"]:
    """Yields the readings, and names their file in what they turn out to be unfit for."""
    from parcelwatch.frost.study import UnfitReadingsError

    with show_warnings() as warn, announce_compiling():
        table = logger.read(path, "station", warn)
        try:
            yield table.frame
        except UnfitReadingsError as error:
            raise InputError(table.name, str(error)) from None


def _critical_c(crop: str | None, stage: str | None) -> float | None:
    if crop is None and stage is None:
        return None
    crop = (crop or "").strip().lower().replace(" ", "_")
    if crop not in STAGES:
        raise typer.BadParameter(f"choose one of {', '.join(STAGES)}", param_hint="'--crop'")
    critical = critical_c(crop, (stage or "").strip().lower().replace("_", " "))
    if critical is None:
        raise typer.BadParameter(f"choose one of {', '.join(STAGES[crop])}", param_hint="'--stage'")
    return critical


def _outlook(station: Station, readings: "pd.DataFrame") -> "pd.DataFrame | None":
    from parcelwatch.weather.open_meteo import FREE_URL, OpenMeteoError, fetch_outlook

    try:
        outlook = fetch_outlook(
            station,
            url=os.environ.get("PARCELWATCH_OPEN_METEO_URL", FREE_URL),
            api_key=os.environ.get("PARCELWATCH_OPEN_METEO_KEY"),
        )
    except OpenMeteoError as error:
        say(f"Warning: {error}; forecasting without it")
        return None
    if readings["time"].max() < outlook.index[0]:
        say("Warning: the readings end before Open-Meteo's hours begin; forecasting without it")
        return None
    say("Weather data by Open-Meteo.com, CC BY 4.0")
    return outlook


def _write(table: "pd.DataFrame", station: Station, output: Path) -> None:
    from parcelwatch.writers import write_table

    codes, moments = table["issued"].factorize()
    texts = moments.tz_convert(station.timezone).map(datetime.isoformat)
    write_table(table.assign(issued=texts[codes]).round(3), output)
    say(f"Wrote {output}. Rows: {len(table):,}")

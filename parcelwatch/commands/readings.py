"""The `readings` command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from parcelwatch.commands.progress import say, show_warnings
from parcelwatch.commands.reading_options import (
    Columns,
    DateOrder,
    Timezone,
    Units,
    column_map,
    unit_map,
)
from parcelwatch.errors import InputError

TABLE_SUFFIXES = (".csv", ".parquet")
NAMED_COLUMNS = 30


def readings(
    file: Annotated[Path, typer.Argument(help="A logger's export, or a table of readings.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv or .parquet file.")],
    timezone: Timezone = None,
    unit: Units = None,
    column: Columns = None,
    date_order: DateOrder = None,
    kind: Annotated[
        Literal["station", "probe"] | None,
        typer.Option(help="Keep only the weather, or only the soil."),
    ] = None,
) -> None:
    """Turn a weather station's or soil probe's file into the clean form."""
    import numpy as np

    from parcelwatch.readers.loggers import read_readings
    from parcelwatch.readers.report import quoted
    from parcelwatch.writers import require_writable, write_table

    if output.suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(str(output), "the output's name must end in .csv or .parquet")
    require_writable(output, inputs=[file])
    table = read_readings(
        file,
        timezone=timezone,
        units=unit_map(unit),
        kind=kind,
        columns=column_map(column),
        date_order=date_order,
    )
    frame = table.frame
    if output.suffix.lower() == ".csv":
        utc = np.datetime_as_string(frame["time"].to_numpy("datetime64[s]"))
        frame = frame.assign(time=np.char.add(utc, "+00:00"))
    write_table(frame, output)

    with show_warnings() as warn:
        for warning in table.warnings:
            warn(warning.describe(table.name))
    if table.unread_columns:
        say(f"Columns not read: {', '.join(map(quoted, table.unread_columns[:NAMED_COLUMNS]))}")
    say(f"Wrote {output}. Readings: {len(frame):,}; columns: {', '.join(frame.columns)}")

"""The `readings` command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from parcelwatch.commands.outputs import Output, require_outputs
from parcelwatch.commands.progress import say, show_warnings
from parcelwatch.commands.reading_options import Columns, DateOrder, Logger, Timezone, Units

NAMED_COLUMNS = 30


def readings(
    file: Annotated[Path, typer.Argument(help="A logger's export, or a table of readings.")],
    output: Output,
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

    from parcelwatch.readers.report import quoted
    from parcelwatch.writers import write_table

    require_outputs([output], None, [file])
    with show_warnings() as warn:
        table = Logger(timezone, unit, column, date_order).read(file, kind, warn)
        frame = table.frame
        if output.suffix.lower() == ".csv":
            utc = np.datetime_as_string(frame["time"].to_numpy("datetime64[s]"))
            frame = frame.assign(time=np.char.add(utc, "+00:00"))
        write_table(frame, output)
    if table.unread_columns:
        say(f"Columns not read: {', '.join(map(quoted, table.unread_columns[:NAMED_COLUMNS]))}")
    say(f"Wrote {output}. Readings: {len(frame):,}; columns: {', '.join(frame.columns)}")

"""Checks the files that a command will write, before its work starts."""

from pathlib import Path

import typer

from parcelwatch.errors import InputError

TABLES, FIGURES = (".csv", ".parquet"), (".png", ".svg", ".pdf")


def require_outputs(
    tables: list[Path | None], plot: Path | None, inputs: list[Path | None]
) -> None:
    from parcelwatch.writers import require_writable

    paths = list(filter(None, tables))
    if len({path.resolve() for path in paths}) < len(paths):
        raise typer.BadParameter("each output needs a file of its own")
    for path, endings in [*((path, TABLES) for path in paths), (plot, FIGURES)]:
        if path and path.suffix.lower() not in endings:
            raise InputError(str(path), f"the name must end in one of {', '.join(endings)}")
    for path in paths:
        require_writable(path, inputs=filter(None, inputs))
    if plot and plot.is_dir():
        raise InputError(str(plot), "this is a folder; name a file for the plot")
    if plot and not plot.parent.is_dir():
        raise InputError(str(plot), f"there is no folder {plot.parent}")

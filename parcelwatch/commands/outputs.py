"""The files that a command will write, and their check before its work starts."""

from pathlib import Path
from typing import Annotated

import typer

TABLES, FIGURES = (".csv", ".parquet"), (".png", ".svg", ".pdf")

Output = Annotated[Path, typer.Option("--output", "-o", help="A .csv or .parquet file.")]
Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="A .png, .svg or .pdf file.")]


def require_outputs(
    tables: list[Path | None], plot: Path | None, inputs: list[Path | None]
) -> None:
    from parcelwatch.writers import require_writable

    paths = list(filter(None, tables))
    if len({path.resolve() for path in paths}) < len(paths):
        raise typer.BadParameter("each output needs a file of its own")
    for path, endings in [*((path, TABLES) for path in paths), (plot, FIGURES)]:
        if path:
            require_writable(path, inputs=filter(None, inputs), endings=endings)

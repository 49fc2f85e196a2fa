"""Options that mean the same to every command that reads parcels or signals."""

from typing import Annotated

import typer

IdColumn = Annotated[str | None, typer.Option(help="The column of parcel ids.")]
CropColumn = Annotated[str | None, typer.Option(help="The column of claimed crops.")]
Crs = Annotated[
    str | None, typer.Option(help="The parcels' CRS, such as EPSG:25832, over the file's own.")
]
Layer = Annotated[str | None, typer.Option(help="The layer, in a file with several.")]
Season = Annotated[
    int | None, typer.Option(metavar="YEAR", help="The harvest year of claims that name none.")
]
SeasonStart = Annotated[
    str | None,
    typer.Option(metavar="MM-DD", help="The day on which to cut signals of several years."),
]

"""Options that mean the same to every command that reads parcels or signals."""

import math
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from parcelwatch.claims.settings import Preset
from parcelwatch.seasons import parse_season_start


def parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date such as 2024-06-30") from None


def finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("give a number")
    return value


def month_and_day(text: str | None) -> tuple[int, int] | None:
    """The value of a `SeasonStart`."""
    try:
        return None if text is None else parse_season_start(text)
    except ValueError:
        raise typer.BadParameter(
            f"{text!r} is not a month and day such as 09-01", param_hint="'--season-start'"
        ) from None


Parcels = Annotated[
    Path, typer.Argument(help="GeoPackage, GeoJSON, Shapefile, GeoParquet, GML, KML or CSV.")
]
Signals = Annotated[Path, typer.Argument(help="NDVI by parcel and date, in CSV, Excel or Parquet.")]
Until = Annotated[
    date | None,
    typer.Option(parser=parse_day, metavar="DATE", help="Use no observation after this day."),
]
PresetName = Annotated[Preset, typer.Option(help="'paper' scores as the published method does.")]
KeepOutliers = Annotated[bool, typer.Option("--keep-outliers", help="Turn the cloud filter off.")]
Groups = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Compare by group: a crop,group table or an HCAT mapping."),
]
Hcat = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The HCAT taxonomy, for --hcat-level.")
]
HcatLevel = Annotated[int | None, typer.Option(help="Roll HCAT codes up to this level.")]
IdColumn = Annotated[
    str | None, typer.Option(help="The column of parcel ids; fid for the file's row ids.")
]
CropColumn = Annotated[str | None, typer.Option(help="The column of claimed crops.")]
Crs = Annotated[
    str | None,
    typer.Option(
        help="The parcels' CRS, such as EPSG:25832, over the file's own. Add :yx for swapped axes."
    ),
]
Layer = Annotated[str | None, typer.Option(help="The layer, in a file with several.")]
Season = Annotated[
    int | None, typer.Option(metavar="YEAR", help="The harvest year of claims that name none.")
]
SeasonStart = Annotated[
    str | None,
    typer.Option(metavar="MM-DD", help="The day on which to cut signals of several years."),
]

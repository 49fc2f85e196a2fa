"""The `check` command."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from parcelwatch.claims.settings import Preset
from parcelwatch.commands import options
from parcelwatch.commands.progress import say, show_progress
from parcelwatch.errors import PROBLEMS_IN_MESSAGE
from parcelwatch.seasons import parse_season_start


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date such as 2024-06-30") from None


def _month_and_day(text: str | None) -> tuple[int, int] | None:
    try:
        return None if text is None else parse_season_start(text)
    except ValueError:
        raise typer.BadParameter(
            f"{text!r} is not a month and day such as 09-01", param_hint="'--season-start'"
        ) from None


def check(
    parcels: Annotated[
        Path, typer.Argument(help="GeoPackage, GeoJSON, Shapefile (also zipped) or GeoParquet.")
    ],
    signals: Annotated[Path, typer.Argument(help="CSV or Parquet with parcel_id, date and ndvi.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .parquet, .gpkg or .geojson file.")
    ],
    until: Annotated[
        date | None,
        typer.Option(parser=_day, metavar="DATE", help="Use no observation after this day."),
    ] = None,
    preset: Annotated[
        Preset, typer.Option(help="'paper' scores as the published method does.")
    ] = Preset.DEFAULT,
    id_column: options.IdColumn = None,
    crop_column: options.CropColumn = None,
    crs: options.Crs = None,
    layer: options.Layer = None,
    season: options.Season = None,
    season_start: options.SeasonStart = None,
) -> None:
    """Score every crop claim against its neighbours, from files alone."""
    start = _month_and_day(season_start)

    from parcelwatch.check import check as check_claims
    from parcelwatch.claims.season import Verdict
    from parcelwatch.writers import require_writable, write_table

    require_writable(output, inputs=[parcels, signals])
    warnings: list[str] = []
    with show_progress() as progress:
        result = check_claims(
            parcels,
            signals,
            until=until,
            preset=preset,
            id_column=id_column,
            crop_column=crop_column,
            crs=crs,
            layer=layer,
            season=season,
            season_start=start,
            progress=progress,
            warn=warnings.append,
        )
        progress("Writing", 0)
        write_table(result, output)

    # The signals' few warnings come last, and must not drown in a register's repairs.
    half = PROBLEMS_IN_MESSAGE // 2
    if len(warnings) > PROBLEMS_IN_MESSAGE + 1:
        warnings[half:-half] = [f"... {len(warnings) - 2 * half:,} more ..."]
    for warning in warnings:
        say(f"Warning: {warning}")
    counts = ", ".join(
        f"{(result['verdict'] == verdict).sum():,} {verdict.replace('_', ' ')}"
        for verdict in Verdict
    )
    say(f"Wrote {len(result):,} {'claim' if len(result) == 1 else 'claims'} to {output}: {counts}")

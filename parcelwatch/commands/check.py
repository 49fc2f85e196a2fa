"""The `check` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from parcelwatch.claims.settings import Preset
from parcelwatch.commands import options
from parcelwatch.commands.progress import announce_compiling, say, show_progress, show_warnings


def _also(what: str) -> Any:
    return typer.Option(metavar="FILE", help=what, rich_help_panel="Also write, as CSV or Parquet")


def check(
    parcels: options.Parcels,
    signals: options.Signals,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .parquet, .gpkg or .geojson file.")
    ],
    until: options.Until = None,
    preset: options.PresetName = Preset.DEFAULT,
    keep_outliers: options.KeepOutliers = False,
    id_column: options.IdColumn = None,
    crop_column: options.CropColumn = None,
    crs: options.Crs = None,
    layer: options.Layer = None,
    season: options.Season = None,
    season_start: options.SeasonStart = None,
    groups: options.Groups = None,
    hcat: options.Hcat = None,
    hcat_level: options.HcatLevel = None,
    markers: Annotated[Path | None, _also("Mowing, harvest and the rest, one to a row.")] = None,
    outliers: Annotated[Path | None, _also("The observations taken for cloud.")] = None,
    training_set: Annotated[Path | None, _also("The claims that are fit to train on.")] = None,
    dropped: Annotated[Path | None, _also("The claims that are not, with reasons.")] = None,
) -> None:
    """Score every crop claim against its neighbours, from files alone."""
    start = options.month_and_day(season_start)

    from parcelwatch.check import Findings, examine
    from parcelwatch.claims.season import Verdict
    from parcelwatch.writers import require_writable, write_table

    asked = {
        Findings.markers: markers,
        Findings.outliers: outliers,
        Findings.training_set: training_set,
        Findings.dropped: dropped,
    }
    extras = {table: path for table, path in asked.items() if path}
    outputs = [output, *extras.values()]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise typer.BadParameter("each output needs a file of its own")
    for path in outputs:
        require_writable(path, inputs=filter(None, [parcels, signals, groups, hcat]))
        if path != output and path.suffix.lower() not in (".csv", ".parquet"):
            raise typer.BadParameter(f"{path} holds no outlines; name a .csv or .parquet file")
    with show_warnings() as warn, show_progress() as progress, announce_compiling():
        findings = examine(
            parcels,
            signals,
            until=until,
            preset=preset,
            keep_outliers=keep_outliers,
            id_column=id_column,
            crop_column=crop_column,
            crs=crs,
            layer=layer,
            season=season,
            season_start=start,
            groups=groups,
            hcat=hcat,
            hcat_level=hcat_level,
            progress=progress,
            warn=warn,
        )
        progress("Writing", 0)
        result = findings.claims()
        write_table(result, output)
        for table, path in extras.items():
            write_table(table(findings), path)

    counts = ", ".join(
        f"{(result['verdict'] == verdict).sum():,} {verdict.replace('_', ' ')}"
        for verdict in Verdict
    )
    say(f"Wrote {len(result):,} {'claim' if len(result) == 1 else 'claims'} to {output}: {counts}")

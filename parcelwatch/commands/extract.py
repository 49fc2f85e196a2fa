"""The `extract` command."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from parcelwatch.commands import options, scene_options
from parcelwatch.commands.outputs import Output
from parcelwatch.commands.progress import announce_compiling, say, show_progress, show_warnings


def extract(
    parcels: options.Parcels,
    scenes: scene_options.Scenes,
    output: Output,
    buffer: scene_options.Buffer = None,
    keep_classes: scene_options.KeepClasses = None,
    start: Annotated[date | None, scene_options.date_option("--from", "The first day.")] = None,
    end: Annotated[date | None, scene_options.date_option("--to", "The last day.")] = None,
    dem: scene_options.Dem = None,
    parcels_out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write the register, with altitudes, for `check`."),
    ] = None,
    chips: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write a PNG of each observation.")
    ] = None,
    collection: scene_options.Collection = None,
    mask: scene_options.Mask = None,
    bands: scene_options.Bands = None,
    day: scene_options.Day = None,
    offset: scene_options.Offset = None,
    id_column: options.IdColumn = None,
    crop_column: options.CropColumn = None,
    crs: options.Crs = None,
    layer: options.Layer = None,
) -> None:
    """Measure each parcel's NDVI in satellite scenes. An interrupted run resumes."""
    classes = None if keep_classes is None else scene_options.class_numbers(keep_classes)
    if start and end and start > end:
        raise typer.BadParameter("--from is after --to")

    from parcelwatch.imagery.extract import extract_signals
    from parcelwatch.imagery.layers import LAND_CLASSES

    with show_warnings() as warn, show_progress() as progress, announce_compiling():
        count = extract_signals(
            parcels,
            scenes,
            output,
            buffer_m=buffer,
            keep_classes=classes or LAND_CLASSES,
            dem=dem,
            chips=chips,
            parcels_out=parcels_out,
            id_column=id_column,
            crop_column=crop_column,
            crs=crs,
            layer=layer,
            progress=progress,
            warn=warn,
            start=start,
            end=end,
            collection=collection,
            mask=mask,
            bands=bands,
            day=day,
            offset=offset,
        )
    say(f"Wrote {count:,} {'row' if count == 1 else 'rows'} to {output}")

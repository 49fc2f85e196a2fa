"""The `groups` command."""

from pathlib import Path
from typing import Annotated

import typer

from parcelwatch.commands import options
from parcelwatch.commands.progress import say, show_warnings
from parcelwatch.errors import InputError

TABLE_SUFFIXES = (".csv", ".parquet")


def groups(
    parcels: options.Parcels,
    table: Annotated[Path, typer.Argument(help="CSV with crop and group, or a EuroCrops mapping.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv or .parquet file.")],
    hcat: options.Hcat = None,
    hcat_level: options.HcatLevel = None,
    id_column: options.IdColumn = None,
    crop_column: options.CropColumn = None,
    crs: options.Crs = None,
    layer: options.Layer = None,
) -> None:
    """List every declared crop code with its count and group, the unmapped first."""
    if output.suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(str(output), "the output's name must end in .csv or .parquet")

    import pandas as pd

    from parcelwatch.crop_groups import CropGroups
    from parcelwatch.readers.crop_groups import read_crop_groups
    from parcelwatch.readers.parcels import read_parcels
    from parcelwatch.writers import require_writable, write_table

    require_writable(output, inputs=filter(None, [parcels, table, hcat]))
    mapping = read_crop_groups(table, hcat=hcat, hcat_level=hcat_level)
    register = read_parcels(
        parcels, id_column=id_column, crop_column=crop_column, crs=crs, layer=layer
    )
    uses = CropGroups(mapping.groups).uses(register.frame["crop"].value_counts().to_dict())
    codes = pd.DataFrame([use for use in uses if use.claims], columns=["crop", "claims", "group"])
    codes["unmapped"] = codes["group"].isna()
    write_table(codes, output)

    with show_warnings() as warn:
        for warning in mapping.warnings:
            warn(warning.describe(mapping.name))
    unmapped = codes["claims"][codes["unmapped"]]
    say(
        f"Wrote {output}. Codes: {len(codes):,}; groups: {codes['group'].nunique():,}; "
        f"unmapped codes: {len(unmapped):,}; their claims: {unmapped.sum():,}"
    )

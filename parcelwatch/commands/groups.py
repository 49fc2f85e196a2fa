"""The `groups` command."""

from pathlib import Path
from typing import Annotated

import typer

from parcelwatch.commands import options
from parcelwatch.commands.outputs import Output, require_outputs
from parcelwatch.commands.progress import say, show_warnings


def groups(
    parcels: options.Parcels,
    table: Annotated[Path, typer.Argument(help="CSV with crop and group, or a EuroCrops mapping.")],
    output: Output,
    hcat: options.Hcat = None,
    hcat_level: options.HcatLevel = None,
    id_column: options.IdColumn = None,
    crop_column: options.CropColumn = None,
    crs: options.Crs = None,
    layer: options.Layer = None,
) -> None:
    """List every declared crop code with its count and group, the unmapped first."""
    require_outputs([output], None, [parcels, table, hcat])

    import pandas as pd

    from parcelwatch.crop_groups import CropGroups
    from parcelwatch.readers.crop_groups import read_crop_groups
    from parcelwatch.readers.parcels import read_parcels
    from parcelwatch.writers import write_table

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

"""`import groups`."""

from typing import Annotated

import typer

from monitoring.commands.imports import File
from monitoring.commands.organisations import Org, operator_of
from monitoring.service import connected
from parcelwatch.commands import options
from parcelwatch.commands.progress import show_warnings
from parcelwatch.errors import Problem


def groups(
    file: File,
    org: Org,
    season: Annotated[
        int | None, typer.Option(metavar="YEAR", help="The season, if not the latest.")
    ] = None,
    hcat: options.Hcat = None,
    hcat_level: options.HcatLevel = None,
) -> None:
    """Import crop groups: CSV with crop and group, or a EuroCrops mapping."""
    from parcelwatch.readers.crop_groups import read_crop_groups

    table = read_crop_groups(file, hcat=hcat, hcat_level=hcat_level)
    with connected() as service:
        from parcels.crop_groups import import_groups, list_codes
        from parcels.models import Season

        with operator_of(org) as actor:
            seasons = Season.objects.visible_to(actor)
            chosen = (seasons if season is None else seasons.filter(year=season)).first()
            if chosen is None:
                known = ", ".join(str(known.year) for known in seasons) or "none"
                raise typer.BadParameter(
                    f"no such season (known: {known}); import its parcels first",
                    param_hint="--season",
                )
            changes = import_groups(actor, chosen, table)
            unmapped = sum(use.group is None for use in list_codes(actor, chosen))

        with show_warnings() as warn:
            for warning in table.warnings:
                warn(warning.describe(table.name))
        for change in changes.replaced:
            moved = f"{change.crop!r} moves from {change.before!r} to {change.after!r}"
            print(Problem(moved, change.row).describe(table.name))
        print(
            f"Crop groups of {org}, season {chosen}: {changes.added:,} added, "
            f"{len(changes.replaced):,} replaced, {changes.unchanged:,} unchanged. "
            f"Declared codes without a group: {unmapped:,}."
        )
        if changes.run:
            service.announce("Scoring is queued.")

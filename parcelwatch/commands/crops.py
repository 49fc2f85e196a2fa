"""The `crops` command."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parcelwatch.claims.settings import PRESETS, Preset
from parcelwatch.commands import options
from parcelwatch.commands.outputs import Output, require_outputs
from parcelwatch.commands.progress import announce_compiling, say, show_progress, show_warnings
from parcelwatch.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from parcelwatch.crop_study import CropStudy
    from parcelwatch.inputs import SeasonInput
    from parcelwatch.plots import Sheet


def _view(metavar: str, what: str) -> Any:
    return typer.Option(
        metavar=metavar, help=what, rich_help_panel="Distances, in the matrix's place"
    )


def crops(
    parcels: options.Parcels,
    signals: options.Signals,
    output: Output,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw it, as .png, .svg or .pdf.")
    ] = None,
    suggested_groups: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a crop,group table.")
    ] = None,
    parcel: Annotated[str | None, _view("ID", "From this parcel to its neighbours.")] = None,
    crop: Annotated[str | None, _view("NAME", "From this crop's parcels to theirs.")] = None,
    versus: Annotated[
        list[str] | None, _view("NAME", "Draw the ROC curve of --crop against this. Repeatable.")
    ] = None,
    year: Annotated[int | None, typer.Option(help="Only this season, of several.")] = None,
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
) -> None:
    """Show which crops can be told apart, and suggest crop groups, from files alone."""
    start = options.month_and_day(season_start)
    if parcel is not None and crop is not None:
        raise typer.BadParameter("give --parcel or --crop, not both")
    if versus and not (crop and plot):
        raise typer.BadParameter("it needs --crop and --plot", param_hint="'--versus'")
    require_outputs([output, suggested_groups], plot, [parcels, signals, groups, hcat])

    import pandas as pd

    from parcelwatch.crop_study import CropStudy, NotInSeasonError
    from parcelwatch.inputs import read_seasons
    from parcelwatch.writers import write_table

    settings = replace(PRESETS[preset], filter_clouds=False) if keep_outliers else PRESETS[preset]
    is_overview = parcel is None and crop is None
    sheet = _new_sheet() if plot else None
    tables, findings = [], []
    with show_warnings() as warn, show_progress() as progress, announce_compiling():
        seasons = read_seasons(
            parcels,
            signals,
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
        only_one = bool(plot or suggested_groups) or not is_overview
        for given in _chosen(seasons, year, only_one, parcels):
            progress("Comparing with neighbours", 0)
            study = CropStudy.of(given, settings, until)
            try:
                tables.append(_show(study, sheet, parcel, crop, versus or []))
            except NotInSeasonError as error:
                raise InputError(str(parcels), str(error)) from None
            findings += _suggestions(study) if is_overview else []
        progress("Writing", 0)
        table = pd.concat(tables)
        write_table(table, output)
        if suggested_groups:
            write_table(study.group_table(), suggested_groups)
        if sheet and plot:
            sheet.save(plot)
        if table.empty and not is_overview:
            warn("there are too few readings or neighbours to measure any distance")
    for line in findings:
        print(line)
    say(f"Wrote {len(table):,} rows to {output}")


def _new_sheet() -> "Sheet":
    from parcelwatch.plots import Sheet

    return Sheet()


def _chosen(
    seasons: list["SeasonInput"], year: int | None, only_one: bool, register: Path
) -> list["SeasonInput"]:
    chosen = [given for given in seasons if year in (None, given.year)]
    years = ", ".join(str(given.year or "undated") for given in seasons)
    if not chosen:
        raise InputError(str(register), f"there is no season {year}, only {years}")
    if only_one and len(chosen) > 1:
        raise InputError(str(register), f"there are several seasons ({years}); choose with --year")
    return chosen


def _show(
    study: "CropStudy",
    sheet: "Sheet | None",
    parcel: str | None,
    crop: str | None,
    versus: list[str],
) -> "pd.DataFrame":
    """The table of the view that was asked for. Its figures go on the sheet."""
    if parcel is not None:
        own, distances = study.crop_of(parcel), study.parcel_distances(parcel)
        title = f"From parcel {parcel} to its neighbours; its own claim is green"
    elif crop is not None:
        own = study.crop_named(crop)
        distances = study.crop_distances(own)
        title = f"From {distances['parcel_count']} parcels of {own} to their neighbours"
        if sheet:
            study.draw_rivals(sheet, own, [study.crop_named(name) for name in versus])
    else:
        if sheet:
            study.draw_overview(sheet)
        return study.matrix_table()
    if sheet:
        sheet.add_distances(title, distances, own)
    return study.distance_table(distances)


def _suggestions(study: "CropStudy") -> list[str]:
    from parcelwatch.claims.insight.groups import ALIKE_BELOW_AUC
    from parcelwatch.claims.insight.matrix import MIN_PARCELS

    known = study.matrix_table()["auc"].notna()
    heading = f"Season {study.season.year}: " if study.season.year else ""
    lines = [
        f"{heading}{known.sum():,} of {len(known):,} ordered pairs of crops have "
        f"{MIN_PARCELS} scored parcels a side; the rest are unknown.",
        f"Suggested groups, with an AUC below {ALIKE_BELOW_AUC} both ways:"
        + ("" if study.groups else " none"),
    ]
    for group in study.groups:
        lines.append(f"  {' + '.join(group['crops'])} ({group['claim_count']:,} claims)")
        lines += [
            f"    {pair['crop']} and {pair['other']}: {pair['auc']:.2f}, {pair['reverse_auc']:.2f}"
            for pair in group["pairs"]
        ]
    return lines

"""From a register and its signals, as files or tables, to the claims of each season."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import geopandas as gpd
import pandas as pd

from parcelwatch.claims.season import SeasonClaims
from parcelwatch.crop_groups import CropGroups
from parcelwatch.errors import InputError
from parcelwatch.readers.crop_groups import read_crop_groups
from parcelwatch.readers.parcels import read_parcels
from parcelwatch.readers.signals import read_signals
from parcelwatch.season_split import SeasonSignals, split_by_season

Source: TypeAlias = str | PathLike[str] | pd.DataFrame

UNMAPPED_IN_WARNING = 10


@dataclass(frozen=True)
class SeasonInput:
    year: int | None
    rows: gpd.GeoDataFrame  # of the register, in the order of the claims
    claims: SeasonClaims  # whose crops are the groups, if there are any


def read_seasons(
    parcels: Source,
    signals: Source,
    *,
    id_column: str | None = None,
    crop_column: str | None = None,
    crs: str | None = None,
    layer: str | None = None,
    season: int | None = None,
    season_start: tuple[int, int] | None = None,
    groups: str | PathLike[str] | CropGroups | None = None,
    hcat: Path | None = None,
    hcat_level: int | None = None,
    progress: Callable[[str, float], None] = lambda stage, share: None,
    warn: Callable[[str], None] = warnings.warn,
) -> list[SeasonInput]:
    """The options are those of the `check` command. Bad input raises `InputError`."""
    if (hcat or hcat_level) and not groups:
        raise InputError(str(hcat or "--hcat-level"), "give the mapping to roll up with --groups")
    if groups is not None and not isinstance(groups, CropGroups):
        table = read_crop_groups(Path(groups), hcat=hcat, hcat_level=hcat_level)
        for problem in table.warnings:
            warn(problem.describe(table.name))
        groups = CropGroups(table.groups)
    progress("Reading parcels", 0)
    register = read_parcels(
        _source(parcels),
        id_column=id_column,
        crop_column=crop_column,
        crs=crs,
        layer=layer,
        season=season,
    )
    for problem in register.warnings:
        warn(problem.describe(register.name))
    if groups and (unmapped := groups.unmapped(register.frame["crop"].to_numpy(object))):
        listed = ", ".join(map(repr, list(unmapped)[:UNMAPPED_IN_WARNING]))
        warn(
            f"{register.name}: crops with no group are compared under their own name "
            f"({len(unmapped):,} in all): {listed}. The `groups` command lists them"
        )
    progress("Reading signals", 0)
    observations = read_signals(_source(signals), id_column=id_column)
    observations.require_known(register.frame["parcel_id"])
    seasons = split_by_season(register.frame, observations, season_start=season_start)
    for problem in observations.warnings:
        warn(problem.describe(observations.name))
    return [
        SeasonInput(part.year, part.rows, _claims(part, groups, observations.too_small))
        for part in seasons
    ]


def _source(source: Source) -> Path | pd.DataFrame:
    return source if isinstance(source, pd.DataFrame) else Path(source)


def _claims(
    part: SeasonSignals, groups: CropGroups | None, too_small: frozenset[str]
) -> SeasonClaims:
    crops = part.rows["crop"].to_numpy(object)
    return SeasonClaims(
        parcel_ids=part.rows["parcel_id"].to_numpy(object),
        crops=groups.of(crops) if groups else crops,
        longitude=part.rows["longitude"].to_numpy(),
        latitude=part.rows["latitude"].to_numpy(),
        altitude_m=part.rows["altitude"].to_numpy(),
        series=part.series,
        spread=part.spread,
        too_small=part.rows["parcel_id"].isin(too_small).to_numpy(),
    )

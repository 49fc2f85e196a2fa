"""From a register and its signals to a verdict on every claim, with no database."""

import warnings
from collections.abc import Callable
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import geopandas as gpd
import pandas as pd

from parcelwatch.claims.assess import StageProgress, assess
from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.settings import PRESETS, Preset
from parcelwatch.readers.parcels import read_parcels
from parcelwatch.readers.signals import read_signals
from parcelwatch.season_split import SeasonSignals, split_by_season

Source: TypeAlias = str | PathLike[str] | pd.DataFrame


def check(
    parcels: Source,
    signals: Source,
    *,
    until: date | str | None = None,
    preset: Preset | str = Preset.DEFAULT,
    id_column: str | None = None,
    crop_column: str | None = None,
    crs: str | None = None,
    layer: str | None = None,
    season: int | None = None,
    season_start: tuple[int, int] | None = None,
    progress: StageProgress = lambda stage, share: None,
    warn: Callable[[str], None] = warnings.warn,
) -> gpd.GeoDataFrame:
    """One row per claim, in the order of `parcels`, with its verdict and its geometry.

    Each input is a file or a table. Seasons are scored apart. `progress` gets the name of
    a stage and the share of it that is done. Bad input raises `InputError`.
    """
    settings = PRESETS[Preset(preset)]
    last_day = date.fromisoformat(until) if isinstance(until, str) else until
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
    progress("Reading signals", 0)
    observations = read_signals(_source(signals), id_column=id_column)
    observations.require_known(register.frame["parcel_id"])
    seasons = split_by_season(register.frame, observations, season_start=season_start)
    for problem in observations.warnings:
        warn(problem.describe(observations.name))
    del observations

    tables = []
    for part in seasons:
        named = _prefixed(progress, f"{part.year}: " if len(seasons) > 1 else "")
        table = assess(_claims(part), settings, until=last_day, progress=named).table
        tables.append(table.set_axis(part.rows.index))
    result = pd.concat(tables).sort_index().drop(columns="peer_radius_m")
    result["nearest_peers"] = result["nearest_peers"].map(";".join)
    result["season"] = register.frame["season"]
    return gpd.GeoDataFrame(result, geometry=register.frame.geometry)


def _prefixed(progress: StageProgress, prefix: str) -> StageProgress:
    return lambda stage, share: progress(prefix + stage, share)


def _source(source: Source) -> Path | pd.DataFrame:
    return source if isinstance(source, pd.DataFrame) else Path(source)


def _claims(part: SeasonSignals) -> SeasonClaims:
    return SeasonClaims(
        parcel_ids=part.rows["parcel_id"].to_numpy(object),
        crops=part.rows["crop"].to_numpy(object),
        longitude=part.rows["longitude"].to_numpy(),
        latitude=part.rows["latitude"].to_numpy(),
        altitude_m=part.rows["altitude"].to_numpy(),
        series=part.series,
    )

"""From a register and its signals to a verdict on every claim, with no database."""

import warnings
from collections.abc import Callable, Iterator
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import geopandas as gpd
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.claims.assess import StageProgress, assess
from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.series import Series
from parcelwatch.claims.settings import PRESETS, Preset
from parcelwatch.readers.parcels import ParcelTable, read_parcels
from parcelwatch.readers.report import Report
from parcelwatch.readers.signals import SignalTable, read_signals
from parcelwatch.seasons import LONGEST_SEASON, Window, infer_windows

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
    for problem in observations.warnings:
        warn(problem.describe(observations.name))
    seasons = list(_split(register, observations, season_start, warn))
    del observations

    tables = []
    for rows, claims in seasons:
        prefix = f"{rows['season'].iloc[0]}: " if len(seasons) > 1 else ""
        table = assess(claims, settings, until=last_day, progress=_prefixed(progress, prefix)).table
        tables.append(table.set_axis(rows.index))
    result = pd.concat(tables).sort_index().drop(columns="peer_radius_m")
    result["nearest_peers"] = result["nearest_peers"].map(";".join)
    result["season"] = register.frame["season"]
    return gpd.GeoDataFrame(result, geometry=register.frame.geometry)


def _prefixed(progress: StageProgress, prefix: str) -> StageProgress:
    return lambda stage, share: progress(prefix + stage, share)


def _source(source: Source) -> Path | pd.DataFrame:
    return source if isinstance(source, pd.DataFrame) else Path(source)


def _split(
    register: ParcelTable,
    signals: SignalTable,
    season_start: tuple[int, int] | None,
    warn: Callable[[str], None],
) -> Iterator[tuple[pd.DataFrame, SeasonClaims]]:
    """Each season's rows of the register, sorted by id, and the same claims with their series."""
    ids = signals.frame["parcel_id"].array
    dates, ndvi = signals.frame["date"].to_numpy(), signals.frame["ndvi"].to_numpy()
    windows = _windows(register, signals, season_start)
    used = np.zeros(len(dates), bool)
    for year, group in register.frame.groupby("season", dropna=False):
        rows = group.iloc[np.argsort(group["parcel_id"].to_numpy(object))]
        position = pd.Index(rows["parcel_id"]).get_indexer(ids.categories).astype(np.int32)
        owner = position[ids.codes]
        inside = _within(dates, windows.get(None if pd.isna(year) else year)) & (owner >= 0)
        used |= inside
        series = Series.from_observations(
            owner[inside], dates[inside], ndvi[inside], parcel_count=len(rows)
        )
        yield (
            rows,
            SeasonClaims(
                parcel_ids=rows["parcel_id"].to_numpy(object),
                crops=rows["crop"].to_numpy(object),
                longitude=rows["longitude"].to_numpy(),
                latitude=rows["latitude"].to_numpy(),
                altitude_m=rows["altitude"].to_numpy(),
                series=series,
            ),
        )
    if used.all():
        return
    report = Report(signals.name)
    spans = "; ".join(f"{year}: {w.start} to {w.end}" for year, w in windows.items())
    advice = "check the parcels' season, or give --season-start"
    if not used.any():
        raise report.refuse(f"no observation falls in its parcel's season ({spans}); {advice}")
    report.warn(
        f"observations outside their parcel's seasons ({spans}) are not used "
        f"({(~used).sum():,} in all); {advice}",
        int(signals.frame["row"].iloc[used.argmin()]),
    )
    warn(report.warnings[0].describe(signals.name))


def _within(dates: NDArray[np.datetime64], window: Window | None) -> NDArray[np.bool_]:
    if window is None:
        return np.zeros(len(dates), bool)
    return (dates >= np.datetime64(window.start)) & (dates <= np.datetime64(window.end))


def _windows(
    register: ParcelTable, signals: SignalTable, season_start: tuple[int, int] | None
) -> dict[int | None, Window]:
    """The dates of each season that has observations. A register without seasons has None."""
    claims, report = register.frame, Report(register.name)
    undated = claims["season"].isna().to_numpy()
    if undated.all():
        first, last = signals.frame["date"].min().date(), signals.frame["date"].max().date()
        if last - first > LONGEST_SEASON:
            raise report.refuse(
                f"the claims name no season, and the signals run from {first} to {last}; "
                "add a column 'season' with the harvest year, or give --season"
            )
        return {None: Window(first, last)}
    report.errors(
        claims["row"].to_numpy(), undated, "the season is empty; fill it in, or give --season"
    )
    report.raise_errors()

    spans = signals.frame.groupby("parcel_id", observed=True)["date"].agg(["min", "max"])
    spans = claims[["parcel_id", "season"]].join(spans, on="parcel_id", how="inner")
    observed = {
        int(year): (group["min"].min().date(), group["max"].max().date())
        for year, group in spans.groupby("season")
    }
    shared = not claims["parcel_id"].is_unique
    return dict(infer_windows(observed, shared_parcels=shared, season_start=season_start).items())

"""From a register and its signals to a verdict on every claim, with no database."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parcelwatch.claims.assess import StageProgress, assess
from parcelwatch.claims.marker_kinds import Marker
from parcelwatch.claims.markers import Markers
from parcelwatch.claims.season import SeasonAssessment
from parcelwatch.claims.settings import PRESETS, Preset, Settings
from parcelwatch.claims.training_table import dropped_table, training_table
from parcelwatch.inputs import SeasonInput, Source, read_seasons

MARKER_NAMES = np.array([marker.value for marker in Marker], object)


@dataclass(frozen=True)
class Findings:
    """All that was found in each season, as tables."""

    settings: Settings
    seasons: list[tuple[SeasonInput, SeasonAssessment]]

    def claims(self) -> gpd.GeoDataFrame:
        """One row per claim, in the order of the register, with its verdict and its geometry."""
        tables = [
            _claim_table(given, found)
            .drop(columns="peer_radius_m")
            .assign(
                nearest_peers=found.table["nearest_peers"].map(";".join).to_numpy(),
                markers=_marker_texts(found.markers),
                geometry=given.rows.geometry,
            )
            for given, found in self.seasons
        ]
        return gpd.GeoDataFrame(pd.concat(tables).sort_index())

    def markers(self) -> pd.DataFrame:
        """One row per marker."""
        return pd.concat(
            _owners(given, found.markers.offsets).assign(
                marker=MARKER_NAMES[found.markers.kinds],
                first_date=_dates(found.markers.first_days),
                last_date=_dates(found.markers.last_days),
            )
            for given, found in self.seasons
        )

    def outliers(self) -> pd.DataFrame:
        """The observations that the cloud filter left out."""
        return pd.concat(
            _owners(given, found.outliers.offsets).assign(
                date=_dates(found.outliers.days), ndvi=found.outliers.values
            )
            for given, found in self.seasons
        )

    def training_set(self) -> pd.DataFrame:
        """The claims that are fit to train on, with a column of NDVI for each date."""
        return pd.concat(
            training_table(
                _claim_table(given, found).assign(
                    longitude=given.claims.longitude, latitude=given.claims.latitude
                ),
                found.series,
                np.unique(found.series.days),
                by_similarity=not self.settings.judge_by_probability,
            )
            for given, found in self.seasons
        )

    def dropped(self) -> pd.DataFrame:
        """The claims that the training set leaves out, and why."""
        by_similarity = not self.settings.judge_by_probability
        return pd.concat(
            dropped_table(_claim_table(*season), by_similarity=by_similarity)
            for season in self.seasons
        )


def examine(
    parcels: Source,
    signals: Source,
    *,
    until: date | str | None = None,
    preset: Preset | str = Preset.DEFAULT,
    keep_outliers: bool = False,
    progress: StageProgress = lambda stage, share: None,
    **reading: Any,
) -> Findings:
    """Score each season apart. Inputs are files or tables; `reading` goes to `read_seasons`.

    `progress` gets the name of a stage and the share of it that is done.
    """
    settings = PRESETS[Preset(preset)]
    if keep_outliers:
        settings = replace(settings, filter_clouds=False)
    last_day = date.fromisoformat(until) if isinstance(until, str) else until
    seasons = read_seasons(parcels, signals, progress=progress, **reading)
    assessed = []
    for given in seasons:
        named = _prefixed(progress, f"{given.year}: " if len(seasons) > 1 else "")
        assessed.append((given, assess(given.claims, settings, until=last_day, progress=named)))
    return Findings(settings, assessed)


def check(parcels: Source, signals: Source, **options: Any) -> gpd.GeoDataFrame:
    """The table that the `check` command writes. It takes the options of `examine`."""
    return examine(parcels, signals, **options).claims()


def _prefixed(progress: StageProgress, prefix: str) -> StageProgress:
    return lambda stage, share: progress(prefix + stage, share)


def _claim_table(given: SeasonInput, found: SeasonAssessment) -> pd.DataFrame:
    rows = given.rows
    table = found.table.set_axis(rows.index)
    return table.assign(crop=rows["crop"], season=rows["season"], crop_group=table["crop"])


def _owners(given: SeasonInput, offsets: NDArray[np.int64]) -> pd.DataFrame:
    rows = np.repeat(np.arange(len(given.rows)), np.diff(offsets))
    return given.rows[["parcel_id", "season"]].iloc[rows].reset_index(drop=True)


def _dates(days: NDArray[np.int32]) -> pd.arrays.ArrowExtensionArray:
    return pd.arrays.ArrowExtensionArray(pa.array(days, pa.int32()).cast(pa.date32()))


def _marker_texts(markers: Markers) -> pd.api.extensions.ExtensionArray:
    """Such as `mowing 2024-05-12/2024-05-17;harvest ...`, with ISO 8601 intervals."""
    ends = (
        pa.array(_dates(days)).cast(pa.string()) for days in (markers.first_days, markers.last_days)
    )
    names = pa.array(MARKER_NAMES).take(markers.kinds)
    texts = pc.binary_join_element_wise(names, pc.binary_join_element_wise(*ends, "/"), " ")
    return (
        pc.binary_join(pa.LargeListArray.from_arrays(markers.offsets, texts), ";").to_pandas().array
    )

"""Seasons whose crops are known."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.series import Series
from parcelwatch.readers.parcels import read_parcels


def labelled_sets(folder: Path) -> dict[str, SeasonClaims]:
    """Every subfolder that holds parcels.gpkg and signals.csv, with one season each."""
    return {path.parent.name: _load(path.parent) for path in sorted(folder.glob("*/signals.csv"))}


def _load(folder: Path) -> SeasonClaims:
    parcels = read_parcels(folder / "parcels.gpkg").frame.sort_values("parcel_id")
    signals = pd.read_csv(folder / "signals.csv", dtype={"parcel_id": str})
    return SeasonClaims(
        parcel_ids=parcels["parcel_id"].to_numpy(object),
        crops=parcels["crop"].to_numpy(object),
        longitude=parcels["longitude"].to_numpy(),
        latitude=parcels["latitude"].to_numpy(),
        altitude_m=parcels["altitude"].to_numpy(),
        series=Series.from_observations(
            pd.Index(parcels["parcel_id"]).get_indexer(signals["parcel_id"]),
            signals["date"].to_numpy(object),
            signals["ndvi"],
            parcel_count=len(parcels),
        ),
    )


def part_of(claims: SeasonClaims, chosen: NDArray[np.bool_]) -> SeasonClaims:
    columns = ("parcel_ids", "crops", "longitude", "latitude", "altitude_m")
    return replace(
        claims,
        series=claims.series.take(np.flatnonzero(chosen)),
        **{name: getattr(claims, name)[chosen] for name in columns},
    )

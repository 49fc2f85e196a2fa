"""The cleaned training set as a table, the same from files and from the service."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.claims.series import NDVI_SCALE, Series
from parcelwatch.claims.training import clean_training_set

LABELS = ["parcel_id", "season", "crop", "crop_group"]


def training_table(
    claims: pd.DataFrame,
    series: Series,
    days: NDArray[np.int32],
    decisions: NDArray[np.int8] | None = None,
    *,
    by_similarity: bool = False,
) -> pd.DataFrame:
    """The claims to keep, with a column for each of the sorted `days`. Gaps stay empty."""
    ndvi = np.full((len(claims), len(days)), np.nan)
    owner = np.repeat(np.arange(len(claims)), series.counts)
    ndvi[owner, np.searchsorted(days, series.days)] = np.rint(series.values * NDVI_SCALE)
    names = [f"ndvi_{day}" for day in days.astype("datetime64[D]")]
    cleaned = clean_training_set(claims, decisions, by_similarity=by_similarity)
    labels = claims[[*LABELS, "longitude", "latitude"]].assign(note=cleaned["note"].to_numpy())
    table = labels.join(pd.DataFrame(ndvi / NDVI_SCALE, claims.index, names))
    return table[cleaned["keep"].to_numpy()]


def dropped_table(
    claims: pd.DataFrame, decisions: NDArray[np.int8] | None = None, *, by_similarity: bool = False
) -> pd.DataFrame:
    cleaned = clean_training_set(claims, decisions, by_similarity=by_similarity)
    table = claims[[*LABELS, "wrong_probability"]].assign(note=cleaned["note"].to_numpy())
    return table[~cleaned["keep"].to_numpy()]

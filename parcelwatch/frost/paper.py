"""The method of Cadenas, Garrido and Martínez-España (Sensors 23(6):3038, 2023)."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd

from parcelwatch.frost.forecast import LEADS
from parcelwatch.frost.paper_fuzzy import attributes, scaled
from parcelwatch.frost.paper_neighbours import Rows, condense, neighbours
from parcelwatch.frost.paper_phone import condensed_forecast, condensed_model
from parcelwatch.weather.hourly import LOWEST
from parcelwatch.weather.station import Station
from parcelwatch.weather.variables import TEMPERATURE

__all__ = ["condensed_forecast", "condensed_model", "paper_backtest"]

WARMEST_C = 7.0
MAX_TRAINING_ROWS = 20_000  # the latest; condensing takes quadratic time


def paper_backtest(
    hours: pd.DataFrame,
    station: Station,
    test_from: datetime,
    *,
    k: int = 1,
    leads: Sequence[int] = tuple(LEADS),
) -> pd.DataFrame:
    """Each lead's hourly minimum, issued every hour from `test_from`, by a model per lead.

    Give it `hourly(readings, extremes=True)`; without extremes only temperature is fuzzy. The
    figures are NaN outside the method's range, and the method has no interval and no use for the
    station's place.
    """
    if k < 1:
        raise ValueError("k must be at least 1")
    minimum_c = hours[LOWEST].where(hours[TEMPERATURE].notna()).to_numpy()
    is_cold = minimum_c <= WARMEST_C
    in_range = np.flatnonzero(is_cold[1:] & is_cold[:-1]) + 1
    past = hours.index.searchsorted(test_from, "right")
    first = hours.index.searchsorted(test_from)
    asked = in_range[in_range >= first]
    rows = _joined(hours, np.flatnonzero(is_cold[:past]))

    temperature_c, probability = np.full((2, len(hours) - first, len(leads)), np.nan)
    for column, lead in enumerate(leads):
        known = in_range[in_range + lead < past]
        # Later leads keep warm targets, or no model could foresee a mild afternoon.
        usable = is_cold if lead == 1 else ~np.isnan(minimum_c)
        known = known[usable[known + lead]][-MAX_TRAINING_ROWS:]
        if not len(known) or not len(asked) or not rows.shares.size:
            continue
        known = known[condense(rows.take(known), minimum_c[known + lead] <= 0)]
        found, weights = neighbours(rows.take(known), rows.take(asked), k)
        targets_c = minimum_c[known + lead][found]
        temperature_c[asked - first, column] = (weights * targets_c).sum(axis=1)
        probability[asked - first, column] = (weights * (targets_c <= 0)).sum(axis=1)
    return pd.DataFrame(
        {
            "issued": hours.index[first:].repeat(len(leads)),
            "lead_hours": np.tile(leads, len(hours) - first),
            "temperature": temperature_c.ravel(),
            "low": np.nan,
            "high": np.nan,
            "frost_probability": probability.ravel(),
        }
    )


def _joined(hours: pd.DataFrame, training: np.ndarray) -> Rows:
    """Each hour beside the one before. The first hour has none, and is never in range."""
    corners = attributes(hours)
    shares = scaled(corners, corners[training])
    directions = hours[["wind_direction"]].to_numpy(float)
    if hours["wind_direction"].iloc[training].nunique() < 2:
        directions = directions[:, :0]
    return Rows(
        *(
            np.ascontiguousarray(np.concatenate([part, np.roll(part, 1, axis=0)], axis=1))
            for part in (shares, directions)
        )
    )

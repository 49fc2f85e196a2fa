"""Ridge regressions of the growth in incidence, fitted for the least absolute error."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from parcelwatch.rust.learning_features import HISTORY, SEASON, USUAL_DAYS, stretch
from parcelwatch.weather.quality import Floats

PENALTIES = 3.0, 30.0
REWEIGHTINGS = 8
SMALL_ERROR = 0.02  # on the angular scale, about two points; smaller errors count as squared
FARTHEST_DEVIATIONS = 4  # a value unlike any seen must not carry the forecast away


@dataclass(frozen=True)
class Model:
    """One row of weights for each candidate. Unknown values count as the training mean."""

    columns: list[str]
    centres: list[float]
    scales: list[float]
    weights: list[list[float]]

    def forecasts(self, visits: pd.DataFrame, horizon_days: Floats | float) -> Floats:
        """Incidence in percent, by candidate and visit."""
        values = visits.reindex(columns=self.columns).to_numpy(float)
        growth = np.array(self.weights) @ _design(values, self.centres, self.scales).T
        level = stretch(visits["incidence"].to_numpy()) + growth * horizon_days / USUAL_DAYS
        return 100 * np.sin(np.clip(level, 0, np.pi / 2)) ** 2


def fit(pairs: pd.DataFrame, features: list[str]) -> Model:
    """Candidates with and without the season and the caller's features, at each penalty."""
    columns = [*HISTORY, *SEASON, *features]
    values = np.ma.masked_invalid(pairs[columns].to_numpy(float))
    centres, spreads = values.mean(axis=0).filled(0), values.std(axis=0).filled(0)
    scales = np.where(spreads > 1e-9, spreads, 1)
    design = _design(values.filled(np.nan), centres.tolist(), scales.tolist())
    design *= pairs[["horizon_days"]].to_numpy() / USUAL_DAYS
    change = stretch(pairs["outcome"].to_numpy()) - pairs["level"].to_numpy()
    weights = []
    for season, others, penalty in product((False, True), (False, True), PENALTIES):
        used = np.repeat([True, season, others], [1 + len(HISTORY), len(SEASON), len(features)])
        weights.append(_least_absolute(design * used, change, penalty).tolist())
    return Model(columns, centres.tolist(), scales.tolist(), weights)


def _design(values: Floats, centres: list[float], scales: list[float]) -> Floats:
    standard = np.nan_to_num((values - centres) / scales)
    standard = standard.clip(-FARTHEST_DEVIATIONS, FARTHEST_DEVIATIONS)
    return np.column_stack([np.ones(len(values)), standard])


def _least_absolute(design: Floats, change: Floats, penalty: float) -> Floats:
    ridge, trust = penalty * np.eye(design.shape[1]), np.ones(len(change))
    for _ in range(REWEIGHTINGS):
        weighted = design.T * (trust / trust.mean())
        weights = np.linalg.solve(weighted @ design + ridge, weighted @ change)
        trust = 1 / np.maximum(abs(change - design @ weights), SMALL_ERROR)
    return weights

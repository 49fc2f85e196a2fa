"""Intervals and chances, from held-out errors in units of the error that was expected."""

from typing import NamedTuple

import numpy as np

from parcelwatch.frost.blend import Path
from parcelwatch.frost.features import Floats, earlier, trailing_sum
from parcelwatch.frost.forecast import LEADS, QUANTILES
from parcelwatch.frost.nights import STAGES, Lowest

LOW, MEDIAN, HIGH = 9, 49, 89  # places in QUANTILES
ADAPTING_HOURS = 120
PRIOR_HOURS = 60
LEAST_ERRORS = 200
COLD_C = 4.0
# A logistic distribution whose mean absolute value is 1.
ASSUMED = np.log(QUANTILES / (1 - QUANTILES)) / np.log(4)


class Errors(NamedTuple):
    """Each row holds `QUANTILES`."""

    by_lead: Floats
    cold_by_lead: Floats  # where the forecast is at most `COLD_C`
    by_night_stage: Floats


# The lowest reading lies below the lowest hourly mean, and an average day understates clear nights.
ASSUMED_ERRORS = Errors(
    np.tile(ASSUMED, (len(LEADS), 1)),
    np.tile(ASSUMED, (len(LEADS), 1)),
    np.tile(ASSUMED - 0.4, (STAGES, 1)),
)


def adapted(path: Path, observed_c: Floats) -> Path:
    """Widens or narrows the spread by how the forecasts of the last days turned out."""
    due = [
        np.abs(observed_c - earlier(path.temperature_c[:, lead - 1], lead))
        / earlier(path.spread_c[:, lead - 1], lead)
        for lead in LEADS.tolist()
    ]
    misses = np.minimum(np.column_stack(due), 4)
    total = trailing_sum(misses, ADAPTING_HOURS) + PRIOR_HOURS
    count = trailing_sum(np.isfinite(misses).astype(float), ADAPTING_HOURS) + PRIOR_HOURS
    return path._replace(spread_c=path.spread_c * total / count)


def calibrate(path: Path, came_c: Floats, lowest: Lowest, lowest_came_c: Floats) -> Errors:
    nightly = (lowest_came_c - lowest.temperature_c) / lowest.spread_c
    by_stage = np.array([_quantiles(nightly[lowest.stage == stage]) for stage in range(STAGES)])
    return calibrate_hours(path, came_c)._replace(by_night_stage=by_stage)


def calibrate_hours(path: Path, came_c: Floats) -> Errors:
    hourly = (came_c - path.temperature_c) / path.spread_c
    by_lead = np.array([_quantiles(errors) for errors in hourly.T])
    cold = np.where(path.temperature_c <= COLD_C, hourly, np.nan)
    return Errors(
        by_lead,
        np.array([_quantiles(*pair) for pair in zip(cold.T, by_lead, strict=True)]),
        ASSUMED_ERRORS.by_night_stage,
    )


def bound_c(path: Path, errors: Errors, place: int) -> Floats:
    is_cold = path.temperature_c <= COLD_C
    error = np.where(is_cold, errors.cold_by_lead[:, place], errors.by_lead[:, place])
    return path.temperature_c + path.spread_c * error


def frost_probability(path: Path, errors: Errors) -> Floats:
    freezing = -path.temperature_c / path.spread_c
    chances = [
        np.interp(column, quantiles, QUANTILES, left=0.001, right=0.999)
        for column, quantiles in zip(freezing.T, errors.cold_by_lead, strict=True)
    ]
    return np.column_stack(chances)


def minimum_quantiles_c(lowest: Lowest, errors: Errors) -> Floats:
    spread_c = lowest.spread_c[:, None] * errors.by_night_stage[lowest.stage]
    return lowest.temperature_c[:, None] + spread_c


def _quantiles(errors: Floats, otherwise: Floats = ASSUMED) -> Floats:
    errors = errors[np.isfinite(errors)]
    return np.quantile(errors, QUANTILES) if len(errors) >= LEAST_ERRORS else otherwise

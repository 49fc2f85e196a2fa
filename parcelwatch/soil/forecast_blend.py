"""Weighs the experts, and sizes the interval, by their errors on the probe's latest dry hours."""

import numpy as np
import pandas as pd
from numba import njit

from parcelwatch.soil.forecast_kernels import DAY, EXPERTS, LEADS, TINY, describe, expert_changes
from parcelwatch.soil.series import ProbeSeries

RECORD_HOURS = 10 * DAY
SCORED_LEADS = (1, 6, 12, 24, 48, 72)
PRIOR_HOURS = 24.0
USUAL_ERROR = 0.35  # of the error's scale, until the probe has a record
WIDTH_IN_MEAN_ERRORS = 1.7
SHARPNESS = 2.0
HOUR = pd.Timedelta(hours=1)


def hourly_root(series: ProbeSeries) -> pd.Series:
    """The latest value at each whole hour, carried for at most one step or three hours."""
    known = pd.Series(series.root, series.times).dropna()
    if known.empty:
        return known
    hours = pd.date_range(known.index[0].ceil("h"), known.index[-1].floor("h"), freq="h")
    return known.reindex(hours, method="ffill", tolerance=max(series.step, 3 * HOUR))


def dry_forecasts(moisture: np.ndarray, first: int) -> tuple[np.ndarray, np.ndarray]:
    """Moisture and the 80 % interval's half width, as [hour - first, lead - 1]."""
    ages, rates, spans = describe(moisture)
    start = max(0, first - RECORD_HOURS)
    changes = expert_changes(moisture, ages, rates, spans, start)
    return _blend(moisture[start:], ages[start:], spans[start:], changes, first - start)


@njit(cache=True, nogil=True)
def _blend(
    moisture: np.ndarray, ages: np.ndarray, spans: np.ndarray, changes: np.ndarray, first: int
) -> tuple[np.ndarray, np.ndarray]:
    count = len(moisture)
    leads, scored = np.arange(1, LEADS + 1), np.array(SCORED_LEADS)
    means = changes.sum(axis=1) / EXPERTS
    # An error's scale: the loss foreseen so far, and a floor for when none is.
    scales = np.empty((count, LEADS))
    for hour in range(count):
        daily = np.abs(changes[hour, :, DAY - 1]).mean()
        scales[hour] = (daily + 0.05 * spans[hour] + TINY) * (leads / DAY) ** 0.7
    middles, widths = np.empty((count - first, LEADS)), np.empty((count - first, LEADS))
    for now in range(first, count):
        misses = np.full(EXPERTS, PRIOR_HOURS * USUAL_ERROR)
        errors = np.full(len(scored), PRIOR_HOURS * USUAL_ERROR)
        hours = np.full(len(scored), PRIOR_HOURS)
        for index, lead in enumerate(scored):
            for then in range(max(0, now - RECORD_HOURS), now - lead + 1):
                if ages[then + lead] < lead:
                    continue
                seen, scale = moisture[then + lead] - moisture[then], scales[then, lead - 1]
                errors[index] += min(abs(seen - means[then, lead - 1]) / scale, 3.0)
                hours[index] += 1
                for expert in range(EXPERTS):
                    misses[expert] += min(abs(seen - changes[then, expert, lead - 1]) / scale, 3.0)
        weights = misses**-SHARPNESS
        weights /= weights.sum()
        middles[now - first] = moisture[now] + (changes[now] * weights.reshape(-1, 1)).sum(axis=0)
        usual = np.interp(leads, scored, errors / hours)
        widths[now - first] = WIDTH_IN_MEAN_ERRORS * usual * scales[now]
    return middles, widths

"""Weighs the experts, and sizes the interval, by their errors on the probe's latest dry hours."""

from datetime import datetime

import numpy as np
import pandas as pd
from numba import njit

from parcelwatch.soil.forecast_kernels import DAY, EXPERTS, LEADS, TINY, describe, expert_changes
from parcelwatch.soil.series import ProbeSeries

RECORD_HOURS = 10 * DAY
SCORED_LEADS = (1, 6, 12, 24, 48, 72)
PRIOR_HOURS = 24.0
USUAL_ERROR = 0.35  # of the error's scale, until the probe has a record
WIDTH_IN_MEAN_ERRORS = 1.75
SHARPNESS = 3.0
UNLIKE_WEIGHT = 0.2
WORST_ERROR = 3.0
HOUR = pd.Timedelta(hours=1)


def hourly_root(
    series: ProbeSeries, until: datetime | None = None, *, open_hour: bool = False
) -> pd.Series:
    """Each hour's last value. Straight lines join values one step, or three hours, apart.

    `open_hour` keeps the last hour even if the readings stop before its end.
    """
    known = pd.Series(series.root, series.times).dropna().loc[:until]
    hours = known.resample("h", closed="right", label="right").last()
    if len(hours) and series.step <= HOUR and not open_hour:
        hours = hours.loc[: known.index[-1]]
        hours = hours.loc[: hours.last_valid_index()]
    gap_hours = hours.isna().groupby(hours.notna().cumsum()).transform("sum")
    return hours.fillna(hours.interpolate().where(gap_hours <= max(series.step / HOUR, 3)))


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
                # Draining and drying soil are told best by different experts.
                alike = 1.0 if (ages[then] < DAY) == (ages[now] < DAY) else UNLIKE_WEIGHT
                errors[index] += alike * min(abs(seen - means[then, lead - 1]) / scale, WORST_ERROR)
                hours[index] += alike
                for expert in range(EXPERTS):
                    miss = abs(seen - changes[then, expert, lead - 1]) / scale
                    misses[expert] += alike * min(miss, WORST_ERROR)
        weights = misses**-SHARPNESS
        weights /= weights.sum()
        middles[now - first] = moisture[now] + (changes[now] * weights.reshape(-1, 1)).sum(axis=0)
        usual = np.interp(leads, scored, errors / hours)
        widths[now - first] = WIDTH_IN_MEAN_ERRORS * usual * scales[now]
    return middles, widths

"""The forecasts that would have been issued at every hour, each from the readings until then."""

from datetime import datetime

import numpy as np
import pandas as pd

from parcelwatch.soil.forecast import FEWEST_HOURS, RECENT, is_still
from parcelwatch.soil.forecast_blend import dry_forecasts, hourly_root
from parcelwatch.soil.forecast_kernels import LEADS
from parcelwatch.soil.series import Layout, ProbeSeries, probe_series


def backtest(
    frame: pd.DataFrame, test_from: datetime, *, root_depth_cm: float | None = None
) -> pd.DataFrame:
    """Columns: issued, lead_hours, moisture, low, high. Only hours with a reading issue one."""
    frame = frame.dropna(subset=["time", "moisture"]).sort_values("time", kind="stable")
    frame, layout = _never_early(frame)
    series = probe_series(frame, root_depth_cm=root_depth_cm, layout=layout)
    hours = hourly_root(series)
    read, revised = _read_and_revised_hours(frame, series)
    first = int((hours.index < test_from).sum())
    middles, widths = dry_forecasts(hours.to_numpy(float, copy=True), first)
    kept = (_can_issue(hours) & hours.index.isin(read.difference(revised))).to_numpy()[first:]
    tables = [_table(hours.index[first:][kept], middles[kept], widths[kept])]

    times = pd.DatetimeIndex(frame["time"])
    for hour in revised[revised >= test_from]:
        seen = frame.iloc[times.searchsorted(hour - RECENT) : times.searchsorted(hour, "right")]
        then = hourly_root(probe_series(seen, root_depth_cm=root_depth_cm), open_hour=True)
        if len(then) and then.index[-1] == hour and _can_issue(then).iloc[-1]:
            paths = dry_forecasts(then.to_numpy(float, copy=True), len(then) - 1)
            tables.append(_table(then.index[-1:], *paths))
    return pd.concat(tables).sort_values("issued", kind="stable", ignore_index=True)


def _never_early(frame: pd.DataFrame) -> tuple[pd.DataFrame, Layout]:
    """Delays to the next step each reading that would count in an hour ended before it."""
    times = frame["time"].dt.tz_convert("UTC").dt.ceil("min")
    layout = probe_series(frame.assign(time=times)).layout
    nearest = layout.origin + (times - layout.origin + layout.step / 2) // layout.step * layout.step
    times = times.mask(times > nearest.dt.ceil("h"), nearest + layout.step)
    return frame.assign(time=times).sort_values("time", kind="stable"), layout


def _read_and_revised_hours(frame: pd.DataFrame, series: ProbeSeries) -> tuple[pd.Index, pd.Index]:
    """Hours with a reading, and those of them that cleaning judged by later readings.

    Outliers, bridged sensors and the first days' layout need hindsight, so these are replayed.
    """
    rows = (frame["time"] - series.layout.origin + series.step / 2) // series.step
    columns = np.searchsorted(series.depths_cm, frame["depth_cm"].fillna(0))
    was_read = np.zeros(series.by_depth.shape, bool)
    finite = np.isfinite(frame["moisture"].to_numpy(float))
    was_read[rows.to_numpy()[finite], columns[finite]] = True
    sound = (was_read & ~series.outliers)[:, series.weights > 0].all(axis=1)
    hours = series.times.ceil("h")
    settled = pd.Series(sound & (series.times > series.layout.settled_at)).groupby(hours).last()
    read = hours[was_read.any(axis=1)].unique()
    return read, read[~settled.loc[read].to_numpy(bool)]


def _can_issue(hours: pd.Series) -> pd.Series:
    return hours.notna() & (hours.notna().cumsum() >= FEWEST_HOURS) & ~is_still(hours)


def _table(issued: pd.Index, middles: np.ndarray, widths: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "issued": issued.repeat(LEADS),
            "lead_hours": np.tile(np.arange(1, LEADS + 1), len(issued)),
            "moisture": middles.ravel(),
            "low": (middles - widths).ravel(),
            "high": (middles + widths).ravel(),
        }
    )

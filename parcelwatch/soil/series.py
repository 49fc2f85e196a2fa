"""One probe's readings on a regular grid, by depth and for the root zone."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.soil.series_kernels import bridge_gaps, grid_means, mark_outliers

Floats = NDArray[np.float64]
POINTS_IN_USUAL_MOISTURE = 25.0
SHORTEST_STEP_MINUTES = 5
BRIDGED = timedelta(hours=2)
LONGEST_SPIKE = timedelta(hours=1)
LONGEST_DROPOUT = timedelta(hours=12)
RETIRED_AFTER = timedelta(days=2)
LAYOUT_SPAN = timedelta(days=7)
LAYOUT_READINGS = 100
STRAY_YEARS = 15
MAX_FROM_MIDDLE = timedelta(days=STRAY_YEARS * 365)


@dataclass(frozen=True)
class Layout:
    """The grid and the root zone's sensors. Only the first readings decide them."""

    origin: pd.Timestamp
    step: timedelta
    depths_cm: tuple[float, ...]
    settled_at: pd.Timestamp  # later readings cannot change it


@dataclass(frozen=True)
class ProbeSeries:
    times: pd.DatetimeIndex
    step: timedelta
    depths_cm: Floats  # 0 where unknown
    by_depth: Floats  # [time, depth], without the outliers
    root: Floats  # NaN in gaps
    outliers: NDArray[np.bool_]
    point: float  # about one volumetric percent, in the probe's unit
    weights: Floats  # each depth's share of the root zone
    root_depth_cm: float | None
    layout: Layout


def probe_series(
    frame: pd.DataFrame, *, root_depth_cm: float | None = None, layout: Layout | None = None
) -> ProbeSeries:
    """Grids `time`, `depth_cm` and `moisture`, less any `stray_readings`.

    A `layout` continues an earlier series.
    """
    moisture = frame["moisture"].to_numpy(float, na_value=np.nan)
    moments = pd.DatetimeIndex(frame["time"])
    usable = np.isfinite(moisture) & ~moments.isna() & ~stray_readings(frame)
    seconds = moments.to_numpy("datetime64[s]").view(np.int64)[usable]
    depths = frame["depth_cm"].to_numpy(float, na_value=np.nan)[usable]
    depths[np.isnan(depths)] = 0
    layout = layout or _layout(seconds, depths)
    depths_cm = np.union1d(pd.unique(depths), layout.depths_cm)
    step = layout.step
    by_depth = grid_means(
        seconds - int(layout.origin.timestamp()),
        depths,
        moisture[usable],
        depths_cm,
        int(step.total_seconds()),
    )
    outliers = mark_outliers(
        by_depth, max(1, LONGEST_SPIKE // step), max(1, LONGEST_DROPOUT // step)
    )
    by_depth[outliers] = np.nan
    bridge_gaps(by_depth, max(1, BRIDGED // step))
    weights = _weights(depths_cm, layout, root_depth_cm)
    root = _root(by_depth, weights, RETIRED_AFTER // step)
    known = np.abs(root[np.isfinite(root)])
    return ProbeSeries(
        times=pd.date_range(layout.origin, periods=len(root), freq=step),
        step=step,
        depths_cm=depths_cm,
        by_depth=by_depth,
        root=root,
        outliers=outliers,
        point=float(known.mean()) / POINTS_IN_USUAL_MOISTURE if known.any() else 1.0,
        weights=weights,
        root_depth_cm=root_depth_cm,
        layout=layout,
    )


def stray_readings(frame: pd.DataFrame) -> NDArray[np.bool_]:
    """Those so far from the middle one that they must come from a clock that was reset."""
    moments = pd.DatetimeIndex(frame["time"])
    read = frame["moisture"].notna().to_numpy() & ~moments.isna()
    if not read.any():
        return read
    seconds = moments.to_numpy("datetime64[s]").view(np.int64)
    middle = np.quantile(seconds[read], 0.5, method="higher")
    return read & (np.abs(seconds - middle) > MAX_FROM_MIDDLE.total_seconds())


def _layout(seconds: NDArray[np.int64], depths: Floats) -> Layout:
    if not len(seconds):
        epoch = pd.Timestamp(0, tz="UTC")
        return Layout(epoch, timedelta(hours=1), (), epoch)
    first = int(seconds.min())
    until = first + int(LAYOUT_SPAN.total_seconds())
    if np.count_nonzero(seconds <= until) < LAYOUT_READINGS:
        rank = min(LAYOUT_READINGS, len(seconds)) - 1
        until = max(until, int(np.partition(seconds, rank)[rank]))
    early = seconds <= until
    seconds, depths = seconds[early], depths[early]
    depths_cm = np.unique(depths)
    spacings = np.concatenate([np.diff(np.unique(seconds[depths == cm])) for cm in depths_cm])
    minutes = round(float(np.median(spacings)) / 60) if len(spacings) else 60
    if minutes > SHORTEST_STEP_MINUTES * 2:  # a logger's clock wanders by a minute or two
        minutes = round(minutes / SHORTEST_STEP_MINUTES) * SHORTEST_STEP_MINUTES
    return Layout(
        origin=pd.Timestamp(first - first % 60, unit="s", tz="UTC"),
        step=timedelta(minutes=max(SHORTEST_STEP_MINUTES, minutes)),
        depths_cm=tuple(depths_cm.tolist()),
        settled_at=pd.Timestamp(until, unit="s", tz="UTC"),
    )


def _weights(depths_cm: Floats, layout: Layout, root_depth_cm: float | None) -> Floats:
    """Each sensor stands for the layer that reaches halfway to its neighbours."""
    inside = [cm for cm in layout.depths_cm if root_depth_cm is None or cm <= root_depth_cm]
    inside = inside or list(layout.depths_cm[:1])
    thickness = np.gradient(inside) if len(inside) > 1 else np.ones(len(inside))
    weights = np.zeros(len(depths_cm))
    weights[np.searchsorted(depths_cm, inside)] = thickness / thickness.sum()
    return weights


def _root(by_depth: Floats, weights: Floats, retired_steps: int) -> Floats:
    """A missing depth leaves a gap, since the mean of the others would show a false step.

    A sensor that has stopped for good keeps its last value, so the others stay of use.
    """
    root = np.zeros(len(by_depth))
    any_read = np.zeros(len(by_depth), bool)
    for depth in np.flatnonzero(weights):
        values = by_depth[:, depth].copy()
        read = np.isfinite(values)
        any_read |= read
        unread_steps = int(read[::-1].argmax()) if read.any() else 0
        if unread_steps > retired_steps:
            values[-unread_steps:] = values[-unread_steps - 1]
        root += weights[depth] * values
    return np.where(any_read, root, np.nan)

"""Judges a measured cycle, and says where its water came from and went."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from parcelwatch.soil.cycle import Water
from parcelwatch.soil.detect_shape import Shape
from parcelwatch.soil.series import Floats
from parcelwatch.weather.times import HOUR_S

Irrigations = Sequence[tuple[datetime, datetime]]
RAIN_LEAD_S = 6 * HOUR_S
LONGEST_RAIN_INTERVAL_S = 25 * HOUR_S
WETTING_RAIN_MM = 4.0
DRY_GAUGE_MM = 1.0
LOG_SLACK_S = 3 * HOUR_S


def figure(amount: float) -> float:
    return float(f"{amount:.3g}")


def judge(
    shape: Shape, steps: int, missing_steps: int, step_hours: float, point: float
) -> tuple[str, dict[str, Any]]:
    """The first fault of a closed cycle, or "valid". Faults of the data come first."""

    def hours(count: int) -> int:
        return round(count * step_hours)

    rise, used = figure(shape.rise), figure(shape.used)
    drying_steps, using_steps = steps - shape.peak, steps - shape.consumption
    span = max(shape.rise, shape.fallen)
    if hours(missing_steps) >= 24 or (hours(missing_steps) >= 6 and missing_steps > 0.15 * steps):
        return "gap", {"hours": hours(missing_steps)}
    # Slow drying can leave a coarse sensor's last digit alone for a day.
    expected = span * shape.stuck_steps / max(1, drying_steps)
    if hours(shape.stuck_steps) >= 18 and expected > 0.5 * point:
        return "stuck", {"hours": hours(shape.stuck_steps)}
    if hours(shape.straight_steps) >= 18 and shape.straight_steps >= 12:
        return "filled", {"hours": hours(shape.straight_steps)}
    if shape.rise < 0.4 * min(point, shape.fallen + point / 4):
        return "slight", {"rise": rise}
    if shape.noise > 0.15 * span:
        return "erratic", {"noise": figure(shape.noise), "rise": rise}
    if hours(drying_steps) < 4 or (hours(steps) <= 20 and shape.fallen < 0.7 * shape.rise):
        return "interrupted", {"hours": hours(drying_steps)}
    if hours(shape.peak) > 24 and shape.peak > drying_steps:
        return "slow_rise", {"hours": hours(shape.peak)}
    if shape.jump > max(0.2 * span, point, 8 * shape.noise):
        return "jump", {"jump": figure(shape.jump)}
    if hours(shape.wet_steps) >= 24 and shape.wet_steps > 0.2 * drying_steps:
        return "stayed_wet", {"hours": hours(shape.wet_steps)}
    if shape.used < min(0.1 * shape.rise * hours(using_steps) / 48, 0.15 * shape.rise):
        return "no_consumption", {"used": used, "hours": hours(using_steps)}
    return "valid", {"rise": rise, "used": figure(shape.fallen), "hours": hours(drying_steps)}


def _sums_before(amounts: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(amounts)])


def _rain_mm(rain: pd.Series, since_s: Floats, until_s: Floats) -> tuple[Floats, Floats]:
    """The rain in the gauge's intervals that touch each span, and the share that they cover."""
    rain = rain.sort_index()
    ends = pd.DatetimeIndex(rain.index).to_numpy("datetime64[s]").astype(float)
    mm = rain.to_numpy(float, na_value=np.nan)[1:]
    lengths = np.diff(ends)
    # An interval much longer than the one before it is a silence of the gauge.
    usual = np.minimum(np.concatenate([lengths[:1], lengths[:-1]]) * 3, LONGEST_RAIN_INTERVAL_S)
    known = np.isfinite(mm) & (mm >= 0) & (lengths <= usual)
    first, last = np.searchsorted(ends[1:], since_s, "right"), np.searchsorted(ends[:-1], until_s)
    fallen = _sums_before(np.where(known, mm, 0))
    covered = _sums_before(known * lengths)
    share = (covered[last] - covered[first]) / (until_s - since_s)
    return np.round(fallen[last] - fallen[first], 3), share


def waters(
    starts_s: Floats, peaks_s: Floats, rain: pd.Series | None, irrigations: Irrigations | None
) -> list[Water]:
    """A dry gauge means irrigation only if it was reporting. Times are seconds since 1970."""
    rained = dry = logged = np.zeros(len(starts_s), bool)
    if rain is not None and len(rain) > 1:
        mm, covered = _rain_mm(rain, starts_s - RAIN_LEAD_S, peaks_s)
        rained, dry = mm >= WETTING_RAIN_MM, (mm < DRY_GAUGE_MM) & (covered >= 0.9)
    if irrigations:
        opened = np.sort([start.timestamp() for start, _ in irrigations])
        closed = np.sort([end.timestamp() for _, end in irrigations])
        begun = np.searchsorted(opened, peaks_s, "right")
        logged = begun > np.searchsorted(closed, starts_s - LOG_SLACK_S)
    kinds = np.select(
        [rained & logged, rained, logged | dry],
        [Water.MIXED, Water.RAIN, Water.IRRIGATION],
        Water.UNKNOWN,
    )
    return [Water(kind) for kind in kinds.tolist()]


def reach(
    ratios: list[float], depths_cm: list[float], root_depth_cm: float | None
) -> tuple[float | None, bool | None]:
    """The deepest sensor that answered, and whether water passed the roots.

    Only a sensor below the roots can show that it did. Without a root depth, the last of three
    or more sensors is taken to lie at their end.
    """
    read = [(cm, ratio) for cm, ratio in zip(depths_cm, ratios, strict=True) if ratio >= 0]
    answered = [cm for cm, ratio in read if ratio > 1]
    reached_cm = answered[-1] if answered and answered[-1] > 0 else None
    if reached_cm is None:
        return None, None
    if root_depth_cm is None:
        passed = len(read) >= 3 and read[-1][1] > 3
    else:
        passed = reached_cm > root_depth_cm
    if passed:
        return reached_cm, True
    return reached_cm, False if read[-1][0] > reached_cm else None

"""Synthetic probes for the demo and the benchmarks. Labels tell what was injected."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from parcelwatch.soil.synthetic_field import STYLES, Fault, Field, Turn
from parcelwatch.soil.water_balance import TICKS_PER_DAY, TICKS_PER_HOUR, Floats

TICK = pd.Timedelta(hours=1) / TICKS_PER_HOUR
VISIBLE_RISE = 0.5  # percent; water that lifts the sensors' true mean by less begins no cycle
SOAKING_TICKS = 8 * TICKS_PER_HOUR
SPIKES_PER_DAY = 0.1
SHORT_GAPS_PER_DAY = 0.1


class Label(NamedTuple):
    start: datetime
    peak: datetime
    is_valid: bool
    fault: str  # a `Fault`, or empty


class Simulated(NamedTuple):
    frame: pd.DataFrame
    rain: pd.Series
    irrigations: list[tuple[datetime, datetime]]
    labels: list[Label]  # the last one's cycle is open, and its fault may be yet to come


def simulate_probe(
    seed: int,
    *,
    start: datetime,
    days: float,
    step_minutes: int = 15,
    depths_cm: Sequence[float] = (20, 40, 60),
    style: str = "sprinkler",
    faults: bool = True,
) -> Simulated:
    """The sun follows the clock of `start`. A longer run begins with the same readings."""
    streams = np.random.default_rng([seed, list(STYLES).index(style)])
    field_rng, sensor_rng, fault_rng = streams.spawn(3)
    depths = np.array(depths_cm, float)
    midnight = pd.Timestamp(start).normalize().tz_convert("UTC")
    begin = pd.Timestamp(start).tz_convert("UTC")
    end = begin + pd.Timedelta(days=days)
    field = Field(field_rng, STYLES[style], depths, faults)
    turns = [field.lead_in()]
    while midnight + (field.tick - TICKS_PER_HOUR) * TICK <= end:
        turns.append(field.next_turn())
    firsts = np.cumsum([0, *(len(turn.moisture) for turn in turns)])[:-1].tolist()

    times = pd.date_range(begin, end, freq=f"{step_minutes}min", inclusive="left")
    ticks = ((times - midnight) / TICK).to_numpy()
    truth = np.concatenate([turn.moisture for turn in turns])
    values = np.column_stack([np.interp(ticks, np.arange(len(truth)), one) for one in truth.T])
    values = _as_measured(values, ticks, depths, step_minutes, sensor_rng)
    labels, irrigations = [], []
    offsets = np.zeros(len(depths))
    for first, turn in zip(firsts, turns, strict=True):
        at = midnight + first * TICK
        if begun := _labels(turn, at):  # or the fault would spoil the cycle before, unlabelled
            _break_sensors(values, ticks - first, turn, offsets, fault_rng)
        labels += [label for label in begun if label.peak < end]
        if not turn.is_rain:
            irrigations += [(at + on * TICK, at + off * TICK) for on, off in turn.wettings]

    frame = pd.DataFrame(
        {
            "time": times.repeat(len(depths)),
            "depth_cm": np.tile(depths, len(times)),
            "moisture": values.ravel().round(2),
        }
    )
    return Simulated(
        frame.dropna(ignore_index=True),
        _hourly_rain(turns, midnight).loc[begin:end],
        [(on, off) for on, off in irrigations if off <= end],
        labels,
    )


def _hourly_rain(turns: list[Turn], midnight: pd.Timestamp) -> pd.Series:
    rain_mm = np.concatenate([turn.rain_mm for turn in turns])
    ends = pd.date_range(midnight + TICK, periods=len(rain_mm), freq=TICK)
    return pd.Series(rain_mm, ends).resample("h", closed="right", label="right").sum().round(1)


def _labels(turn: Turn, at: pd.Timestamp) -> list[Label]:
    mean, labels = turn.moisture.mean(axis=1), []
    for number, (on, off) in enumerate(turn.wettings):
        peak = on + int(mean[on : off + SOAKING_TICKS].argmax())
        fault = turn.fault if turn.fault and number == 0 else ""
        if mean[peak] - mean[on : peak + 1].min() >= VISIBLE_RISE:
            labels.append(Label(at + on * TICK, at + peak * TICK, not fault, str(fault)))
    return labels


def _as_measured(
    truth: Floats, ticks: Floats, depths_cm: Floats, step_minutes: int, rng: np.random.Generator
) -> Floats:
    """With calibration, temperature ripple, noise, rounding, and harmless spikes and gaps."""
    noise, spikes, heights, gaps = rng.spawn(4)  # apart, so that no stream depends on the length
    values = truth * rng.uniform(0.9, 1.1, len(depths_cm)) + rng.normal(0, 1.5, len(depths_cm))
    damping = depths_cm / 15  # the day's heat arrives later and weaker with depth
    phase = 2 * np.pi * (ticks[:, None] / TICKS_PER_DAY - 13 / 24) - damping
    values += rng.uniform(0.1, 1.0) * np.exp(-damping) * np.cos(phase)
    values += noise.normal(0, rng.choice([0.01, 0.03, 0.06, 0.12]), values.shape)
    step_days = step_minutes / (24 * 60)
    spiked = spikes.random(values.shape) < SPIKES_PER_DAY * step_days / len(depths_cm)
    values[spiked] += heights.uniform(-10, 10, spiked.sum())
    resolution = rng.choice([0.01, 0.1, 0.1, 0.25])
    values = np.maximum(np.round(values / resolution) * resolution, resolution)
    for at in np.flatnonzero(gaps.random(len(values)) < SHORT_GAPS_PER_DAY * step_days):
        values[at : at + max(int(rng.uniform(15, 90) // step_minutes), 1)] = np.nan
    return values


def _break_sensors(
    values: Floats, ticks: Floats, turn: Turn, offsets: Floats, rng: np.random.Generator
) -> None:
    """Changes `values` in place. `offsets` holds what earlier jumps have left."""
    if turn.fault not in (Fault.STUCK, Fault.GAP, Fault.JUMP):
        return
    wet_until = turn.wettings[-1][1]
    shares = np.array([rng.uniform(0.1, 0.25), rng.uniform(0.3, 0.6), rng.uniform(0.75, 0.9)])
    early, middle, late = np.searchsorted(
        ticks, wet_until + shares * (len(turn.moisture) - wet_until)
    )
    if turn.fault == Fault.STUCK:
        values[early:late] = values[early : early + 1]
    elif turn.fault == Fault.GAP:
        values[early:late] = np.nan
    else:
        shift = rng.uniform(2.5, 6) * rng.uniform(0.7, 1.3, len(offsets))
        shift *= -1 if offsets.sum() > 0 else 1
        offsets += shift
        values[middle:] += shift

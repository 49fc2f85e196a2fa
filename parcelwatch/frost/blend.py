"""A station's own model: ridge regressions by time of day, averaged with small networks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parcelwatch.frost.features import THERMOMETER, Features, Floats, earlier, later
from parcelwatch.frost.forecast import LEADS
from parcelwatch.frost.network import BATCH, fit_network, run_network

FOLDS = 4
NETWORKS_PER_FOLD = 2
BLOCK_HOURS = 12 * 24
RIDGE_PENALTY = 20.0
RIDGE_SHARE = np.minimum(0.1 + LEADS / 40, 0.45)  # far ahead, networks overfit more
WIDTHS = (128, 96)
EPOCHS = 36
MOST_STEPS = 5500
LINEAR_FROM = 0.1
OUTAGE_SHARE = 0.04
FARTHEST_DEVIATIONS = 6
LEAST_SPREAD = 0.3
BIAS_DAYS = 6
BIAS_SHARE = 0.15


class Blend(NamedTuple):
    centre: Floats  # of each feature; NaN for one that the station lacks
    deviation: Floats
    usual_change_c: Floats  # at each lead: the unit of all outputs
    ridges: Floats  # with every sensor and with the thermometer alone, by hour of the day
    first: Floats  # layers of the networks of all folds
    second: Floats
    third: Floats
    usual_error_c: Floats
    spread_first: Floats  # layers of the network that foresees the size of the error
    spread_second: Floats


class Path(NamedTuple):
    """A row per hour of issue and a column per lead."""

    temperature_c: Floats
    spread_c: Floats  # the expected absolute error


def predict(blend: Blend, known: Features, now_c: Floats) -> Path:
    inputs, lacking = _inputs(known, blend.centre, blend.deviation)
    networks = run_network((blend.first, blend.second, blend.third), inputs).mean(axis=0)
    change = _mix(_run_ridges(blend.ridges, inputs, lacking, known.hour), networks)
    spread_c = _spread([blend.spread_first, blend.spread_second], inputs) * blend.usual_error_c
    return Path(now_c[:, None] + change * blend.usual_change_c, spread_c)


def fit(known: Features, now_c: Floats) -> tuple[Blend, Path, Path]:
    """Also gives each hour's forecast by the fold that did not learn from it, twice.

    The second has a spread that was learnt without the late hours.
    """
    change_c = later(now_c) - now_c[:, None]
    usual_change_c = np.nanmean(np.abs(change_c), axis=0) + 0.01
    targets = (change_c / usual_change_c).astype(np.float32)
    columns = np.ma.masked_invalid(known.values.astype(float))
    deviation = columns.std(axis=0).filled(0)
    is_usable = (columns.count(axis=0) > 0.3 * np.isfinite(now_c).sum()) & (deviation > 1e-4)
    centre = np.where(is_usable, columns.mean(axis=0).filled(0), np.nan).astype(np.float32)
    deviation = np.where(is_usable, deviation, 1).astype(np.float32)
    inputs, lacking = _inputs(known, centre, deviation)
    patchy, patchy_lacking = _inputs(_with_outages(known), centre, deviation)

    has_now = np.isfinite(now_c)
    fold_of = np.cumsum(has_now) // BLOCK_HOURS % FOLDS
    steps = min(EPOCHS * int(has_now.sum()) // BATCH, MOST_STEPS)
    held_out, held_out_patchy = np.empty((2, *targets.shape))
    parts = []
    for fold in range(FOLDS):
        held = fold_of == fold
        # Hours within a day of a held-out block share its targets.
        learnt = has_now & (np.convolve(held, np.ones(49), "same") == 0)
        ridges = _fit_ridges(inputs[learnt], targets[learnt], known.hour[learnt], known.sensor)
        lesson = patchy[learnt], targets[learnt]
        networks = [
            fit_network(*lesson, WIDTHS, steps=steps, linear_from=LINEAR_FROM, seed=seed)
            for seed in range(fold, FOLDS * NETWORKS_PER_FOLD, FOLDS)
        ]
        layers = [np.array(layer) for layer in zip(*networks, strict=True)]
        for out, rows, lacks in (
            (held_out, inputs, lacking),
            (held_out_patchy, patchy, patchy_lacking),
        ):
            linear = _run_ridges(ridges, rows[held], lacks[held], known.hour[held])
            out[held] = _mix(linear, run_network(layers, rows[held]).mean(axis=0))
        parts.append((ridges[None], *layers))
    ridges, *stacks = (np.concatenate(part) for part in zip(*parts, strict=True))

    errors = np.abs(held_out_patchy - targets)
    usual_error = np.nanmean(errors, axis=0) + 1e-3
    sizes = errors / usual_error
    early = ~is_late(now_c)
    spread, early_spread = (
        fit_network(patchy[rows], sizes[rows], [24], steps=steps // 4, linear_from=2.0, seed=FOLDS)
        for rows in (slice(None), early)
    )
    usual_error_c = usual_error * usual_change_c
    ridges, first, second, third = (
        part.astype(np.float16) for part in (ridges.mean(axis=0), *stacks)
    )
    blend = Blend(
        centre, deviation, usual_change_c, ridges, first, second, third, usual_error_c, *spread
    )
    temperature_c = now_c[:, None] + held_out * usual_change_c
    path, trial = (
        Path(temperature_c, _spread(layers, inputs) * usual_error_c)
        for layers in (spread, early_spread)
    )
    return blend, path, trial


def is_late(now_c: Floats) -> NDArray[np.bool_]:
    """The last third of the measured hours, on which the track record tries the intervals."""
    measured = np.cumsum(np.isfinite(now_c))
    return measured > measured[-1] * 2 / 3


def recent_bias_c(temperature_c: Floats, now_c: Floats) -> Floats:
    """A cautious share of how far the last days' forecasts from this hour of the day fell short."""
    # Every lead of a forecast that is a day old has come due.
    misses_c = later(now_c) - temperature_c
    past_c = (np.nan_to_num(earlier(misses_c, 24 * day)) for day in range(1, BIAS_DAYS + 1))
    return BIAS_SHARE * sum(past_c, np.zeros(misses_c.shape)) / BIAS_DAYS


def _mix(ridges: Floats, networks: Floats) -> Floats:
    return RIDGE_SHARE * ridges + (1 - RIDGE_SHARE) * networks


def _spread(layers: list[Floats], inputs: Floats) -> Floats:
    return np.maximum(run_network(layers, inputs), LEAST_SPREAD)


def _inputs(known: Features, centre: Floats, deviation: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Standard scores, a flag per sensor that is out and a constant; and whether any is out."""
    scores = ((known.values - centre) / deviation).clip(-FARTHEST_DEVIATIONS, FARTHEST_DEVIATIONS)
    leading = np.flatnonzero(np.diff(known.sensor)) + 1
    out = np.isnan(scores[:, leading]) & np.isfinite(centre[leading])
    scores[np.isnan(scores)] = 0
    return np.hstack([scores, out, np.ones((len(out), 1))], dtype=np.float32), out.any(axis=1)


def _with_outages(known: Features) -> Features:
    """Blanks sensors at random, singly and all at once, so the networks learn to do without."""
    draws = np.random.default_rng(0).random((len(known.values), known.sensor.max() + 1))
    out = (draws < OUTAGE_SHARE / 2) | (draws[:, [THERMOMETER]] < OUTAGE_SHARE)
    out[:, THERMOMETER] = False
    return known._replace(values=np.where(out[:, known.sensor], np.nan, known.values))


def _fit_ridges(
    inputs: Floats, targets: Floats, hour: NDArray[np.int64], sensor: NDArray[np.int64]
) -> Floats:
    count, whole = inputs.shape[1], np.isfinite(targets).all(axis=1)
    table, hour = np.hstack([inputs, targets], dtype=float)[whole], hour[whole]
    by_hour = (table[hour == at] for at in range(24))
    products = np.array([rows[:, :count].T @ rows for rows in by_hour])
    # Each hour of the day also learns from its neighbours, and a little from all.
    apart = np.abs((np.arange(24)[:, None] - np.arange(24) + 12) % 24 - 12)
    products = np.tensordot(0.5**apart + 0.002, products, 1)
    ridges = np.zeros((2, 24, count, targets.shape[1]), np.float32)
    thermometer = np.append(np.flatnonzero(sensor == THERMOMETER), count - 1)
    for ridge, used in zip(ridges, (np.arange(count), thermometer), strict=True):
        penalty = np.diag(np.where(used == count - 1, 1e-3, RIDGE_PENALTY))
        rows = products[:, used]
        ridge[:, used] = np.linalg.solve(rows[:, :, used] + penalty, rows[:, :, count:])
    return ridges


def _run_ridges(
    ridges: Floats, inputs: Floats, lacking: NDArray[np.bool_], hour: NDArray[np.int64]
) -> Floats:
    outputs = np.empty((len(inputs), ridges.shape[-1]))
    choice = 24 * lacking + hour
    for at in np.unique(choice):
        outputs[choice == at] = inputs[choice == at] @ ridges[at // 24, at % 24]
    return outputs

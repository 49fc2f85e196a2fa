"""Lines, forecast, backtest and alarms, on synthetic probes."""

import json
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from parcelwatch.soil.alarms import Alarm, check_alarms
from parcelwatch.soil.backtest import backtest
from parcelwatch.soil.cycle import Cycle, Verdict, Water
from parcelwatch.soil.forecast import advise
from parcelwatch.soil.forecast_kernels import describe
from parcelwatch.soil.series import probe_series

START = pd.Timestamp("2025-06-01", tz="UTC")


def at(hour):
    return START + timedelta(hours=hour)


def probe(*by_depth):
    return pd.concat(
        pd.DataFrame({"time": [at(h) for h in range(len(v))], "depth_cm": 20.0 * n, "moisture": v})
        for n, v in enumerate(by_depth, 1)
    ).reset_index(drop=True)


def watered(hours):
    """Refilled every five days, with drainage, uptake, a daily ripple and noise."""
    hour = np.arange(hours)
    age = hour % 120
    noise = np.random.default_rng(1).normal(0, 0.02, hours)
    return 30 + 3 * np.exp(-age / 5) - age / 20 + 0.2 * np.sin(hour * np.pi / 12) + noise


def cycles(days=(5, 5, 5, 5), water=Water.UNKNOWN):
    edges = [at(24 * int(day)) for day in np.cumsum([0, *days])]
    return [
        Cycle(start, start, start, end, Verdict.VALID, "", 24, 33, 30, 24, water=water)
        for start, end in pairwise(edges)
    ]


def advice_for(values, found=(), **lines):
    return advise(probe_series(probe(values)), found, now=at(len(values) - 1), **lines)


def test_forecast_and_next_irrigation_follow_the_soil():
    truth = watered(600)
    advice = advice_for(truth[:505], cycles(), refill=27.1)
    assert advice.forecast == pytest.approx(truth[505:577], abs=0.45)
    due = at(505 + int(np.argmax(truth[505:] <= 27.1)))
    assert advice.earliest <= due <= advice.latest
    assert abs(advice.next_irrigation - due) <= timedelta(hours=6)
    assert json.loads(json.dumps(advice.to_json()))["refill_source"] == "adviser"


def test_the_unit_does_not_matter():
    percent, fraction = advice_for(watered(300)), advice_for(watered(300) / 100)
    assert np.array(fraction.high) * 100 == pytest.approx(percent.high, abs=0.002)


@pytest.mark.parametrize(
    ("found", "given", "lines"),
    [
        (cycles(), {}, (30, 24)),
        (cycles(), {"full": 32, "wilting": 20}, (32, 26)),
        (cycles((5, 5)), {}, (None, None)),
        (cycles(water=Water.RAIN), {}, (30, None)),
        (cycles((1, 9, 4, 6)), {}, (30, None)),
        (cycles((1, 9, 4, 6), Water.IRRIGATION), {}, (30, 24)),
        ([replace(cycle, verdict=Verdict.INVALID) for cycle in cycles()], {}, (None, None)),
    ],
)
def test_lines(found, given, lines):
    advice = advice_for(watered(505), found, **given)
    assert (advice.full, advice.refill) == lines
    assert (advice.next_irrigation is None) == (lines[1] is None)


def test_no_forecast_says_why():
    assert advice_for([30.0, 29.9]).why_unknown == "no_readings"
    assert advice_for([np.nan] * 3).why_unknown == "no_readings"
    assert advice_for([30.0] * 99).why_unknown == "stuck"
    assert advise(probe_series(probe(watered(99))), [], now=at(110)).why_unknown == "silent"
    assert backtest(probe([np.nan] * 3), START).empty


def test_ages_and_rates_match_a_hand_count():
    ages, rates, _ = describe(np.array([20, 19.5, 19, 30, 29, 28, np.nan, 27, 26.5]))
    assert ages.tolist() == [0, 1, 2, 0, 1, 2, 0, 0, 1]
    assert rates.tolist() == [0, 0.5, 0.5, 0, 1, 1, 0, 0, 0.5]


@pytest.fixture(scope="module")
def faulty():
    values = watered(1300)
    values[1200:1204], values[1230], values[1250:1252] = 2, 45, np.nan
    return probe(values, watered(1300) + 2)


@pytest.mark.parametrize("hour", [1199, 1201, 1204, 1230, 1251, 1252])
def test_backtest_is_what_was_advised_whatever_came_later(faulty, hour):
    later = faulty.time > at(hour)
    forecasts = backtest(faulty, at(1190))
    other = backtest(faulty.assign(moisture=faulty.moisture.mask(later, 2.0)), at(1190))
    pd.testing.assert_frame_equal(*(each[each.issued <= at(hour)] for each in (forecasts, other)))
    advice = advise(probe_series(faulty[~later]), [], now=at(hour))
    issued = forecasts[forecasts.issued == advice.issued]
    assert issued.moisture.tolist() == pytest.approx(advice.forecast, abs=1e-4)
    assert issued.low.tolist() == pytest.approx(advice.low, abs=1e-4)


@pytest.mark.parametrize(
    ("step_minutes", "first_late_s", "late_s"), [(5, 20, 20), (60, 0, 1200), (240, 20, 20)]
)
def test_backtest_never_uses_a_reading_just_after_the_hour(step_minutes, first_late_s, late_s):
    seconds = np.arange(0, 220 * 3600, step_minutes * 60)
    moisture = np.interp(seconds / 3600, np.arange(220), watered(220))
    seconds += np.where(seconds, late_s, first_late_s)
    times = START + pd.to_timedelta(seconds, "s")
    frame = pd.DataFrame({"time": times, "depth_cm": 20.0, "moisture": moisture})
    changed = frame.assign(moisture=moisture - 0.2 * (times > at(200)))
    one, other = (backtest(each, at(190)) for each in (frame, changed))
    assert one.issued.min() < at(200) < one.issued.max()
    pd.testing.assert_frame_equal(*(each[each.issued <= at(200)] for each in (one, other)))


@pytest.mark.parametrize("step_hours", [1, 4])
def test_backtest_starts_on_the_first_day_and_beats_persistence(step_hours):
    truth = watered(600)
    forecasts = backtest(probe(truth).iloc[::step_hours], START).query("lead_hours == 24")
    hours = ((forecasts.issued - START) // timedelta(hours=1)).to_numpy()
    assert hours[0] <= 8
    dry = hours % 120 < 96
    seen = truth[hours[dry] + 24]
    assert abs(forecasts.moisture[dry] - seen).mean() < 0.3 * abs(truth[hours[dry]] - seen).mean()


def alarms(*by_depth, active=(), late_hours=0, **more):
    series, last = probe_series(probe(*by_depth)), at(len(by_depth[0]) - 1)
    now = last + timedelta(hours=late_hours)
    advice = advise(series, [], now=now, full=30, refill=24)
    return check_alarms(series, [], advice, now=now, last_reading_at=last, active=active, **more)


@pytest.mark.parametrize(
    ("alarm", "raising", "between", "clear"),
    [
        (Alarm.DRY, (25, 23), (25, 24.4), (27, 26)),
        (Alarm.WATERLOGGED, (34, 33), (31, 30.5), (31, 29)),
        (Alarm.DUE, (28.5, 24.5), (29.5, 25.4), (29.5, 29)),
    ],
)
def test_alarms_clear_further_out_than_they_rise(alarm, raising, between, clear):
    assert alarms(np.linspace(*raising, 72))[alarm]
    assert alarms(np.linspace(*between, 72))[alarm] is None
    assert alarms(np.linspace(*between, 72), active={alarm})[alarm]
    assert alarms(np.linspace(*clear, 72), active={alarm})[alarm] is None


def test_a_silent_or_stuck_probe_clears_nothing_else():
    assert list(alarms(watered(50), late_hours=4)) == [Alarm.SILENT]
    found = alarms(watered(50), [25.0] * 50)
    assert found.keys() == {Alarm.SILENT, Alarm.STUCK}
    assert found[Alarm.STUCK]["depth_cm"] == 40
    assert alarms(watered(50), watered(50))[Alarm.STUCK] is None


def test_water_must_reach_the_target_depth():
    log, top, deep = [(at(119), at(121))], watered(150), np.linspace(28, 27, 150)
    assert alarms(top, deep, irrigations=log, target_depth_cm=40)[Alarm.NOT_ARRIVED]
    assert alarms(top, deep, irrigations=log)[Alarm.NOT_ARRIVED] is None
    assert Alarm.NOT_ARRIVED not in alarms(top[:130], deep[:130], irrigations=log)


def test_a_resting_sensor_is_stuck_only_once_water_has_passed_it():
    resting = np.repeat([25.01, 25.0], 50)
    assert alarms(watered(100), resting)[Alarm.STUCK] is None
    assert alarms(resting, watered(100))[Alarm.STUCK]["depth_cm"] == 20

"""The default detector, on synthetic probes whose wettings are known."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.soil_wettings import rows
from parcelwatch.soil.cycle import Water
from parcelwatch.soil.detect import find_cycles, update_cycles
from parcelwatch.soil.reasons import sentence
from parcelwatch.soil.series import probe_series

ORIGIN = pd.Timestamp("2024-06-01", tz="UTC")
HOUR = pd.Timedelta(hours=1)
STARTS = [60, 156, 252, 348, 444, 540]


def probe(minutes=15, gains=(1, 0.7, 0.4), noise=0.04, seed=0, period=96, rise=8, pulses=1):
    hours = np.arange(0, 600, minutes / 60)
    phase = (hours - 60) % period
    wetted = sum(np.clip((phase - 4 * pulse) / 2, 0, 1) for pulse in range(pulses)) / pulses
    dried = np.clip((phase - 4 * pulses) / (period - 4 * pulses), 0, 1)
    curve = np.where(hours < 60, (60 - hours) / 100, rise * (wetted - dried))
    curve += 0.1 * np.sin(hours * np.pi / 12)
    random = np.random.default_rng(seed)
    return pd.concat(
        pd.DataFrame(
            {
                "time": ORIGIN + pd.to_timedelta(np.round(hours * 60), "min"),
                "hour": hours,
                "depth_cm": 20 * (depth + 1),
                "moisture": 22 + 4 * depth + gain * curve + random.normal(0, noise, len(hours)),
            }
        )
        for depth, gain in enumerate(gains)
    ).reset_index(drop=True)


def cycles(frame, **options):
    return find_cycles(probe_series(frame), **options).cycles


def starts(frame):
    return [(cycle.start - ORIGIN) / HOUR for cycle in cycles(frame)]


@pytest.mark.parametrize("minutes", [5, 15, 30, 60, 180, 360])
@pytest.mark.parametrize("pulses", [1, 3])
def test_wettings_start_where_the_rise_begins(minutes, pulses):
    frame = probe(minutes, pulses=pulses)
    assert starts(frame) == pytest.approx(STARTS, abs=max(1.5, minutes / 60))
    assert [cycle.reason for cycle in cycles(frame)] == ["valid"] * 5 + ["open"]


def test_small_daily_drip_is_valid():
    found = cycles(probe(period=24, rise=1.3))
    assert [cycle.reason for cycle in found] == ["valid"] * 22 + ["open"]


@pytest.mark.parametrize(("scale", "offset"), [(0.01, 0), (137, 0), (40, 900)])
def test_the_unit_does_not_matter(scale, offset):
    frame = probe()
    assert starts(frame.assign(moisture=frame.moisture * scale + offset)) == pytest.approx(
        starts(frame), abs=1 if offset else 0
    )


def test_spikes_dropouts_and_a_missing_depth_make_no_wetting():
    frame = probe()
    frame.loc[frame.hour.isin([100, 200, 200.25]), "moisture"] += 20
    frame.loc[frame.hour.between(300, 305), "moisture"] = 0
    frame = frame[~(frame.hour.between(380, 410) & (frame.depth_cm == 60))]
    assert starts(frame) == pytest.approx(STARTS, abs=1.5)
    assert np.isnan(probe_series(frame).root[390 * 4])


@pytest.mark.parametrize(
    ("reason", "spoil"),
    [
        ("gap", lambda values: values * np.nan),
        ("stuck", lambda values: values * 0 + values.iloc[0]),
        ("filled", lambda values: np.linspace(values.iloc[0], values.iloc[-1], len(values))),
    ],
)
def test_a_fault_spoils_only_its_cycle(reason, spoil):
    frame = probe(gains=(1,))
    during = frame.hour.between(180, 215)
    frame.loc[during, "moisture"] = spoil(frame.moisture[during])
    found = cycles(frame)
    assert [cycle.reason for cycle in found[:3]] == ["valid", reason, "valid"]
    assert "hours" in sentence(found[1])


@pytest.mark.parametrize(
    ("gains", "reached_cm", "drained"), [((0.3, 0, 0, 0, 0), 20, False), ((1, 1, 0.5), 60, True)]
)
def test_depth_reached(gains, reached_cm, drained):
    found = find_cycles(probe_series(probe(gains=gains), root_depth_cm=40)).cycles
    assert (found[1].reached_cm, found[1].drained_past_roots) == (reached_cm, drained)


def test_rain_is_told_from_irrigation():
    rain = pd.Series(0.0, pd.date_range(ORIGIN, periods=500, freq="h"))
    rain.iloc[[61, 157]] = 12
    rain.iloc[340:360] = np.nan
    log = [(ORIGIN + 156 * HOUR, ORIGIN + 158 * HOUR)]
    assert [cycle.water for cycle in cycles(probe(), rain=rain, irrigations=log)] == [
        *(Water.RAIN, Water.MIXED, Water.IRRIGATION),
        *(Water.UNKNOWN, Water.IRRIGATION, Water.UNKNOWN),
    ]


@pytest.mark.parametrize(
    ("why", "frame"),
    [
        ("empty", probe()[:0]),
        ("too_short", probe()[:1]),
        ("flat", probe().assign(moisture=30.0)),
        ("noise", probe(gains=(0,), noise=2)),
    ],
)
def test_no_cycles_and_why(why, frame):
    found, _ = update_cycles(frame, None)
    assert (found.cycles, found.why_none) == ([], why)


@pytest.mark.parametrize("seed", range(12))
def test_any_split_gives_the_full_pass(seed):
    random = np.random.default_rng(seed)
    frame = probe(
        random.choice([15, 60, 180]), seed=seed, period=random.choice([24, 50, 96]), noise=0.15
    )
    frame.loc[random.random(len(frame)) < 0.01, "moisture"] *= random.choice([0, 2])
    for hour in random.uniform(0, 600, 5):
        lost = frame.hour.between(hour, hour + random.uniform(1, 60))
        frame = frame[~(lost & (frame.depth_cm <= random.choice([20, 60])))]
    kept, state = [], None
    for hour in [*np.sort(random.uniform(0, 600, 12)), 600]:
        so_far = frame[frame.hour <= hour]
        new = so_far[so_far.time >= state["read_from"]] if state else so_far
        kept = [cycle for cycle in kept if cycle.start < pd.Timestamp(state["open_from"])]
        found, state = update_cycles(new, state)
        kept, state = kept + found.cycles, json.loads(json.dumps(state, allow_nan=False))
        assert kept == cycles(so_far)
    assert "carry" in state


def test_real_wettings_match_the_records(shared_data):
    folders = ["latsch-apple-orchard", "wazihub-senegal"]
    table = pd.DataFrame(row for name in folders for row in rows(shared_data / "soil" / name))
    hits, false, missed = table[table.rule == "main"][["hits", "false", "missed"]].sum()
    assert 2 * hits / (2 * hits + false + missed) >= 0.9


@pytest.mark.parametrize("shift", [-4, 4])
def test_a_disturbed_probe_is_no_wetting(shift):
    frame = probe()
    frame.loc[frame.hour > 200, "moisture"] += shift
    assert [cycle.reason for cycle in cycles(frame)][:3] == ["valid", "jump", "valid"]
    assert starts(frame) == pytest.approx(STARTS, abs=1.5)


@pytest.mark.parametrize("stray", ["1970-01-01", "2000-01-01", "2106-02-07"])
def test_a_reading_from_a_reset_clock_does_not_stretch_the_grid(stray):
    frame = probe()
    strayed = pd.concat([frame, frame[:1].assign(time=pd.Timestamp(stray, tz="UTC"))])
    assert probe_series(strayed).times.equals(probe_series(frame).times)

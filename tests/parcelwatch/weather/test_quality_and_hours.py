from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from parcelwatch.weather.hourly import hourly
from parcelwatch.weather.quality import LOOK_BACK, Fault, faults, gaps, usual_step
from parcelwatch.weather.variables import VARIABLES


def readings(air_c, step="10min", start="2024-04-01 00:10", **others):
    times = pd.date_range(start, periods=len(air_c), freq=step, tz="UTC")
    return pd.DataFrame({"time": times, "air_temperature": np.array(air_c, float), **others})


def marks(frame):
    return faults(frame)["air_temperature"].tolist()


@pytest.mark.parametrize(
    ("air_c", "expected"),
    [
        ([8, 8.1, 20, 8.2, 8], [0, 0, 2, 0, 0]),
        ([8, 8.1, 1, 0.8, 0.5], [0, 0, 2, 0, 0]),
        ([12, 12.1, 6, 0, -0.5], [0, 0, 2, 0, 0]),
        ([8, -99, 8.1, np.nan, 8], [0, 1, 0, 0, 0]),
        ([8, 20, -5, 8.2], [0, 2, 2, 0]),
        ([-90, -90], [1, 1]),
    ],
)
def test_spikes_and_falls(air_c, expected):
    assert marks(readings(air_c)) == expected


def test_hourly_readings_may_move_further():
    assert marks(readings([20, 10, 10.5, 24], "1h")) == [0, 0, 0, Fault.SPIKE]


def test_stuck_after_four_hours_but_not_across_a_gap():
    assert marks(readings([3] * 6 + [3.1], "1h")) == [0, 0, 0, 0, 3, 3, 0]
    assert marks(readings([3, 3], "5h")) == [0, 0]


def test_a_glitch_in_a_cold_snap_condemns_nothing_after_it():
    frame = readings([*np.linspace(20, 19, 400), *np.linspace(19, -2, 30), -99, -2.1, -2.2])
    assert marks(frame)[-3:] == [Fault.OUT_OF_RANGE, 0, 0]


def test_a_loose_wire_is_marked_until_it_is_mended():
    frame = readings([*np.linspace(4, 6, 50), -60, -18, -17.5, -17, 5, 5.1])
    assert marks(frame)[-6:] == [1, 2, 2, 2, 0, 0]


def test_marks_and_hours_look_back_only_and_not_far():
    random = np.random.default_rng(0)
    air_c = random.normal(0, 0.5, 1500).cumsum()
    air_c[random.integers(0, 1500, 60)] = random.uniform(-90, 70, 60)
    frame = readings(air_c)[random.random(1500) > 0.3]
    for cut in frame["time"].dt.floor("h").iloc[20::90]:
        early = frame[frame["time"] <= cut]
        assert marks(early) == marks(frame)[: len(early)]
        assert marks(early[early["time"] > cut - LOOK_BACK])[-1] == marks(early)[-1]
        pd.testing.assert_frame_equal(hourly(early), hourly(frame).iloc[: len(hourly(early))])


def test_an_hour_sums_rain_averages_arrows_and_leaves_out_marked_values():
    frame = readings(
        [1, 2, 30, 3, 2, 2],
        precipitation=0.5,
        wind_direction=[350, 30] * 3,
        relative_humidity=103.0,
    )
    hours = hourly(frame)
    assert list(hours) == list(VARIABLES)
    assert hours.index.tolist() == [pd.Timestamp("2024-04-01 01:00Z")]
    assert hours.iloc[0].dropna().to_dict() == pytest.approx(
        {"air_temperature": 2, "air_temperature_min": 1, "air_temperature_max": 3, "dew_point": 2}
        | {"precipitation": 3, "wind_direction": 10, "relative_humidity": 100}
    )


def test_an_hour_needs_half_its_readings():
    frame = readings(np.linspace(0, 3, 24)).drop([6, 7, 8, 12, 13, 14, 15])
    assert hourly(frame)["air_temperature"].notna().tolist() == [True, True, False, True]


@pytest.mark.parametrize("step", ["1h", "7min", "1min", "45min"])
def test_any_step_gives_hours(step):
    hours = hourly(readings(np.linspace(0, 3, 300), step, "2024-04-01 00:20"))
    assert hours["air_temperature"].iloc[:-1].notna().all()


def test_gaps():
    times = readings(range(20))["time"].drop([3, 10, 11, 12])
    assert usual_step(times) == timedelta(minutes=10)
    assert gaps(times) == [(times[9], times[13])]
    assert gaps(times[:1]) == []


def test_the_real_loose_wire(shared_data):
    def read(name):
        frame = pd.read_csv(shared_data / "weather" / name / "readings.csv.gz")
        return frame.assign(time=pd.to_datetime(frame["time"], utc=True))

    orchard, beside = read("macleish_orchard"), read("macleish_whately").set_index("time")
    wrong = (orchard["air_temperature"] - orchard["time"].map(beside["air_temperature"])).abs() > 6
    marked = faults(orchard)["air_temperature"] > 0
    assert marked[wrong].mean() > 0.85
    assert marked[~wrong].sum() < 5

"""The default forecaster, on synthetic weather."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from parcelwatch.frost.backtest import backtest
from parcelwatch.frost.blend import Path, recent_bias_c
from parcelwatch.frost.model import RECENT, Model, issue, train
from parcelwatch.frost.track_record import lead_scores
from parcelwatch.weather.hourly import hourly
from parcelwatch.weather.station import Station

STATION = Station("Synthetic", 46.0, 11.0, 200.0, "Europe/Rome")
SPLIT = 70 * 24


@pytest.fixture(scope="module")
def hours():
    random = np.random.default_rng(1)
    times = pd.date_range("2024-01-01", periods=95 * 24, freq="h", tz="UTC")
    weather_c = lfilter([1], [1, -0.97], random.normal(0, 0.5, len(times)))
    air_c = 4 + 5 * np.cos((times.hour.to_numpy() - 14) * np.pi / 12) + weather_c
    humidity = (80 - 2 * air_c + random.normal(0, 3, len(times))).clip(10, 100)
    readings = {"time": times, "air_temperature": air_c, "relative_humidity": humidity}
    return hourly(pd.DataFrame(readings))


@pytest.fixture(scope="module")
def model(hours):
    return train(hours[:SPLIT], STATION)


@pytest.fixture(scope="module")
def replay(hours, model):
    return backtest(hours, STATION, hours.index[SPLIT], model)


def test_changing_later_readings_changes_no_earlier_forecast(hours, replay):
    changed = hours.copy()
    changed.iloc[SPLIT + 50 :] -= 7
    again = backtest(changed, STATION, hours.index[SPLIT])
    said = replay.columns.drop(["observed", "night_observed"])
    before = replay.issued < hours.index[SPLIT + 50]
    pd.testing.assert_frame_equal(
        again.loc[before, said], replay.loc[before, said], check_exact=True
    )
    assert (again.temperature != replay.temperature)[~before].all()


@pytest.mark.parametrize("row", range(SPLIT + 400, SPLIT + 424, 5))
def test_a_stored_model_issues_what_the_backtest_scored(hours, model, replay, row):
    issued, stored = hours.index[row], model.to_bytes()
    forecast = issue(Model.from_bytes(stored), hours[issued - RECENT :], STATION, issued)
    scored = replay[replay.issued == issued]
    assert len(stored) < 1e6
    assert (forecast.method, forecast.provisional) == ("blend", False)
    np.testing.assert_allclose(forecast.temperature_c, scored.temperature, atol=1e-3)
    np.testing.assert_allclose(forecast.low_c, scored.low, atol=1e-3)
    np.testing.assert_allclose(forecast.frost_probability, scored.frost_probability, atol=1e-3)
    np.testing.assert_allclose(forecast.night.minimum_c[49], scored.night_minimum, atol=1e-3)
    assert (forecast.wet_bulb_c <= forecast.temperature_c + 0.01).all()


def test_it_beats_persistence_and_its_intervals_hold(model, replay):
    six_hours = model.track_record["leads"][5]
    assert six_hours["error_c"] < 0.5 * six_hours["persistence_error_c"]
    scored = replay.dropna()
    assert 0.7 < scored.observed.between(scored.low, scored.high).mean() < 0.9


def test_a_new_station_is_provisional_and_silent_on_the_night_for_a_day(hours):
    assert train(hours[:0], STATION).blend is None
    young = Model.from_bytes(train(hours[:30], STATION).to_bytes())
    first, second = (issue(young, hours, STATION, hours.index[row]) for row in (3, 26))
    assert (first.method, first.provisional, first.night) == ("persistence", True, None)
    assert (second.method, second.provisional) == ("diurnal", True)
    assert (
        second.night.minimum_c[0] < hours.air_temperature[27:33].min() < second.night.minimum_c[-1]
    )


def test_a_lost_sensor_or_hour_still_gives_a_forecast(hours, model):
    issued = hours.index[-1]
    whole = issue(model, hours, STATION, issued)
    dry = issue(model, hours.assign(dew_point=np.nan, relative_humidity=np.nan), STATION, issued)
    assert np.abs(dry.temperature_c - whole.temperature_c).max() < 1.5
    assert np.isnan(dry.wet_bulb_c).all()
    late = issue(model, hours, STATION, issued + timedelta(hours=1))
    np.testing.assert_allclose(late.temperature_c[:-1], whole.temperature_c[1:], atol=1e-3)
    assert np.isfinite(late.night.minimum_c).all()
    assert issue(model, hours, STATION, issued + timedelta(hours=2)) is None


def test_an_outlook_adds_its_front_but_not_its_bias(hours, model):
    issued = hours.index[-30]
    front = hours.copy()
    front.iloc[-29:] -= 10
    plain, biased, cold = (
        issue(model, hours, STATION, issued, outlook).temperature_c
        for outlook in (hours, hours + 5, front)
    )
    np.testing.assert_allclose(biased, plain, atol=1e-6)
    assert (np.diff(cold - plain, prepend=0) < 0).all()


def test_the_track_record_shows_a_band_that_stopped_holding():
    now_c = 10 + np.random.default_rng(0).normal(size=3000) * np.repeat([1, 3], [2000, 1000])
    path = Path(np.full((3000, 24), 10.0), np.ones((3000, 24)))
    assert all(0.25 < lead["coverage"] < 0.4 for lead in lead_scores(path, now_c))


def test_forecasts_that_ran_warm_are_lowered_once_they_have_come_due():
    bias_c = recent_bias_c(np.full((200, 24), 2.0), np.zeros(200))
    assert not bias_c[:24].any()
    np.testing.assert_allclose(bias_c[-1], -0.3)

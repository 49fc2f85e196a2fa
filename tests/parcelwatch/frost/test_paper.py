"""The paper's method and the phone's, on synthetic weather."""

import json

import numpy as np
import pandas as pd
import pytest

from parcelwatch.frost.paper import condensed_forecast, condensed_model, paper_backtest
from parcelwatch.frost.paper_fuzzy import imprecision, scaled, trapezoids
from parcelwatch.frost.paper_neighbours import Rows, condense, neighbours, squared_distance
from parcelwatch.weather.hourly import hourly
from parcelwatch.weather.station import Station

STATION = Station("Synthetic", 45, 0, 100, "UTC")


@pytest.fixture
def hours():
    times = pd.date_range("2024-03-01 00:30", periods=48 * 30, freq="30min", tz="UTC")
    wave = np.sin(np.arange(len(times)) * np.pi / 24)
    air_c = 3 + 6 * wave + np.random.default_rng(0).normal(0, 0.2, len(times))
    frame = {"time": times, "air_temperature": air_c, "relative_humidity": 70 - 20 * wave}
    return hourly(pd.DataFrame(frame), extremes=True)


def test_trapezoids_and_their_distances():
    corners = trapezoids(*np.array([[2, 4, 5], [-3, -2, -1], [np.nan] * 3]).T)
    assert corners[:2] == pytest.approx(np.array([[2, 3.8, 4.2, 5], [-3, -2.1, -1.9, -1]]))
    rows = scaled(corners[:, None], np.array([[[-10.0, 0, 0, 10]]])), np.empty((3, 0))
    apart = [squared_distance(*rows, 0, *rows, to, np.inf) ** 0.5 for to in (1, 2)]
    assert apart == pytest.approx([0.2883, 0.4957], abs=5e-5)


def test_kernels_match_naive_ones():
    random = np.random.default_rng(1)
    rows = Rows(np.sort(random.random((120, 3, 4))), random.uniform(0, 360, (120, 1)))
    labels = rows.shares[:, 0, 1] > 0.4
    arcs = abs((rows.directions - rows.directions.T + 180) % 360 - 180) / 180
    apart = ((rows.shares[:, None] - rows.shares) ** 2).mean(-1).sum(-1) + arcs**2
    order = np.argsort(imprecision(*rows))
    kept, before = [order[0]], 0
    while len(kept) > before:
        before = len(kept)
        for row in order:
            if labels[kept[apart[row, kept].argmin()]] != labels[row]:
                kept.append(row)
    assert condense(rows, labels).tolist() == sorted(kept)
    found, weights = neighbours(rows.take(np.arange(60)), rows.take(np.arange(60, 120)), 3)
    assert (found == apart[60:, :60].argsort()[:, :3]).all()
    assert weights.sum(axis=1) == pytest.approx(1)


def test_it_answers_only_after_two_cold_hours_with_a_minimum_it_has_seen(hours):
    table = paper_backtest(hours, STATION, hours.index[500], leads=[1]).set_index("issued")
    minimum_c = hours["air_temperature_min"]
    assert table["temperature"].notna().equals((minimum_c.rolling(2).max() <= 7).iloc[500:])
    assert table["temperature"].dropna().isin(minimum_c.iloc[:501]).all()


def test_later_readings_change_no_earlier_forecast(hours):
    changed = hours.copy()
    changed.iloc[601:] -= 20
    one, other = (paper_backtest(h, STATION, hours.index[500], k=3) for h in (hours, changed))
    earlier = one["issued"] <= hours.index[600]
    assert one[earlier].equals(other[earlier])
    assert not one.equals(other)


@pytest.mark.parametrize("has_humidity", [True, False])
def test_the_phone_beats_persistence(hours, has_humidity):
    if not has_humidity:
        hours["relative_humidity"] = np.nan
    model = json.loads(json.dumps(condensed_model(hours[:600]), allow_nan=False))
    air_c, at = hours["air_temperature"].to_numpy(), np.arange(600, 700)
    forecast_c = [
        condensed_forecast(model, air_c[i], air_c[i - 1], hours.index[i].hour - 0.5)[5] for i in at
    ]
    assert abs(forecast_c - air_c[at + 6]).mean() < abs(air_c[at] - air_c[at + 6]).mean() / 4
    assert condensed_model(hours[:40]) is None
    assert condensed_model(hours[:0]) is None

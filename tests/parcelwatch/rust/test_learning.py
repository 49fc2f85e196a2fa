"""Learning incidence from synthetic scouting."""

import json

import numpy as np
import pandas as pd
import pytest

from parcelwatch.rust import learning
from parcelwatch.rust.learning import Learnt, backtest, compare, learn, predict


def scouting(effect, seed=0, rounds=20):
    """A random walk, which the weather at a visit pushes by `effect` points."""
    random = np.random.default_rng(seed)
    weather = random.normal(size=(rounds, 8))
    steps = random.normal(size=weather.shape) + effect * weather
    index = pd.MultiIndex.from_product(
        [pd.date_range("2022-01-01", periods=rounds, freq="28D").date, range(8)],
        names=["date", "parcel"],
    )
    incidence = (50 + steps.cumsum(axis=0) - steps).clip(0, 100)
    columns = {"incidence": incidence.ravel(), "weather": weather.ravel(), "ph": None}
    return pd.DataFrame(columns, index).reset_index()


def test_errors_and_skill():
    dates = pd.date_range("2024-01-01", periods=3, freq="MS")
    columns = {"incidence": [4, 6, 10], "outcome": [6, 10, 9], "forecast": [5, 8, 11]}
    found = compare(pd.DataFrame(columns | {"date": dates}), pairs=100)
    figures = [found[name] for name in ("model_error", "persistence_error", "skill")]
    assert figures == pytest.approx([1.6667, 2.3333, 0.2857], abs=1e-4)
    assert found["why_not"] == learning.TOO_SHORT_A_TEST


def test_a_real_effect_is_learnt_and_stored():
    visits = scouting(3)
    learnt = Learnt.from_json(json.loads(json.dumps(learn(visits).to_json(), allow_nan=False)))
    assert learnt.comparison["active"]
    now = visits.tail(8)[::-1]
    change = predict(learnt, now, 28) - now["incidence"]
    assert abs(change - 3 * now["weather"]).mean() < abs(3 * now["weather"]).mean() / 2
    assert abs(predict(learnt, now, 14) - now["incidence"] - change / 2).max() < 0.2
    assert predict(learnt, now.head(1), 28) == pytest.approx(predict(learnt, visits, 28)[-1])


@pytest.mark.parametrize("seed", range(5))
def test_noise_does_not_activate(seed):
    visits = scouting(0, seed)
    learnt = learn(visits)
    assert learnt.comparison["why_not"] == learning.NO_BETTER
    assert predict(learnt, visits, 28).tolist() == visits["incidence"].tolist()


def test_later_records_change_no_earlier_forecast():
    visits = scouting(3)
    cut = visits["date"].unique()[14]
    later = visits["date"] > cut
    changed = visits.copy()
    changed.loc[later, ["incidence", "weather"]] = scouting(9, seed=1)[later]
    before, after = backtest(visits), backtest(changed)
    earlier = before["date"] <= pd.Timestamp(cut)
    assert earlier.sum() >= 30
    assert before["forecast"][earlier].equals(after["forecast"][earlier])
    assert not before["forecast"].equals(after["forecast"])


@pytest.mark.parametrize(("days", "pairs"), [(0, 0), (13, 0), (14, 1), (45, 1), (46, 0)])
def test_pairs_lie_14_to_45_days_apart(days, pairs):
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta([0, days], unit="D")
    found = learn(pd.DataFrame({"parcel": "a", "date": dates, "incidence": 5})).comparison
    assert (found["pairs"], found["why_not"]) == (pairs, learning.TOO_FEW_PAIRS)


def test_no_records_and_no_rust_have_no_skill():
    for visits in pd.DataFrame(), scouting(0).head(0), scouting(0).assign(incidence=0):
        found = learn(visits).comparison
        assert (found["skill"], found["active"]) == (None, False)

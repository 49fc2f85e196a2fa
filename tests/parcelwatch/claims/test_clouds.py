from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from parcelwatch.claims import clouds
from parcelwatch.claims.clouds import find_outliers
from tests.parcelwatch.claims.landscapes import awkward_season, claims_from

GREEN = [0.75] * 4


def flagged(*curves, step):
    """Positions flagged in the first curve."""
    claims = claims_from(curves, days=step * np.arange(len(curves[0])))
    return np.flatnonzero(find_outliers(claims)[claims.series.span(0)]).tolist()


@pytest.mark.parametrize(
    ("curve", "step", "expected"),
    [
        pytest.param([*GREEN, 0.3, *GREEN], 5, [4], id="cloud"),
        pytest.param([*GREEN, 0.05, *GREEN], 16, [4], id="thick cloud"),
        pytest.param([*GREEN, 0.2, 0.22, *GREEN], 5, [4, 5], id="two cloudy dates"),
        pytest.param([*GREEN, 0.02, 0.05, 0.03, *GREEN], 5, [4, 5, 6], id="snow"),
        pytest.param([*GREEN, 0.2, 0.75, 0.2, *GREEN], 5, [4, 6], id="clear between clouds"),
        pytest.param([0.2, *GREEN], 5, [0], id="first"),
        pytest.param([0.2, 0.2, 0.2, 0.8, 0.2, 0.2, 0.2], 5, [3], id="spike"),
    ],
)
def test_outliers_of_a_lone_parcel(curve, step, expected):
    assert flagged(curve, step=step) == expected


@pytest.mark.parametrize("parcels", [1, 40])
@pytest.mark.parametrize(
    ("curve", "step"),
    [
        pytest.param([*GREEN, 0.4, 0.48, 0.57, 0.66, *GREEN], 5, id="mowing"),
        pytest.param([*GREEN, 0.45, *GREEN], 16, id="mowing seen once"),
        pytest.param([*GREEN, 0.2, 0.18, 0.2], 5, id="harvest"),
        pytest.param([*GREEN, 0.2], 16, id="harvest last"),
        pytest.param([0.9, 0.9, 0.25, 0.23, 0.7, 0.9], 16, id="double crop"),
        pytest.param([0.08, 0.07, 0.08, 0.3, 0.6, 0.8], 16, id="desert soil"),
        pytest.param([0.9, 0.9, 0.2, 0.32, 0.8, 0.9], 16, id="second crop emerging"),
    ],
)
def test_farming_is_kept_even_when_all_farm_alike(curve, step, parcels):
    assert flagged(*[curve] * parcels, step=step) == []


@pytest.mark.parametrize(
    ("curve", "step"), [([*GREEN, 0.3, *GREEN], 16), ([*GREEN, 0.3], 5), ([*GREEN, 0.03], 16)]
)
def test_neighbours_settle_what_one_curve_cannot(curve, step):
    assert flagged(curve, *[[0.75] * len(curve)] * 20, step=step) == []
    assert flagged(*[curve] * 21, step=step) == [4]


def test_a_cloud_over_one_village_says_nothing_about_another():
    curves = np.full((64, 9), 0.75)
    curves[:33, 4] = 0.3
    longitude = np.repeat([10.0, 12.0], 32)
    flags = find_outliers(claims_from(curves, days=16 * np.arange(9), longitude=longitude))
    assert np.flatnonzero(flags.reshape(64, 9)[:, 4]).tolist() == list(range(32))


def test_the_declared_crop_plays_no_part():
    claims = awkward_season(200, dates=40)
    values = claims.series.values * np.where(claims.series.days % 5, 1, np.float32(0.3))
    claims = replace(claims, series=replace(claims.series, values=values))
    flags = find_outliers(claims)
    assert flags.any()
    assert (flags == find_outliers(replace(claims, crops=claims.crops[::-1]))).all()


@pytest.mark.parametrize("shape", [(0, 3), (3, 3)])
def test_no_observations(shape):
    assert find_outliers(claims_from(np.full(shape, np.nan))).shape == (0,)


def naive_grades(days, values):
    """0 clear, 1 a dip, 2 suspect, 3 certain."""

    def is_spike(i):
        return (
            3 <= i < len(days) - 3
            and values[i] - values[i - 1] > 0.08 + 0.035 * (days[i] - days[i - 1])
            and all(
                abs(days[j] - days[i]) <= 50 and 0.1 <= values[j] < values[i] - 0.25
                for j in (i - 3, i - 2, i - 1, i + 1, i + 2, i + 3)
            )
        )

    def above(i, others, per_day):
        return max(
            (values[j] - values[i] - per_day * abs(days[j] - days[i]) for j in others), default=-9
        )

    real = [i for i in range(len(days)) if not is_spike(i)]
    grades = [3] * len(days)
    for i in real:
        before, after = [j for j in real if j < i], [j for j in real if j > i]
        fall, rise, blank = above(i, before, 0.004), above(i, after, 0.004), values[i] < 0.1
        opens = i == 0 or days[i] - days[i - 1] > 50
        fell = opens or fall > 0.08
        patience = 35 if blank else 10 if i == len(days) - 1 else 0
        ground = [j for j in before if values[j] >= 0.1][-1:]
        plunged = any(
            values[j] - values[i] > 0.25 and days[i] - days[j] <= patience for j in ground
        )
        cases = {
            1: blank or (not opens and fall > 0.08 and rise > 0.08),
            2: plunged
            or (fell and above(i, after, 0.02) > 0.08)
            or (blank and not opens and fall > 0 and rise > 0.08),
            3: fell and above(i, after, 0.02 if blank else 0.035) > 0.08,
        }
        trough = (
            not (opens or blank)
            and grades[i - 1] < 2
            and -0.08 <= values[i] - values[i - 1] <= 0.25
        )
        grades[i] = 0 if trough else max((g for g, holds in cases.items() if holds), default=0)
    return grades


def test_grades_match_the_naive_version():
    random = np.random.default_rng(4)
    days = (19_000 + random.choice([2, 5, 5, 10, 16, 60], (300, 25)).cumsum(1)).astype(np.int32)
    values = random.uniform(0.1, 0.8, (300, 1)) + random.normal(0, 0.04, days.shape)
    values = np.where(random.random(days.shape) < 0.25, random.random(days.shape), values)
    values = values.astype(np.float32)
    grades = np.zeros(days.size, np.uint8)
    clouds._grade(25 * np.arange(301), days.ravel(), values.ravel(), grades)
    expected = [naive_grades(*pair) for pair in zip(days.tolist(), values.tolist(), strict=True)]
    assert set(grades) == {0, 1, 2, 3}
    assert grades.reshape(days.shape).tolist() == expected


def real_flags(shared_data, name):
    signals = pd.read_csv(shared_data / "parcels" / name / "signals.csv", parse_dates=["date"])
    table = signals.pivot(index="parcel_id", columns="date", values="ndvi")
    claims = claims_from(table, days=table.columns.to_numpy().astype("datetime64[D]"))
    return pd.Series(find_outliers(claims), claims.series.days.astype("datetime64[D]"))


def test_bavarian_snow_goes_and_little_else(shared_data):
    flags = real_flags(shared_data, "bavaria_2018")
    assert flags["2018-02-28"].mean() > 0.95
    assert flags[flags.index != pd.Timestamp("2018-02-28")].mean() < 0.01


@pytest.mark.parametrize("name", ["cawa_fergana_2016", "mato_grosso_2016"])
def test_composites_lose_almost_nothing(shared_data, name):
    assert real_flags(shared_data, name).mean() < 0.01

"""The infection index and incubation on synthetic hours."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from parcelwatch.rust.incubation import expected_symptoms, incubation_days, symptoms_by_day
from parcelwatch.rust.infection import daily_infection, temperature_response
from parcelwatch.rust.learning import visit_features

ZONE = "America/Bogota"
DAY = date(2024, 3, 2)
WETNESS = {"W": 50, ".": 49, "?": np.nan}


def hours_of(count=24, first="2024-03-01 13:00", zone=ZONE, **columns):
    index = pd.date_range(first, periods=count, freq="h", tz=zone).tz_convert("UTC")
    return pd.DataFrame({"air_temperature": 22.0} | columns, index)


def day_of(pattern, air_c=22):
    wetness = [WETNESS[hour] for hour in pattern.ljust(24, ".")]
    return daily_infection(hours_of(leaf_wetness=wetness, air_temperature=air_c), ZONE).loc[DAY]


def test_temperature_response():
    response = temperature_response(np.array([10, 15, 18, 22, 26, 28.5, 35]))
    assert response == pytest.approx([0, 0, 0.6486, 1, 0.6258, 0, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("pattern", "air_c", "low", "high", "infected"),
    [
        ("WWWWWW", 22, 1, 1, True),
        ("WWWWWW", 18, 0.6486, 0.6486, False),
        ("WWWWWW", 16, 0.25, 0.25, False),
        ("WWWWWW", 15, 0, 0, False),
        ("WWWW..WWW", 22, 0.6667, 0.6667, False),
        ("WWWW.WW", 22, 1, 1, True),
        ("WWW??W", 22, 0.5, 1, None),
        ("WWW", np.nan, 0, 0.5, False),
        ("?" * 24, np.nan, 0, 1, None),
    ],
)
def test_index(pattern, air_c, low, high, infected):
    day = day_of(pattern, air_c)
    assert [day.index_low, day.index_high] == pytest.approx([low, high], abs=1e-4)
    assert day.infection_day is infected
    assert day.wet_hours == pattern.count("W")


def test_wetness_is_labelled():
    assert day_of("W").wetness == "measured"
    assert day_of("?" * 24).wetness is None
    hours = hours_of(
        relative_humidity=[90, 89, 89, 89] + [60] * 20,
        precipitation=[0, 0.2, 0.1] + [np.nan] * 21,
    )
    day = daily_infection(hours, ZONE).loc[DAY]
    assert (day.wetness, day.wet_hours, day.missing_hours) == ("estimated", 2, 1)


@pytest.mark.parametrize(
    ("zone", "first", "wet_hours"),
    [
        ("Europe/Madrid", "2024-03-30 12:00", [1, 23, 6]),
        ("Europe/Madrid", "2024-10-26 12:00", [1, 25, 4]),
        (ZONE, "2024-03-01 12:00", [1, 24, 5]),
    ],
)
def test_days_run_from_local_noon(zone, first, wet_hours):
    daily = daily_infection(hours_of(30, first, zone, leaf_wetness=100), zone)
    assert daily["wet_hours"].tolist() == wet_hours
    assert daily["missing_hours"].tolist() == [23, 0, 24 - wet_hours[2]]


def test_the_range_holds_the_index_without_gaps():
    random = np.random.default_rng(0)
    ranges = {"air_temperature": (12, 30), "relative_humidity": (72, 100)}
    columns = {name: random.uniform(*ends, 2400) for name, ends in ranges.items()}
    hours = hours_of(2400, precipitation=random.exponential(0.1, 2400), **columns)
    whole = daily_infection(hours, ZONE)
    gappy = daily_infection(hours.mask(random.random(hours.shape) < 0.1), ZONE)
    assert whole["index_low"].equals(whole["index_high"])
    assert whole["index_low"].between(gappy["index_low"] - 1e-9, gappy["index_high"] + 1e-9).all()


def test_the_incubation_equation():
    assert incubation_days(28, 18) == pytest.approx(37.77)


@pytest.mark.parametrize(
    ("max_c", "min_c", "days_before", "days", "clamped"),
    [(28, 18, 24, 38, False), (15, 5, 30, 65, True), (38, 27, 30, 18, True)],
)
def test_symptoms(max_c, min_c, days_before, days, clamped):
    dates = [DAY + timedelta(step) for step in range(-days_before, 1)]
    infected = [day == DAY for day in dates]
    daily = pd.DataFrame({"max_c": max_c, "min_c": min_c, "infection_day": infected}, dates)
    due = DAY + timedelta(days)
    assert expected_symptoms(daily, today=due + timedelta(6)) == (DAY, due, clamped)
    assert expected_symptoms(daily, today=due + timedelta(7)) is None
    assert expected_symptoms(daily, today=DAY - timedelta(1)) is None
    assert expected_symptoms(daily.tail(24), today=DAY) is None


def test_symptoms_of_many_days_are_those_of_each_alone():
    rng, days = np.random.default_rng(0), [DAY + timedelta(step) for step in range(200)]
    weather = {"max_c": rng.normal(28, 5, 200), "min_c": np.linspace(5, 25, 200)}
    daily = pd.DataFrame(weather | {"infection_day": rng.random(200) < 0.05}, days)
    found = symptoms_by_day(daily, days)
    assert found == [expected_symptoms(daily.loc[:day], today=day) for day in days]
    assert len(set(found)) > 3


def test_without_weather_all_is_unknown():
    daily = daily_infection(None, ZONE)
    assert expected_symptoms(daily, today=DAY) is None
    assert np.isnan(list(visit_features(daily, DAY).values())).all()


def test_features_end_before_the_visit():
    daily = daily_infection(hours_of(24 * 40, leaf_wetness=[100] * 720 + [0] * 240), ZONE)
    features = visit_features(daily, DAY + timedelta(30))
    assert features["infection_30"] == 1
    assert np.isnan(features["infection_60"])

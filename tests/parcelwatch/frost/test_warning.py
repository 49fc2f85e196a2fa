from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from parcelwatch.frost.levels import chance_at_or_below, cooling_c
from parcelwatch.frost.warning import Conditions, Memory, next_noon, warn

NOON = datetime(2024, 4, 2, 12, tzinfo=UTC)


def around(minimum_c):
    return (minimum_c + np.linspace(-2, 2, 99)).tolist()


def night(*steps, **place):
    """Each step is an hour, with the fields of `Conditions` that differ from a mild evening."""
    memory, outcomes = Memory(), []
    for hour, step in enumerate(steps):
        usual = {"ends_at": NOON, "reading_c": 9, "issued": NOON + timedelta(hours=hour)}
        outcome = warn(Conditions(**usual | step), memory, **place)
        memory = outcome.memory
        outcomes.append((outcome.situation, memory.level))
    return outcomes


def test_levels_rise_at_once_and_fall_after_two_calm_runs():
    steps = ({"minimum_c": around(c)} for c in (5.5, 5, 2, 2.5, 3.1, 3.2, 6.1, 6.2))
    assert [level for _, level in night(*steps)] == [0, 2, 3, 3, 3, 2, 2, 0]


def test_more_readings_within_an_hour_are_one_run():
    calm = {"minimum_c": around(9), "issued": NOON - timedelta(hours=5)}
    assert night({"minimum_c": around(4)}, calm, calm, calm)[-1] == ("outlook", 2)


@pytest.mark.parametrize(("minimum_c", "level"), [(1, 0), (-1, 2), (-2.1, 3)])
def test_a_known_stage_goes_by_the_chance_of_its_critical_temperature(minimum_c, level):
    assert night({"minimum_c": around(minimum_c)}, critical_c=-2)[0][1] == level


def test_a_reading_alarms_without_a_forecast_and_holds_while_it_wavers():
    steps = ({"reading_c": c} for c in (2.1, 2, 2.6, 1.9, 3))
    assert night(*steps) == [("unknown", 0), *[("live", 3)] * 4]


def test_a_warm_morning_gives_the_all_clear_and_only_looks_ahead():
    morning = {"is_morning": True, "minimum_c": around(-3)}
    steps = {"reading_c": 0}, morning | {"reading_c": 1}, morning | {"reading_c": 3.5}
    assert night(*steps) == [("live", 3), ("live", 3), ("tonight", 0)]


def test_stale_data_never_clears_and_the_next_night_starts_afresh():
    stale, tomorrow = {"reading_c": None}, {"ends_at": NOON + timedelta(1)}
    outcomes = night({"minimum_c": around(4)}, stale, stale, stale, stale | tomorrow)
    assert outcomes == [("outlook", 2), *[("blind", 2)] * 3, ("unknown", 0)]


def test_one_cold_jump_is_an_alert_and_no_alarm():
    assert night({"jump_c": -1, "minimum_c": around(8)}) == [("unconfirmed", 2)]


def test_a_higher_parcel_is_colder_and_a_lower_one_is_not_warmer():
    assert [cooling_c(z, 100) for z in (300, 0, None)] == pytest.approx([1.3, 0, 0])
    assert night({"reading_c": 3.2}, shift_c=-1.3) == [("live", 3)]


def test_the_chance_counts_quantiles():
    errors = [-2, -1.2, -0.7, -0.3, 0, 0.2, 0.5, 0.9, 1.5]
    assert chance_at_or_below([1 + error for error in errors], 0) == 0.25


def test_a_night_ends_at_local_noon():
    before, after = (datetime(2024, 3, 30, hour, tzinfo=UTC) for hour in (10, 11))
    assert next_noon(before, "Europe/Rome") == after
    assert next_noon(after, "Europe/Rome") == datetime(2024, 3, 31, 10, tzinfo=UTC)

from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from parcelwatch.weather.station import Station


@pytest.fixture
def stations(db):
    from monitoring.demo import stations

    return stations


def test_the_weather_does_not_depend_on_how_it_is_asked_for(stations):
    place = Station("Somewhere", 48.7, 12.6, 400, "Europe/Berlin")
    times = pd.date_range("2027-03-01", "2027-03-20", freq="30min", tz="UTC")
    whole = stations.weather(place, stations.SPRING, times)
    assert whole["precipitation"].sum() > 0
    for at in range(0, len(times), 37):
        alone = stations.weather(place, stations.SPRING, times[at : at + 1])
        assert alone.iloc[0].equals(whole.iloc[at])


@pytest.mark.parametrize("month", [1, 4, 7, 10])
def test_the_night_after_any_start_freezes_in_the_hollow_alone(stations, month):
    now = datetime(2027, month, 9, 12, tzinfo=UTC)
    hollow, *others = (
        stations.readings_since(spot, now, now + timedelta(days=1))["air_temperature"].min()
        for spot in stations.SPOTS
        if not spot.is_silent
    )
    assert hollow < -1
    assert all(0 < lowest < 5 for lowest in others)


@pytest.mark.parametrize("away", [timedelta(minutes=20), timedelta(hours=30), timedelta(days=9)])
def test_a_later_start_carries_on_without_a_jump(stations, away):
    now = datetime(2027, 4, 9, 3, tzinfo=UTC)
    first = stations.readings_since(stations.HOLLOW, None, now)
    later = stations.readings_since(stations.HOLLOW, first["time"].iloc[-1], now + away)
    joined = pd.concat([first.tail(6), later])
    assert joined["time"].iloc[-1] == now + away
    assert (joined["time"].diff().dropna() == timedelta(minutes=10)).all()
    assert joined["air_temperature"].diff().abs().max() < 1.5

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from parcelwatch.rust.assess import local_hours
from parcelwatch.rust.rating import bit_of
from parcelwatch.rust.scheme import build_scheme, default_scheme
from parcelwatch.rust.weather_bits import weather_series, weather_values

SCHEME, DAY, ZONE = default_scheme(), date(2024, 3, 12), "America/Bogota"


def dry_hours(zone=ZONE):
    ends = pd.date_range("2024-01-01", "2024-04-01", freq="h", tz=zone)
    weather = {"precipitation": 0.0, "relative_humidity": 90.0, "air_temperature": 20.0}
    return pd.DataFrame(weather, ends)


def values(hours, scheme=SCHEME):
    return weather_values(scheme, hours.tz_convert("UTC"), str(hours.index.tz), DAY)


def bit(hours, key):
    return bit_of(SCHEME, key, *values(hours)[key])


@pytest.mark.parametrize("zone", [ZONE, "America/Havana", "Asia/Kolkata", "Pacific/Kiritimati"])
@pytest.mark.parametrize(
    ("stamp", "rain_mm", "nights", "february_mm"),
    [
        ("02-01 00:00", 0, 0, 0),
        ("02-01 01:00", 0, 0, 1),
        ("02-11 00:00", 0, 0, 1),
        ("02-11 01:00", 1, 0, 1),
        ("03-01 00:00", 1, 0, 1),
        ("03-01 01:00", 1, 0, 0),
        ("03-04 06:00", 1, 0, 0),
        ("03-04 18:00", 1, 0, 0),
        ("03-04 19:00", 1, 1, 0),
        ("03-11 06:00", 1, 1, 0),
        ("03-11 07:00", 1, 0, 0),
        ("03-12 00:00", 1, 0, 0),
        ("03-12 01:00", 0, 0, 0),
    ],
)
def test_windows_follow_the_local_clock(zone, stamp, rain_mm, nights, february_mm):
    hours = dry_hours(zone)
    hours.loc[f"2024-{stamp}", "precipitation"] = 1
    assert values(hours) == {"pmr": (rain_mm,) * 2, "pnri": (nights,) * 2, "rhpd": (10, 10)}
    assert values(hours, default_scheme(paper=True))["pmr"] == (february_mm,) * 2


def test_a_half_hour_zone_keeps_its_midnight():
    times = pd.date_range("2024-02-01", "2024-03-13", freq="10min", tz="Asia/Kathmandu")
    rain = pd.Series(0.0, times)
    rain["2024-03-12 00:00":"2024-03-12 00:10"] = 1, 2
    readings = pd.DataFrame({"time": times.tz_convert("UTC"), "precipitation": rain.to_numpy()})
    hours = local_hours(readings, "Asia/Kathmandu")
    assert weather_values(SCHEME, hours, "Asia/Kathmandu", DAY)["pmr"] == (1, 1)


@pytest.mark.parametrize(("rain_mm", "whole", "gappy"), [(130, 1, 1), (120, 0, None), (0, 0, None)])
def test_a_gap_is_never_dry(rain_mm, whole, gappy):
    hours = dry_hours()
    hours.loc["2024-02-20 12:00", "precipitation"] = rain_mm
    assert bit(hours, "pmr") == whole
    assert bit(hours.drop(hours.loc["2024-02-25 03:00":"2024-02-25 03:00"].index), "pmr") == gappy


def test_missing_nights_matter_only_if_they_could_tip_the_count():
    hours = dry_hours()
    for day in "05", "06", "07":
        hours.loc[f"2024-03-{day} 01:00" : f"2024-03-{day} 02:00", "precipitation"] = 0.1, np.nan
    assert bit(hours, "pnri") == 0
    hours.loc["2024-03-08 00:00":"2024-03-08 01:00", "precipitation"] = 0.1
    assert values(hours)["pnri"] == (1, 4)


@pytest.mark.parametrize(
    ("humidity", "read", "expected"), [(85, 24, 0), (85.1, 24, 1), (90, 18, 1), (90, 17, None)]
)
def test_a_humid_day(humidity, read, expected):
    hours = dry_hours()
    day = [humidity] * read + [np.nan] * (24 - read)
    hours.loc["2024-03-02 01:00":"2024-03-03 00:00", "relative_humidity"] = day
    assert bit(hours, "rhpd") == expected
    hours.loc["2024-03-05 01:00":"2024-03-06 00:00", "relative_humidity"] = 80
    assert bit(hours, "rhpd") == 0


@pytest.mark.parametrize("hours", [None, dry_hours()[:0], dry_hours()[:48]])
def test_no_readings_give_no_values(hours):
    assert np.isnan(list(weather_values(SCHEME, hours, ZONE, DAY).values())).all()


def test_bounds_hold_the_truth_and_ignore_later_hours():
    rain = SCHEME.attributes[3]
    extra = [replace(rain, key=name, variable=name) for name in ("mean_temperature", "wet_hours")]
    scheme = build_scheme([*SCHEME.attributes, *extra])
    hours, random = dry_hours(), np.random.default_rng(0)
    assert values(hours, scheme)["mean_temperature"] == (20, 20)
    assert values(hours, scheme)["wet_hours"] == (720, 720)
    hours["precipitation"] = 1.0 * (random.random(len(hours)) < 0.05)
    hours["relative_humidity"] = random.uniform(72, 100, len(hours))
    truth = values(hours, scheme)
    assert values(hours[:"2024-03-12 00:00"], scheme) == truth
    gappy = hours.drop(hours["2024-03-07 01:00":"2024-03-09 00:00"].index)
    series = weather_series(scheme, gappy.tz_convert("UTC"), ZONE, DAY - timedelta(9), DAY)
    for key, (lowest, highest) in values(gappy, scheme).items():
        assert lowest <= truth[key][0] <= highest
        assert lowest < highest
        assert (series[key][0][-1], series[key][1][-1]) == pytest.approx((lowest, highest))

import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from parcelwatch.errors import InputError
from parcelwatch.weather.coverage import distances_m, nearest_stations
from parcelwatch.weather.humidity import dew_point_c, relative_humidity, wet_bulb_c
from parcelwatch.weather.station import Station, read_station
from parcelwatch.weather.sun import night_of, sun_elevation

FIELDS = {"name": "A", "latitude": 51.5, "longitude": -0.13, "timezone": "Europe/London"}
LONDON = Station("A", 51.5, -0.13, None, "Europe/London")


def test_dew_point_and_wet_bulb():
    assert dew_point_c([2, 5], [60, 80]) == pytest.approx([-4.93, 1.84], abs=0.005)
    assert wet_bulb_c([2, 5], [60, 80], 0) == pytest.approx([-0.47, 3.61], abs=0.005)
    assert relative_humidity(2, -4.93) == pytest.approx(60, abs=0.05)
    assert np.isnan(dew_point_c(2, 0))


def test_midsummer_in_london():
    noon = datetime(2024, 6, 21, 12, tzinfo=UTC)
    start, end = night_of(noon, LONDON)
    assert abs(start - noon.replace(hour=20, minute=21)) <= timedelta(minutes=2)
    assert abs(end - noon.replace(day=22, hour=4, minute=43)) <= timedelta(minutes=2)
    assert night_of(end - timedelta(minutes=1), LONDON) == (start, end)
    assert sun_elevation([noon], 51.5, -0.13) == pytest.approx([61.9], abs=0.1)


@pytest.mark.parametrize("latitude", [-90, -78, 0, 78, 90])
@pytest.mark.parametrize("longitude", [-180, 15, 180])
def test_every_place_has_a_night(latitude, longitude):
    moment = datetime(2024, 12, 21, 23, tzinfo=UTC)
    start, end = night_of(moment, Station("A", latitude, longitude, None, "UTC"))
    assert moment < end < moment + timedelta(hours=25)
    assert timedelta(hours=2) < end - start < timedelta(hours=22)


def test_nearest_stations_match_a_full_search():
    random = np.random.default_rng(0)
    spots, places = (random.random((count, 3)) * [0.6, 0.6, 1500] for count in (40, 300))
    places[::7, 2] = np.nan
    apart_m = distances_m(places[:, :1], places[:, 1:2], spots[:, 0], spots[:, 1])
    apart_m[(apart_m > 10_000) | (abs(places[:, 2:] - spots[:, 2]) > 200)] = np.inf
    found, _ = nearest_stations(*places.T, [Station("", y, x, z, "UTC") for x, y, z in spots])
    assert (found == np.where(np.isinf(apart_m.min(1)), -1, apart_m.argmin(1))).all()
    assert distances_m(179.5, 0, -179.5, 0) == pytest.approx(111_195, abs=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_station_file(tmp_path, encoding):
    (path := tmp_path / "s.json").write_text(json.dumps(FIELDS), encoding)
    assert read_station(path) == LONDON


@pytest.mark.parametrize(
    ("key", "value"), [("latitude", 91), ("longitude", None), ("timezone", "Europe")]
)
def test_bad_station_file(tmp_path, key, value):
    (path := tmp_path / "s.json").write_text(json.dumps(FIELDS | {key: value}))
    with pytest.raises(InputError, match=f"s.json: {key}"):
        read_station(path)

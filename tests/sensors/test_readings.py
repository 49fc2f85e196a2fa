import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from django.db import connection, transaction
from django.utils import timezone

from core.models import Pending
from sensors.devices import create_device
from sensors.readings import Stored, load_readings, store_readings
from tests.harness.agency import Agency
from tests.harness.service import TIMEOUT_S

pytestmark = pytest.mark.django_db

PLACE = {"longitude": 11.2, "latitude": 46.4, "timezone": "Europe/Rome"}


def device(kind="station", slug="coop"):
    return create_device(Agency(slug).actor, kind, name="Mast", **PLACE)


def frame(*times, **values):
    return pd.DataFrame({"time": pd.to_datetime(list(times), utc=True), **values})


def loaded(device, **span):
    return load_readings([device.pk], **span)[device.pk]


def test_resent_readings_add_nothing_and_wake_nobody():
    mast = device()
    given = frame("1999-12-31 23:50", "2000-01-01 00:00", air_temperature=[0.1, -1013.3])
    assert store_readings(mast, given) == Stored(2, 0, 0)
    Pending.objects.all().delete()
    assert store_readings(mast, given) == Stored(0, 0, 2)
    assert not Pending.objects.exists()
    assert loaded(mast).to_dict("list") == given.to_dict("list")
    assert len(loaded(mast, start=given["time"][1])) == len(loaded(mast, end=given["time"][0])) == 1


def test_late_and_partial_readings_merge():
    mast = device()
    store_readings(mast, frame("2024-03-02", air_temperature=[1], wind_speed=[2]))
    late = frame("2024-03-02", "2024-02-01", air_temperature=[np.nan, 5], wind_speed=[3, np.nan])
    assert store_readings(mast, late) == Stored(1, 1, 0)
    assert loaded(mast).drop(columns="time").fillna(-9).to_numpy().tolist() == [[5, -9], [1, 3]]
    assert [mast.last_reading_at, mast.first_reading_at] == late["time"].tolist()
    assert mast.changed_from == mast.first_reading_at


def test_a_wrong_clock_or_an_empty_row_is_no_sign_of_life():
    mast, now = device(), timezone.now()
    times = [now + timedelta(hours=1), now.replace(year=1972), now, now]
    given = frame(*times, air_temperature=[1, 1, np.nan, 1e300])
    assert store_readings(mast, given) == Stored(0, 0, 0, 4)
    assert mast.last_reading_at is None
    assert loaded(mast).empty


def test_a_probe_is_keyed_by_depth_too_even_an_unknown_one():
    probe = device("probe")
    given = frame(*["2024-03-02"] * 4, depth_cm=[30, np.nan, 10, 10], moisture=[1, 2, 3, 4])
    assert store_readings(probe, given) == Stored(3, 1, 0)
    assert store_readings(probe, given) == Stored(0, 0, 4)
    assert loaded(probe)["moisture"].tolist() == [4, 1, 2]


@pytest.mark.django_db(transaction=True)
def test_open_imports_that_add_months_hold_nobody_up():
    masts = [device(slug=f"coop-{n}") for n in range(3)]
    together = threading.Barrier(len(masts), timeout=TIMEOUT_S)

    def send(mast):
        try:
            with transaction.atomic():
                for month in "1991-01-01", "1991-02-01":
                    together.wait()
                    store_readings(mast, frame(month, air_temperature=[1]))
                together.wait()
                return len(loaded(mast))
        finally:
            connection.close()

    with ThreadPoolExecutor(len(masts)) as pool:
        assert list(pool.map(send, masts)) == [2, 2, 2]

"""From a station's readings to forecasts, risks per parcel and alerts. The weather is synthetic."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from django.contrib.gis.geos import Point
from django.db import connection
from django.utils import timezone

from alerts.models import Alert, Event
from alerts.watches import fields, frost
from core.actors import Role
from core.locks import Space, number_for
from core.models import Pending
from parcels.models import Parcel
from sensors.clock import note_due_devices
from sensors.coverage import link_stations
from sensors.frost import stations
from sensors.models import Device, Risk
from sensors.readings import store_readings
from sensors.topics import STATION_CHANGED, STATION_DUE
from tests.harness.agency import Agency, rows
from tests.harness.farmland import register

DAY = datetime(2024, 4, 10, tzinfo=UTC)
STEP = timedelta(minutes=30)


class Orchard:
    """Three parcels, of which the last is far away, and a clock that the test moves."""

    def __init__(self, agency, monkeypatch):
        self.agency, self.client, self.now = agency, agency.client(Role.ADVISER), DAY
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        parcels = register().iloc[[0, 11, 22]].assign(altitude=[300, 450, 300])
        parcels.loc[22, "geometry"] = parcels.translate(1, 0)[22]
        agency.load("parcels", parcels)
        self.station = self.add_station("Valley", 11.0)

    def add_station(self, name, longitude):
        return Device.objects.create(
            organisation=self.agency.organisation,
            kind="station",
            name=name,
            location=Point(longitude, 48),
            altitude_m=300,
            timezone="UTC",
        )

    def report(self, hour, mean_c, *, days=0, station=None):
        """Days that swing 6 °C about their mean, and are coldest at 04:00."""
        self.now = DAY + timedelta(hours=hour)
        station = Device.objects.get(pk=(station or self.station).pk)
        times = pd.date_range(
            self.now - timedelta(days) if days else station.last_reading_at + STEP,
            self.now,
            freq=STEP,
        )
        hours = times.hour.to_numpy() + times.minute.to_numpy() / 60
        noise = np.random.default_rng(0).normal(0, 0.1, len(times))
        swing = mean_c - 6 * np.cos((hours - 4) / 24 * 2 * np.pi) + noise
        store_readings(station, pd.DataFrame({"time": times, "air_temperature": swing}))
        self.agency.work()

    def wait(self, hour):
        self.now = DAY + timedelta(hours=hour)
        note_due_devices()
        self.agency.work()

    def risks(self):
        return {row["parcel_id"]: row for row in rows(self.client, "/api/v1/risks/?kind=frost")}

    def levels(self):
        return [risk["level"] for _, risk in sorted(self.risks().items())]

    def describe(self, parcel_id, client=None, **site):
        url = f"/api/v1/parcels/{self.risks()[parcel_id]['parcel']}/site/"
        response = (client or self.client).patch(url, site, format="json")
        self.agency.work()
        return response


@pytest.fixture
def orchard(empty, monkeypatch):
    return Orchard(empty, monkeypatch)


def rung(name):
    events = Event.objects.filter(alert__name=name, alert__kind="frost").order_by("pk")
    return [
        "all-clear" if event.change == "cleared" else event.wording.removeprefix("frost.")
        for event in events
        if event.rings or event.change == "cleared"
    ]


def test_a_frost_night_has_an_outlook_a_live_alarm_and_an_all_clear(orchard):
    orchard.report(15, 6, days=14)
    assert orchard.levels() == ["alarm", "alarm", "unknown"]
    forecast = orchard.client.get(f"/api/v1/stations/{orchard.station.pk}/forecast/").json()
    assert forecast["night"]["minimum"] == pytest.approx(0, abs=1.5)
    assert forecast["hours"][0]["temperature"] == pytest.approx(11.9, abs=1)
    for hour in 18, 21, 24, 26, 28, 30, 32, 34:
        orchard.report(hour, 6)
    assert rung("000") == rung("Valley") == ["outlook", "live", "all-clear"]
    assert orchard.levels() == ["watch", "watch", "unknown"]
    record = orchard.client.get(f"/api/v1/stations/{orchard.station.pk}/track-record/").json()
    assert record["live"][0]["error_c"] < record["live"][0]["persistence_error_c"]


def test_each_risk_names_its_source_and_a_higher_parcel_is_colder(orchard):
    orchard.report(15.5, 18, days=14)
    orchard.now += timedelta(minutes=10)
    low, high, far = (risk for _, risk in sorted(orchard.risks().items()))
    assert (low["level"], low["device_name"], low["data_age_s"]) == ("none", "Valley", 600)
    assert low["distance_m"] == pytest.approx(93, abs=2)
    assert low["details"]["minimum_c"] - high["details"]["minimum_c"] == pytest.approx(1, abs=0.11)
    assert (far["device"], far["summary"][:10]) == (None, "No station")
    assert not Alert.objects.exists()


def test_a_growth_stage_sets_the_threshold_until_it_is_old(orchard, monkeypatch):
    orchard.report(9, 6, days=14)
    stages = orchard.client.get("/api/v1/growth-stages/").json()
    hardy = min(
        (each for each in stages if each["critical_c"]), key=lambda each: each["critical_c"]
    )
    assert orchard.describe("000", frost_crop=hardy["crop"], stage="x").status_code == 400
    orchard.describe("000", frost_crop=hardy["crop"], stage=hardy["stage"])
    orchard.report(15, 6)
    assert orchard.levels()[:2] == ["none", "alarm"]
    orchard.report(15 + 22 * 24, 6)
    assert orchard.levels()[:2] == ["alarm", "alarm"]


def test_stale_data_is_unknown_even_while_no_worker_runs(orchard):
    orchard.report(15, 18, days=14)
    orchard.now += timedelta(hours=2, minutes=1)
    assert orchard.levels() == ["unknown"] * 3
    assert rows(orchard.client, "/api/v1/risks/?level=none") == []


def test_silence_on_a_frost_night_is_an_alarm_and_clears_nothing(orchard):
    orchard.report(15, 10, days=14)
    assert orchard.levels()[0] == "alert"
    orchard.wait(17.5)
    assert orchard.levels() == ["unknown"] * 3
    assert rung("000") == ["outlook", "blind"]
    assert Alert.objects.get(name="000").severity == 3
    assert Alert.objects.open().get(kind="sensor").wording == "sensor.silent"
    orchard.report(18, 10)
    assert not Alert.objects.open().filter(kind="sensor")


def test_the_next_station_stands_in_and_one_can_be_assigned(orchard):
    hill, distant = orchard.add_station("Hill", 11.05), orchard.add_station("Distant", 11.5)
    for station in orchard.station, hill, distant:
        orchard.report(12, 18, days=5, station=station)
    orchard.describe("022", station=distant.pk)
    for station in hill, distant:
        orchard.report(15, 18, station=station)
    orchard.wait(15.1)
    names = [risk["device_name"] for _, risk in sorted(orchard.risks().items())]
    assert names == ["Hill", "Hill", "Distant"]


def test_a_station_on_its_first_day_alarms_on_a_reading(orchard):
    orchard.report(3, 6, days=0.1)
    assert rung("000") == ["live"]


def test_risks_and_sites_stay_within_their_holding_and_organisation(orchard):
    orchard.report(15, 6, days=14)
    farmer, stranger = orchard.agency.client(Role.FARMER, "North"), Agency("other").client()
    assert [risk["parcel_id"] for risk in rows(farmer, "/api/v1/risks/")] == ["000"]
    assert orchard.describe("000", farmer, frost_offset_c=-1).status_code == 200
    assert orchard.describe("011", farmer, frost_offset_c=-1).status_code == 404
    assert orchard.describe("000", stranger, frost_offset_c=-1).status_code == 404
    for view in "forecast", "track-record":
        assert stranger.get(f"/api/v1/stations/{orchard.station.pk}/{view}/").status_code == 404


def test_a_new_season_takes_over_the_risks(orchard):
    orchard.report(15, 18, days=5)
    own = Risk.objects.filter(organisation=orchard.agency.organisation)
    # Parcels may have been unknown until the first readings were assessed. Those rows ended then.
    orchard.now += timedelta(minutes=1)
    orchard.agency.load("parcels", register(2025).iloc[:2])
    orchard.agency.work()
    assert orchard.levels() == ["none", "none"]
    ended = own.filter(until=orchard.now).values_list("parcel__season__year", flat=True)
    assert list(ended) == [2024] * 3
    assert own.filter(until=None).count() == 2


def test_only_stations_that_could_serve_are_read(orchard):
    orchard.add_station("Edge", 10.87)  # 9.7 km from the first parcel
    orchard.add_station("Far", 13.0)
    parcels, seen = Parcel.objects.filter(parcel_id="000"), set()

    def is_fit(station):
        seen.add(station.name)
        return station.name != "Valley"

    [link] = link_stations(orchard.agency.organisation.pk, parcels, is_fit)
    assert (link.station.name, seen) == ("Edge", {"Edge", "Valley"})


def test_a_station_with_no_parcels_has_its_own_alarm(orchard):
    orchard.agency = Agency("bare")
    orchard.report(3, 6, days=0.1, station=orchard.add_station("Alone", 11.0))
    assert rung("Alone") == ["live"]


@pytest.mark.parametrize("fault", ["raises", "nan"])
def test_a_broken_forecast_holds_no_live_alarm_back(orchard, monkeypatch, fault):
    issue = stations.issue

    def broken(*inputs):
        if fault == "raises":
            raise ArithmeticError
        forecast = issue(*inputs)
        forecast.night.minimum_c[:] = np.nan
        return forecast

    monkeypatch.setattr(stations, "issue", broken)
    orchard.report(3, 6, days=5)
    assert rung("000") == rung("Valley") == ["live"]


def test_a_station_retired_at_night_leaves_the_warning_to_the_next(orchard):
    orchard.report(2, 6, days=0.1)
    url = f"/api/v1/stations/{orchard.station.pk}/"
    assert orchard.client.patch(url, {"active": False}, format="json").status_code == 200
    orchard.agency.work()
    orchard.report(2.5, 18, days=0.1, station=orchard.add_station("Hill", 11.05))
    assert rung("000") == ["live"]


def test_a_turn_takes_the_coldest_stations_and_the_others_queue_again(orchard, monkeypatch):
    cold, idle = orchard.add_station("Cold", 12.0), orchard.add_station("Idle", 13.0)
    for station, mean_c in (orchard.station, 10), (cold, 9), (idle, 18):
        orchard.report(2, mean_c, days=0.1, station=station)
    monkeypatch.setattr(frost, "PARCELS_PER_TURN", 1)
    with monkeypatch.context() as patch:
        patch.setattr(orchard.agency, "work", lambda: None)
        for station in orchard.station, cold:
            orchard.report(3, 7, station=station)
    Pending.objects.all().delete()
    frost.watch_stations([orchard.station.pk, cold.pk, idle.pk])
    assert (rung("022")[-1:], rung("000")) == (["live"], [])
    waiting = set(Pending.objects.values_list("topic", "key"))
    assert waiting == {(STATION_CHANGED, orchard.station.pk), (STATION_DUE, idle.pk)}
    orchard.agency.work()
    assert rung("000") == ["live"]


def test_the_frost_lock_is_not_held_while_rust_is_rated(orchard, monkeypatch):
    organisation_id, held = orchard.agency.organisation.pk, []

    def rate(*_):
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT objid FROM pg_locks WHERE classid = %s AND pid = pg_backend_pid()",
                [int(Space.RISKS)],
            )
            held.extend(number for (number,) in cursor.fetchall())
        return []

    monkeypatch.setattr("alerts.watches.rust.assess_parcels", rate)
    fields.watch_registers([organisation_id])
    assert held == [number_for(organisation_id, Risk.Kind.RUST)]


def test_a_large_register_is_assessed_in_turns(orchard, monkeypatch):
    orchard.report(15, 18, days=5)
    monkeypatch.setattr(frost, "PARCELS_PER_TURN", 2)
    orchard.agency.load("parcels", register(2025).iloc[:5])
    Pending.objects.all().delete()
    fields.watch_registers([orchard.agency.organisation.pk])
    assert orchard.levels() == ["none"] * 2
    orchard.agency.work()
    assert orchard.levels() == ["none"] * 5

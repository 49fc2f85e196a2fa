"""From a probe's readings to cycles, advice, risks and alerts. The soil is synthetic."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from django.utils import timezone

from alerts.models import Alert, Event
from core.actors import Role
from core.members import set_role
from core.models import AuditEntry, User
from parcels.models import Parcel
from parcelwatch.soil.detect import find_cycles
from parcelwatch.soil.series import probe_series
from parcelwatch.soil.synthetic import simulate_probe
from sensors.clock import note_due_devices
from sensors.models import Device, Risk
from sensors.readings import load_readings, store_readings
from sensors.soil import cycles
from tests.harness.agency import Agency, rows
from tests.harness.farmland import register

START = datetime(2024, 5, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


def soil(days, last_watered=99):
    """Watered on days 2, 8, 14 and so on. It drains to 30, then loses one point a day."""
    times = pd.date_range(START, day(days), freq="30min")
    elapsed = np.arange(len(times)) / 48
    since = elapsed - np.minimum((elapsed - 2) // 6 * 6 + 2, last_watered)
    drying = 30 - since + 5 * np.exp(-since * 5)
    moisture = np.where(since < 0.1, 24 + 90 * since, drying)
    moisture += np.random.default_rng(0).normal(0, 0.02, len(times))
    return pd.DataFrame({"time": times, "depth_cm": 30.0, "moisture": moisture})


class Field:
    def __init__(self, agency, monkeypatch):
        self.agency, self.now = agency, START
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        agency.load("parcels", register().iloc[[0, 11]])
        self.client = agency.client(Role.ADVISER)
        self.parcel = Parcel.objects.get(parcel_id="000")
        self.probe = self.add("probes", "Probe", parcel=self.parcel.pk)
        self.url = f"/api/v1/probes/{self.probe.pk}/"

    def add(self, kind, name, longitude=11, **more):
        body = {"name": name, "longitude": longitude, "latitude": 48, "timezone": "UTC"} | more
        created = self.client.post(f"/api/v1/{kind}/", body, format="json").json()
        return Device.objects.get(pk=created["id"])

    def report(self, frame, until, probe=None):
        self.now = day(until)
        store_readings(probe or self.probe, frame[frame["time"] <= self.now])
        self.agency.work()

    def wait(self, until):
        self.now = day(until)
        note_due_devices()
        self.agency.work()

    def send(self, method, path, /, **body):
        response = getattr(self.client, method)(self.url + path, body, format="json")
        self.agency.work()
        return response

    def get(self, path):
        return self.client.get(self.url + path).json()

    def cycles(self):
        return rows(self.client, f"{self.url}cycles/?page_size=3")

    def levels(self):
        return [row["level"] for row in rows(self.client, "/api/v1/risks/?kind=soil_water")]

    def assert_as_full_pass(self, **known):
        series = probe_series(load_readings([self.probe.pk])[self.probe.pk])
        stored = [cycles.as_cycle(row) for row in self.probe.cycles.order_by("start")]
        assert len(stored) >= 3
        assert stored == find_cycles(series, **known).cycles


@pytest.fixture
def field(empty, monkeypatch):
    return Field(empty, monkeypatch)


def rung():
    return list(Event.objects.filter(rings=True).order_by("pk").values_list("wording", flat=True))


def standing():
    return sorted(Alert.objects.open().values_list("wording", flat=True))


def test_readings_in_pieces_read_only_the_tail_and_equal_a_full_pass(field, monkeypatch):
    frame, starts = simulate_probe(3, start=START, days=60, step_minutes=30).frame, []

    def load(ids, start):
        starts.append(start)
        return load_readings(ids, start=start)

    monkeypatch.setattr(cycles, "load_readings", load)
    missing = frame["time"].between(day(10), day(16))
    field.report(frame[~missing], 30)
    first = field.cycles()[0]
    for until in np.linspace(31, 60, 12):
        field.report(frame[~missing], until)
        field.assert_as_full_pass()
    assert starts[-1] > day(20)
    field.report(frame, 60)
    field.assert_as_full_pass()
    assert first["id"] in [cycle["id"] for cycle in field.cycles()]


def test_late_rain_comes_from_the_nearest_gauge_without_flagged_values(field):
    field.report(soil(24), 24)
    ids = [cycle["id"] for cycle in field.cycles()]
    hours = pd.date_range(START, day(24), freq="h")
    rain = pd.Series(0.0, hours)
    rain[day(8) : day(8.1)], rain[day(14)] = 10, 999
    store_readings(field.add("stations", "Near"), pd.DataFrame({"time": hours, "wind_speed": 1}))
    far = field.add("stations", "Far", 11.2)
    store_readings(far, pd.DataFrame({"time": hours, "precipitation": 5}))
    field.agency.work()
    assert field.get("series/")["rain"] is None
    gauge = field.add("stations", "Gauge", 11.05)
    for values in 0 * rain, rain:
        store_readings(gauge, pd.DataFrame({"time": hours, "precipitation": values}))
        field.agency.work()
    field.assert_as_full_pass(rain=rain.where(rain < 500))
    assert [cycle["water"] == "rain" for cycle in field.cycles()] == [False, True, False, False]
    assert [cycle["id"] for cycle in field.cycles()] == ids
    assert sum(filter(None, field.get("series/")["rain"])) == 30


def test_the_irrigation_log_redoes_the_pass(field):
    field.report(soil(24), 24)
    logged = field.send("post", "irrigations/", start=day(8), end=day(8.1)).json()
    field.assert_as_full_pass(irrigations=[(day(8), day(8.1))])
    assert field.cycles()[1]["water"] == "irrigation"
    assert field.send("post", "irrigations/", start=day(9), end=day(8)).status_code == 400
    assert field.get("irrigations/")["results"] == [logged]
    assert field.send("delete", f"irrigations/{logged['id']}/").status_code == 204
    field.assert_as_full_pass()


def test_corrections_count_for_the_lines_and_outlive_another_method(field, monkeypatch):
    field.report(soil(30), 30)
    assert field.get("schedule/")["full"] == pytest.approx(30, abs=1.5)
    closed = field.cycles()[:-1]
    for cycle in closed:
        answer = field.send("post", f"cycles/{cycle['id']}/correct/", verdict="invalid").json()
        assert (answer["verdict"], answer["found_verdict"]) == ("invalid", "valid")
    assert field.get("schedule/")["full"] is None
    assert field.get("confusion/")["fp"] == len(closed) == 4
    assert AuditEntry.objects.filter(action="cycle.corrected").count() == 4
    field.send("post", f"cycles/{closed[0]['id']}/correct/", verdict=None)
    field.send("post", f"cycles/{closed[1]['id']}/correct/", verdict="valid", note="Seen")
    given, real = [], cycles.paper_cycles
    monkeypatch.setattr(
        cycles, "paper_cycles", lambda *args, labels: given.extend(labels) or real(*args)
    )
    for method in "ssc", None:
        assert field.send("patch", "settings/", method=method).status_code == 200
        corrected = [cycle["verdict"] for cycle in field.cycles() if cycle["corrected_by"]]
        assert corrected == ["valid", "invalid", "invalid"]
    assert [is_valid for _, is_valid in given] == [True, False, False]


def test_a_drying_field_rings_once_for_each_alarm_and_silence_clears_nothing(field):
    frame = soil(40, last_watered=20)
    assert field.send("patch", "settings/", refill=23, full=20).status_code == 400
    field.send("patch", "settings/", refill=23)
    seen = []
    for until in 23, 25.5, 26.4, 26.6, 28, 28.5:
        field.report(frame, until)
        seen += field.levels()
    assert seen == ["none", "watch", "alert", "alert", "alarm", "alarm"]
    assert rung() == ["soil.due", "soil.dry"]
    farmer = field.agency.client(Role.FARMER, holding="North")
    assert len(rows(farmer, "/api/v1/alerts/")) == 2
    field.now = day(29)
    assert field.levels() == ["unknown"]
    assert field.get("schedule/")["forecast"] is None
    field.wait(29)
    assert standing() == ["sensor.silent", "soil.dry", "soil.due"]
    assert len(field.get("schedule/")["alarms"]) == 3
    field.report(frame.assign(moisture=frame["moisture"] + 9 * (frame["time"] > day(29))), 30)
    assert (standing(), field.levels()) == ([], ["none"])


def test_history_rings_only_silent_and_retiring_ends_it(field):
    field.send("patch", "settings/", refill=23)
    field.report(soil(40, last_watered=20), 100)
    assert (rung(), field.levels()) == (["sensor.silent"], ["unknown"])
    assert len(field.cycles()) == 4
    field.send("patch", "", active=False)
    assert standing() == field.levels() == []


def test_a_stuck_probe_is_not_hidden_by_a_sound_one_even_next_season(field):
    field.send("patch", "settings/", refill=23)
    field.report(soil(23), 23)
    assert field.levels() == ["none"]
    second = field.add("probes", "Second", parcel=field.parcel.pk)
    field.report(soil(23).assign(moisture=25), 23, second)
    assert (rung(), field.levels()) == (["sensor.stuck"], ["unknown"])
    field.agency.load("parcels", register().iloc[[0, 11]].assign(season=2025))
    field.agency.work()
    parcel = Risk.objects.get(kind="soil_water", until=None).parcel
    assert (parcel.season.year, Alert.objects.get().parcel) == (2025, parcel)


def test_a_long_series_is_thinned(field):
    field.report(soil(90), 90)
    series = field.get("series/?since=2024-01-01T00:00Z")
    assert 1000 < len(series["times"]) == len(series["by_depth"][0]) <= 2000
    assert np.mean(series["root"]) == pytest.approx(soil(90)["moisture"].mean(), abs=0.05)
    assert field.get("series/?until=2020-01-01T00:00Z")["times"] == []


def test_a_farmer_reads_their_own_probe_and_changes_nothing(field):
    own, neighbour = (field.agency.client(Role.FARMER, holding=name) for name in ("North", "South"))
    clients = own, neighbour, Agency("other").client(Role.ADMIN)
    for path in "cycles", "schedule", "series", "settings", "irrigations", "confusion":
        assert [each.get(f"{field.url}{path}/").status_code for each in clients] == [200, 404, 404]
    for method, path in (
        ("patch", "settings"),
        ("post", "irrigations"),
        ("post", "cycles/1/correct"),
    ):
        answers = [getattr(each, method)(f"{field.url}{path}/").status_code for each in clients]
        assert answers == [403, 403, 404]


def test_the_page_tells_of_readings_from_a_reset_clock(field, client):
    user = User.objects.create_user("adviser")
    set_role(field.agency.actor, user, Role.ADVISER)
    client.force_login(user)
    page, readings = f"/admin/probes/{field.probe.pk}/", soil(3)
    field.report(readings, 3)
    assert "are left out" not in client.get(page).text
    field.report(readings[:1].assign(time=pd.Timestamp("2000-01-01", tz="UTC")), 3)
    assert "are left out" in client.get(page).text

"""From plots, stations and answers to rust risks and alerts. The weather is synthetic."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from django.contrib.gis.geos import Point
from django.utils import timezone, translation

from alerts.episodes import expire_overdue
from alerts.models import Alert, Event
from alerts.wordings import words
from core import pending
from core.actors import Role
from core.wordings import shown
from parcels.decisions import amend
from parcels.models import Parcel
from parcels.topics import REGISTER_CHANGED
from parcelwatch.rust.scheme import build_scheme, default_scheme
from parcelwatch.weather.hourly import hourly
from parcelwatch.weather.open_meteo import OpenMeteoError
from sensors.clock import note_due_devices
from sensors.models import Device, Risk, RustAnswer, RustScheme
from sensors.readings import store_readings
from sensors.rust import weather_cells
from sensors.rust.scheme_changes import activate_scheme
from sensors.sites import describe_site
from tests.harness.agency import Agency
from tests.harness.farmland import register

START = datetime(2024, 6, 10, 18, tzinfo=UTC)  # noon in Costa Rica
WORST = {"density": 7000, "shade": 40, "ph": 5.0}
BEST = {"density": 5000, "shade": 10, "ph": 6.0}


def weather(end, days, humidity=95, rain_mm=0.4):
    times = pd.date_range(end=end, periods=24 * days, freq="h")
    noise = np.random.default_rng(0).normal(0, 0.3, len(times))
    return pd.DataFrame(
        {
            "time": times,
            "air_temperature": 22 + noise,
            "relative_humidity": humidity + noise,
            "precipitation": rain_mm * (1 + np.arange(len(times)) % 2),
        }
    )


class Cooperative:
    def __init__(self, agency, monkeypatch):
        self.agency, self.client, self.now = agency, agency.client(Role.ADVISER), START
        self.organisation = agency.organisation
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        monkeypatch.setattr("sensors.frost.training.train_stations", lambda station_ids: None)
        crops = ["Café", "wheat", "Grevillea robusta", "ROBUSTA"]
        agency.load("parcels", register(west=-84.0).iloc[:4].assign(crop=crops))
        agency.work()
        self.parcel = Parcel.objects.get(parcel_id="000")
        self.url = f"/api/v1/parcels/{self.parcel.pk}/rust/"

    def add_station(self, readings, longitude=-84.0):
        station = Device.objects.create(
            organisation=self.organisation,
            kind="station",
            name=str(longitude),
            location=Point(longitude, 48),
            timezone="America/Costa_Rica",
        )
        store_readings(station, readings)
        self.agency.work()
        return station

    def describe(self, parcel=None, **site):
        describe_site(self.agency.actor, parcel or self.parcel, **site)
        self.agency.work()

    def answer(self, **bits):
        for key, bit in bits.items():
            RustAnswer.objects.create(
                organisation=self.organisation,
                parcel_id="000",
                key=key,
                bit=bit,
                answered_on=self.now.date(),
            )
        self.describe()

    def wait(self, **time):
        self.now += timedelta(**time)
        note_due_devices()
        self.agency.work()
        expire_overdue()

    def today(self):
        return self.client.get(self.url).json()

    def origins(self):
        return [bit["origin"] for bit in self.today()["bits"]]

    def rings(self):
        events = Event.objects.filter(alert__kind="rust", alert__parcel=self.parcel, rings=True)
        return [(event.at - START).days for event in events.order_by("pk")]


@pytest.fixture
def farm(empty, monkeypatch):
    return Cooperative(empty, monkeypatch)


def test_only_coffee_is_rated_and_nothing_known_is_unknown(farm):
    def rated():
        return {risk.parcel.parcel_id for risk in Risk.objects.current().filter(kind="rust")}

    today = farm.today()
    assert (today["level"], today["word"], rated()) == ("unknown", "??????", {"000", "003"})
    assert "Soil pH" in today["advice"]
    farm.describe(Parcel.objects.get(parcel_id="001"), rust_values={"ph": 5})
    farm.describe(grows_coffee=False, rust_values=WORST)
    assert rated() == {"001", "003"}
    assert farm.client.get(farm.url).status_code == 404


def test_the_nearest_station_with_rain_or_humidity_rates_and_alerts(farm):
    farm.add_station(weather(START, 3)[["time", "air_temperature"]])
    station = farm.add_station(weather(START, 45), -83.98)
    farm.describe(rust_values=WORST)
    today = farm.today()
    assert (today["level"], today["word"], today["station"]) == ("alarm", "111111", station.pk)
    assert (today["infection_low"], today["wetness"]) == (1, "estimated")
    assert today["symptoms_on"] > "2024-06-10"
    alert = Alert.objects.get(kind="rust")
    assert "Planting density; Shade" in words(alert, "000").headline
    with translation.override("es"):
        assert shown("favouring_factors", ["Frost", "Our own"]) == "Helada; Our own"
    days = farm.client.get(f"{farm.url}season/?since=2024-04-01").json()["days"]
    assert (days[0]["word"], days[0]["wet_hours"]) == ("111???", None)
    assert (days[-1]["date"], days[-1]["word"], days[-2]["wet_hours"]) == (
        "2024-06-10",
        "111111",
        24,
    )
    assert farm.client.get(f"{farm.url}season/?since=soon").status_code == 400
    stranger = Agency("other").client()
    assert [stranger.get(farm.url + end).status_code for end in ("", "season/")] == [404, 404]


def test_a_gap_is_not_dry_and_late_readings_fill_it(farm):
    farm.describe(rust_values=BEST)
    station = farm.add_station(weather(START, 3, rain_mm=0))
    assert (farm.today()["level"], farm.today()["word"]) == ("unknown", "000???")
    farm.answer(pmr=1)
    assert farm.origins()[3] == "answer"
    store_readings(station, weather(START, 35, humidity=60, rain_mm=0))
    farm.agency.work()
    assert (farm.today()["level"], farm.origins()[3:]) == ("none", ["station"] * 3)


def test_answers_lapse_at_local_midnight_and_a_rating_without_workers_turns_stale(farm):
    farm.describe(rust_values=BEST)
    farm.answer(pmr=1, pnri=1, rhpd=1)
    farm.wait(days=6, hours=11)
    assert farm.today()["level"] == "watch"
    farm.wait(hours=1, minutes=20)
    assert farm.today()["word"] == "000???"
    farm.describe(rust_values=WORST)
    farm.answer(pmr=1, pnri=1, rhpd=1)
    farm.now += timedelta(days=2)
    assert (farm.today()["level"], farm.today()["stale"]) == ("unknown", True)


def test_an_alert_rings_on_a_rise_and_weekly_but_not_on_wavering(farm):
    farm.describe(rust_values=WORST)
    for set_bits in [2, 1, 2, 3, 2, 3, 1, 3, 3, 3, 3, 3]:
        farm.answer(pmr=1, pnri=int(set_bits > 1), rhpd=int(set_bits > 2))
        farm.wait(days=1)
    assert farm.rings() == [0, 3, 10]
    for _ in range(2):
        farm.answer(pmr=0, pnri=0, rhpd=0)
        farm.wait(days=4)
    alert = Alert.objects.get(kind="rust")
    assert (alert.state, alert.expired) == ("cleared", False)


def test_an_unknown_level_is_no_all_clear(farm):
    farm.describe(rust_values=WORST)
    farm.answer(pmr=1, pnri=1)
    farm.wait(days=8)
    assert (farm.today()["level"], Alert.objects.get().state) == ("unknown", "active")
    farm.wait(days=8)
    assert Alert.objects.get().expired


def test_a_new_scheme_keeps_what_the_old_one_said(farm):
    farm.describe(rust_values=BEST)
    first, *others = default_scheme().attributes
    scheme = build_scheme([replace(first, threshold=4000), *others])
    RustScheme.objects.create(
        organisation=farm.organisation, version=1, definition=scheme.to_json()
    )
    pending.note(REGISTER_CHANGED, [farm.organisation.pk])
    farm.agency.work()
    history = farm.client.get(f"{farm.url}season/").json()["history"]
    assert [(each["version"], each["word"]) for each in history] == [(0, "000???"), (1, "100???")]


def test_open_meteo_is_asked_only_on_request_and_again_after_a_failure(farm, monkeypatch):
    asked = []

    def fetch_history(place, start, end, **options):
        asked.append((place.longitude, place.latitude))
        if len(asked) == 1:
            raise OpenMeteoError("down")
        return hourly(weather(farm.now, 40))

    monkeypatch.setattr(weather_cells, "fetch_history", fetch_history)
    farm.answer(pmr=0)
    assert not asked
    farm.describe(uses_open_meteo=True)
    assert farm.today()["word"] == "???0??"
    farm.wait(hours=1)
    assert (farm.today()["word"], farm.origins()[3:5]) == ("???011", ["answer", "open_meteo"])
    farm.wait(hours=1)
    assert asked == [(-84.0, 48.0)] * 2


def test_a_changed_rule_voids_only_the_answers_given_to_it(farm):
    farm.answer(pmr=1, pnri=1)
    attributes = [
        replace(each, threshold=each.threshold + 10) if each.key == "pmr" else each
        for each in default_scheme().attributes
    ]
    activate_scheme(farm.agency.actor, build_scheme(attributes), 0, "")
    farm.agency.work()
    assert farm.today()["word"] == "????1?"
    farm.answer(pmr=0)
    assert farm.today()["word"] == "???01?"


def test_a_pair_is_offered_when_no_single_change_helps(farm):
    farm.describe(rust_values=WORST | {"shade": 10})
    farm.answer(pmr=1, pnri=1, rhpd=1)
    [remedy] = farm.today()["remedies"]
    [second] = remedy["together_with"]
    assert (remedy["key"], second["key"], remedy["level_high"]) == ("pd", "sa", 3)


def test_an_amended_crop_starts_or_ends_the_rating(farm):
    for name, crop in ("000", "wheat"), ("001", "Café"):
        amend(farm.agency.actor, Parcel.objects.get(parcel_id=name).claim, crop)
    farm.agency.work()
    rated = Risk.objects.current().filter(kind="rust")
    assert {risk.parcel.parcel_id for risk in rated} == {"001", "003"}

"""The index must answer as the database does, whatever has changed. The land is synthetic."""

import json
import weakref
from datetime import UTC, datetime, timedelta

import geopandas as gpd
import mapbox_vector_tile
import numpy as np
import psycopg
import pytest
import shapely
from django.db import connection
from django.utils import timezone

from core import bulk
from parcels.models import Claim, Parcel
from sensors.api.risk_filters import RiskFilter
from sensors.devices import create_device
from sensors.index import keeping, levels, selection
from sensors.models import Level, Risk, RiskChange
from sensors.risks import Assessed, store_risks
from tests.harness.agency import rows
from tests.harness.farmland import register

NOON = datetime(2024, 4, 10, 12, tzinfo=UTC)
TRIANGLE = shapely.Polygon([(11.01, 48.01), (11.09, 48.02), (11.03, 48.09)])
AREAS = [
    {"bbox": "11.02,48.03,11.06,48.05"},
    {"bbox": "170,48.03,11.02,48.05"},
    {"polygon": shapely.to_geojson(TRIANGLE - shapely.Point(11.04, 48.04).buffer(0.01))},
    {"near": "11.05,48.05", "radius_m": 2500},
    {"near": "11.05,48.05", "radius_m": 3000, "bbox": "11,48,11.05,48.1", "level": "alarm"},
    {"bbox": "0,0,1,1"},
]


class Valley:
    """600 parcels, a tenth of them points, with two days of risks of every kind."""

    def __init__(self, agency, monkeypatch):
        self.agency, self.client, self.monkeypatch = agency, agency.client(), monkeypatch
        self.rng, self.now = np.random.default_rng(0), NOON
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        self.add_parcels(600)
        place = {"longitude": 11, "latitude": 48, "timezone": "Europe/Rome"}
        self.mast = create_device(agency.actor, "station", name="Mast", **place).pk
        for _ in range(3):
            self.now += timedelta(hours=10)
            self.rate()
        bulk.refresh_statistics(Risk, Parcel, Claim)

    def add_parcels(self, count, season=2024, prefix="ñ"):
        points = shapely.points(self.rng.uniform((11, 48), (11.1, 48.1), (count, 2)))
        discs = shapely.buffer(points, self.rng.uniform(0.0003, 0.002, count), quad_segs=1)
        columns = {
            "parcel_id": [f"{prefix}{number}" for number in range(count)],
            "crop": self.rng.choice(["wheat", "Apple", "apple"], count),
            "season": season,
        }
        outlines = np.where(np.arange(count) % 10, discs, points)
        self.agency.load("parcels", gpd.GeoDataFrame(columns, geometry=outlines, crs=4326))

    def rate(self):
        ids = np.sort(Parcel.objects.visible_to(self.agency.actor).values_list("pk", flat=True))
        for kind in Risk.Kind:
            assessed = [
                Assessed(
                    pk,
                    int(self.rng.choice(Level.values)),
                    "rust.low",
                    {},
                    {"level_low": 0, "level_high": pk % 6} if kind == "rust" else {},
                    self.mast if pk % 3 else None,
                    data_at=self.now,
                    valid_until=self.now + timedelta(hours=int(self.rng.integers(1, 30))),
                )
                for pk in self.rng.choice(ids, len(ids) // 4, replace=False).tolist()
            ]
            store_risks(self.agency.organisation.pk, kind, assessed)

    def answers(self, asked, zooms):
        found = {
            "list": self.client.get("/api/v1/risks/", asked).json(),
            "attention": self.client.get("/api/v1/risks/attention/", asked).json(),
        }
        found["list"]["next"] = bool(found["list"]["next"])
        for zoom in zooms:
            path = f"/tiles/risks/{zoom}/{4347 >> 13 - zoom}/{2846 >> 13 - zoom}.mvt"
            tile = self.client.get(path, asked | {"unrated": True}).content
            for name, layer in mapbox_vector_tile.decode(tile).items():
                shown = [each["properties"] for each in layer["features"]]
                # Of equally pressing parcels in a cell, either may stand for it.
                if zoom < 11:
                    shown = [(each["level"], each["count"]) for each in shown]
                found[zoom, name] = sorted(json.dumps(each, sort_keys=True) for each in shown)
        return found

    def agreed(self, zooms=(13,), **asked):
        from_index = self.answers(asked, zooms)
        with self.monkeypatch.context() as patch:
            patch.setattr(RiskFilter, "is_narrow", lambda *_: True)
            assert from_index == self.answers(asked, zooms), asked
        return from_index


@pytest.fixture
def valley(empty, monkeypatch):
    # So that a few hundred parcels take the ways that a million do.
    monkeypatch.setattr(selection, "ROUGH_TESTS", 20)
    monkeypatch.setattr(selection, "SAMPLE_STEP", 2)
    monkeypatch.setattr(levels, "MAX_SEARCHES", 400)
    return Valley(empty, monkeypatch)


def test_every_filter(valley):
    for asked in AREAS:
        valley.agreed((7, 13), **asked)
    everything = valley.agreed((0, 7, 13))
    assert all(everything[zoom, name] for zoom in (0, 7, 13) for name in ("risks", "unrated"))
    for asked in (
        {"kind": "rust", "crop": "APPLE"},
        {"level": "unknown,watch", "no_device": True},
        {"device": valley.mast, "level": "none"},
        {"date": "2024-04-10"},
        {"date": "2024-04-11", "timezone": "America/Lima", **AREAS[0]},
    ):
        assert valley.agreed((7, 13), **asked)["list"]["results"]
    assert not valley.agreed(crop="rice")["list"]["results"]


def test_pages_and_outlines(valley, monkeypatch):
    urls = ["?page_size=150", "?page_size=20&near=11.05,48.05&radius_m=1500"]
    outlined = "/api/v1/risks/?format=geojson&page_size=5"

    def answers():
        pages = [rows(valley.client, f"/api/v1/risks/{url}") for url in urls]
        return pages, json.loads(valley.client.get(outlined).content)["features"]

    from_index = answers()
    assert len(from_index[0][0]) == Risk.objects.visible_to(valley.agency.actor).current().count()
    monkeypatch.setattr(RiskFilter, "is_narrow", lambda *_: True)
    assert from_index == answers()


def test_it_follows_every_change(valley):
    def check():
        valley.agreed(date="2024-04-11", crop="apple", zooms=())
        return valley.agreed((7,))

    def pass_time():
        valley.now += timedelta(hours=3)

    own = Risk.objects.visible_to(valley.agency.actor)
    claims = Claim.objects.visible_to(valley.agency.actor)
    before = check()
    for change in (
        pass_time,
        valley.rate,
        lambda: claims.filter(crop="wheat").update(crop="apple"),
        lambda: valley.add_parcels(30),  # which redraws them
        lambda: valley.add_parcels(30, 2025, "new"),
        lambda: own.filter(kind="frost").delete(),
    ):
        change()
        assert before != (before := check())


def test_old_changes_are_forgotten_and_an_idle_process_starts_again(valley, monkeypatch):
    valley.agreed()
    valley.rate()
    changes = RiskChange.objects.filter(organisation_id=valley.agency.organisation.pk)
    keeping.forget_old_changes()
    assert changes.update(noted_at=NOON)
    keeping.forget_old_changes()
    assert not changes.exists()
    monkeypatch.setattr(keeping, "CHANGES_KEPT_FOR", timedelta(0))
    valley.agreed()


def test_more_changes_than_are_worth_listing(valley, monkeypatch):
    monkeypatch.setattr(keeping, "MAX_CHANGED_PARCELS", 20)
    before = valley.agreed()
    for change in valley.rate, lambda: valley.add_parcels(60):
        change()
        assert before != (before := valley.agreed())


def test_a_restored_backup_is_read_afresh(valley):
    own = valley.agency.organisation.pk
    before = valley.agreed()
    valley.rate()
    with connection.cursor() as cursor:
        cursor.execute("TRUNCATE sensors_riskchange")
    RiskChange.objects.create(organisation_id=own, in_register=True, transaction_id=2**40)
    assert valley.agreed() != before
    with keeping.current_index(own) as index:
        assert not index._seen  # or every request would list the other server's changes


@pytest.mark.parametrize(("parcel_days", "kept"), [(1, 1), (1800, 3), (10**6, 7)])
def test_past_days_are_kept_as_far_as_memory_allows(empty, monkeypatch, parcel_days, kept):
    monkeypatch.setattr(keeping, "PARCEL_DAYS_IN_MEMORY", parcel_days)
    spans = [(NOON, NOON + timedelta(days)) for days in range(9)]
    with keeping.current_index(empty.organisation.pk) as index:
        index.land.size = 600
        present = index.levels(None)
        held = [weakref.ref(index.levels(span)) for span in spans]
        assert [day().span for day in held if day()] == spans[-kept:]
        assert index.levels(None) is present


@pytest.mark.django_db(transaction=True)
def test_a_change_that_commits_after_a_later_one_is_seen(empty):
    empty.load("parcels", register().iloc[:2])
    first, second = Parcel.objects.visible_to(empty.actor).values_list("pk", flat=True)

    def rate(parcel, level):
        store_risks(empty.organisation.pk, "rust", [Assessed(parcel, level, "rust.low", {}, {})])

    def listed():
        return [risk["level"] for risk in rows(empty.client(), "/api/v1/risks/")]

    rate(first, Level.NONE)
    assert listed() == ["none"]
    with psycopg.connect(**connection.get_connection_params()) as slow:
        slow.execute("UPDATE sensors_risk SET level = 3 WHERE parcel_id = %s", [first])
        rate(second, Level.WATCH)
        assert listed() == listed() == ["watch", "none"]
    assert listed() == ["alarm", "watch"]

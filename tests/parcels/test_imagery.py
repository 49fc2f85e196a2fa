"""Scenes in a folder become signals, verdicts and pictures."""

import shutil
from datetime import timedelta

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
from django.utils import timezone
from rasterio.transform import from_origin
from shapely import box

from core.actors import Role
from parcels.imagery import extraction
from parcels.imagery.requests import add_source, forget_source, request_due_extractions
from parcels.models import Extraction, Imagery, Parcel
from tests.harness.agency import Agency, rows

pytestmark = pytest.mark.django_db

WEST, NORTH, CRS = 650_000, 5_320_000, 32632


def write_raster(path, values):
    shape = dict(width=40, height=20, count=1, dtype="float32")  # noqa: C408
    transform = from_origin(WEST, NORTH, 10, 10)
    with rasterio.open(path, "w", crs=CRS, transform=transform, **shape) as raster:
        raster.write(np.broadcast_to(np.float32(values), (20, 40)), 1)


def fields(**west_m):
    """Squares of 8 by 8 pixels, with their borders through pixels, and one sliver."""
    outlines = {
        name: box(WEST + west + 5, NORTH - 105, WEST + west + 95, NORTH - 15)
        for name, west in west_m.items()
    } | {"sliver": box(WEST + 5, NORTH - 158, WEST + 95, NORTH - 152)}
    table = {"parcel_id": list(outlines), "crop": "wheat", "season": 2024}
    return gpd.GeoDataFrame(table, geometry=list(outlines.values()), crs=CRS)


@pytest.fixture
def agency(tmp_path):
    """Two scenes, in whose eastern half nothing was seen."""
    agency = Agency("agency")
    agency.load("parcels", fields(a=0))
    for day, ndvi in ("2024-05-01", 0.25), ("2024-05-11", 0.5):
        write_raster(tmp_path / f"ndvi_{day}.tif", [ndvi] * 20 + [np.nan] * 20)
    add_source(agency.actor, str(tmp_path), {})
    return agency


def signals_of(agency, parcel_id):
    return agency.client().get(f"/api/v1/parcels/{agency.claim(parcel_id)['id']}/signals/").json()


def search(agency):
    location = agency.client().post("/api/v1/extractions/")["Location"]
    agency.work()
    return agency.client().get(location).json()


def test_scenes_are_measured_once_and_then_scored(agency, tmp_path):
    agency.work()
    assert signals_of(agency, "a") == {
        "dates": ["2024-05-01", "2024-05-11"],
        "ndvi": [0.25, 0.5],
        "ndvi_std": [0, 0],
        "pixels": [64, 64],
    }
    assert "dates (found: 2," in agency.claim("a")["reason"]
    assert "too small" in agency.claim("sliver")["reason"]
    assert search(agency)["counts"]["days"] == 0
    assert len(rows(agency.client(), "/api/v1/runs/")) == 1

    write_raster(tmp_path / "ndvi_2024-05-21.tif", 0.75)
    assert search(agency)["counts"] == {"days": 1, "added": 1, "changed": 0}
    assert "dates (found: 3," in agency.claim("a")["reason"]


def test_new_and_redrawn_parcels_are_measured_in_earlier_scenes(agency):
    agency.work()
    agency.load("parcels", fields(a=250, b=100))
    agency.work()
    assert signals_of(agency, "a")["dates"] == []
    assert signals_of(agency, "b")["ndvi"] == [0.25, 0.5]


def test_an_interrupted_extraction_resumes_after_its_last_day(agency, monkeypatch):
    observe, days = extraction.Extractor.observe, []

    def die_on_the_second_day(self, scenes, **options):
        days.append(scenes[0].day.day)
        if len(days) == 2:
            raise SystemExit
        return observe(self, scenes, **options)

    monkeypatch.setattr(extraction.Extractor, "observe", die_on_the_second_day)
    with pytest.raises(SystemExit):
        agency.work()
    agency.work()
    assert days == [1, 11, 11]
    assert signals_of(agency, "a")["ndvi"] == [0.25, 0.5]


def test_a_source_that_is_gone_fails_visibly_and_spares_the_others(agency, tmp_path):
    add_source(agency.actor, str(tmp_path / "gone"), {})
    assert "gone" in search(agency)["error"]
    assert signals_of(agency, "a")["ndvi"] == [0.25, 0.5]
    assert forget_source(agency.actor, str(tmp_path / "gone"))
    assert search(agency)["state"] == "done"


def test_a_dem_fills_in_unknown_altitudes(agency, tmp_path, tmp_path_factory):
    dem = tmp_path_factory.mktemp("dem") / "dem.tif"
    write_raster(dem, 412)
    Parcel.objects.filter(parcel_id="sliver").update(altitude_m=7)
    add_source(agency.actor, str(tmp_path), {}, dem=str(dem))
    agency.work()
    assert dict(Parcel.objects.values_list("parcel_id", "altitude_m")) == {"a": 412, "sliver": 7}


def test_a_chip_is_private_and_outlives_its_scene(agency, tmp_path):
    agency.work()
    pk, client = agency.claim("a")["id"], agency.client()
    days = client.get(f"/api/v1/claims/{pk}/evidence/").json()["chips"]
    seen, unseen = (f"/api/v1/parcels/{pk}/chips/{day}/" for day in days)
    png = client.get(seen).content
    assert png.startswith(b"\x89PNG")
    shutil.rmtree(tmp_path)
    assert client.get(seen).content == png
    assert client.get(unseen).status_code == 404
    assert Agency("other").client().get(seen).status_code == 404


def test_searches_repeat_on_schedule_and_need_a_source_and_a_role(agency):
    agency.work()
    for _ in range(3):
        Imagery.objects.update(requested_at=timezone.now() - timedelta(days=1))
        request_due_extractions()
        request_due_extractions()
        agency.work()
    assert [job.requested_by for job in Extraction.objects.order_by("pk")] == [
        "command line",
        "schedule",
    ]
    assert agency.client(Role.ADVISER).post("/api/v1/extractions/").status_code == 403
    assert Agency("other").client().post("/api/v1/extractions/").status_code == 409


def test_real_products_give_the_reference_signals(shared_data):
    folder, agency = shared_data / "imagery" / "s2_herault_2018", Agency("herault")
    agency.load("parcels", folder / "parcels.gpkg")
    add_source(agency.actor, str(folder), {}, buffer_m=0)
    agency.work()
    reference = pd.read_csv(folder / "signals.csv").query("parcel_id == 'fr-001'")
    stored = signals_of(agency, "fr-001")
    assert stored["dates"] == reference["date"].tolist()
    assert stored["ndvi"] == pytest.approx(reference["ndvi"].tolist(), abs=0.005)

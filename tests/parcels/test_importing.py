from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pyproj import Geod

from parcels.importing import signals as signal_import
from parcels.models import Claim, ClaimVersion, Import, Parcel, Run, Season, Signal
from parcels.packing import OBSERVATION, unpack_columns
from parcelwatch.errors import InputError
from tests.harness.farmland import DATES, PARCELS, WRONG, register, signals


def series_of(parcel_id, year=2024):
    stored = Signal.objects.filter(parcel__parcel_id=parcel_id, parcel__season__year=year)
    packed = stored.filter(kind=Signal.NDVI).values_list("observations", flat=True).first()
    found = unpack_columns(packed or b"", OBSERVATION)
    return dict(zip(found["dates"], found["ndvi"], strict=True))


def observations(*rows):
    return pd.DataFrame(rows, columns=["parcel_id", "date", "ndvi"])


def upload(agency, kind, name, content, **options):
    client = agency.client()
    given = {"kind": kind, "file": SimpleUploadedFile(name, content), **options}
    queued = client.post("/api/v1/imports/", given)
    assert (queued.status_code, queued.json()["state"]) == (202, "queued")
    agency.work()
    return client.get(queued["Location"]).json()


def test_parcels_keep_ids_holdings_and_geodesic_area(empty):
    assert empty.load("parcels", register()).counts["added"] == PARCELS
    parcel = Parcel.objects.get(parcel_id=WRONG)
    area_m2, _ = Geod(ellps="WGS84").geometry_area_perimeter(register().geometry[7])
    assert parcel.area_ha == pytest.approx(abs(area_m2) / 10_000)
    assert (parcel.holding.name, parcel.claim.crop) == ("North", "wheat")
    assert empty.claim(WRONG)["status"] == "pending"


def test_a_point_has_no_area(empty):
    points = register()
    empty.load("parcels", points.set_geometry(points.representative_point()))
    assert set(Parcel.objects.values_list("area_ha", flat=True)) == {None}


def test_a_repeated_import_adds_nothing(agency):
    before = [model.objects.count() for model in (Parcel, ClaimVersion, Signal, Run)]
    for kind, table in ("parcels", register()), ("signals", signals()):
        assert agency.load(kind, table).counts == {
            "added": 0,
            "changed": 0,
            "unchanged": len(table),
        }
    assert [model.objects.count() for model in (Parcel, ClaimVersion, Signal, Run)] == before


def test_a_new_crop_or_outline_adds_a_version_and_keeps_the_old(agency):
    changed = register()[:3].drop(columns="holding")
    changed.loc[0, "crop"] = "MAIZE"
    changed.loc[1, "geometry"] = changed.geometry[1].buffer(0.0001)
    assert agency.load("parcels", changed).counts == {"added": 0, "changed": 2, "unchanged": 1}
    recropped, redrawn, same = Claim.objects.order_by("parcel__parcel_id")[:3]
    assert [version.crop for version in recropped.versions.all()] == ["wheat", "maize"]
    assert redrawn.versions.last().former_geometry.extent == register().geometry[1].bounds
    assert (same.version, redrawn.parcel.holding.name) == (1, "North")


def test_signals_in_parts_equal_signals_in_one(empty, monkeypatch):
    monkeypatch.setattr(signal_import, "PARCELS_PER_BATCH", 7)
    empty.load("parcels", register())
    shuffled = signals().sample(frac=1, random_state=1)
    empty.load("signals", shuffled[:700])
    counts = empty.load("signals", shuffled[500:]).counts
    assert counts == {"added": len(shuffled) - 700, "changed": 0, "unchanged": 200}
    for parcel_id, own in signals().groupby("parcel_id"):
        assert series_of(parcel_id) == dict(zip(own.date, own.ndvi, strict=True))
    assert Run.objects.count() == 1, "the second import joins the run that is still queued"


def test_a_corrected_value_replaces_the_old(agency):
    expected = series_of("000") | {DATES[2]: -0.1234}
    assert agency.load("signals", observations(("000", DATES[2], -0.1234))).counts["changed"] == 1
    assert series_of("000") == expected


def test_seasons_that_cross_new_year_share_out_their_signals(empty):
    empty.load("parcels", pd.concat([register(2015), register(2016)], ignore_index=True))
    days = [date(2014, 9, 14), date(2015, 8, 29), date(2015, 9, 14), date(2016, 8, 28)]
    empty.load("signals", observations(*(("000", day, 0.5) for day in days)))
    empty.load("signals", observations(("000", date(2015, 11, 1), 0.5)))
    assert list(series_of("000", 2015)) == days[:2]
    assert list(series_of("000", 2016)) == [days[2], date(2015, 11, 1), days[3]]


def test_an_undated_season_takes_its_year_when_a_dated_one_arrives(empty):
    undated = register().drop(columns="season")
    empty.scored(undated)
    assert empty.claim(WRONG)["verdict"] == "doubtful"
    empty.load("parcels", register(2025))
    assert list(Season.objects.values_list("year", flat=True)) == [2025, 2024]
    with pytest.raises(InputError, match="--season"):
        empty.load("parcels", undated)


def test_upload_is_imported_and_scored_and_its_file_removed(empty, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    parcels = upload(empty, "parcels", "p.geojson", register().to_json().encode())
    assert (parcels["state"], parcels["counts"]["added"]) == ("done", PARCELS)
    upload(empty, "signals", "s.csv", signals().to_csv(index=False).encode())
    assert empty.claim(WRONG)["verdict"] == "doubtful"
    assert not list(Path(settings.MEDIA_ROOT).glob("imports/*"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [("999,2024-05-01,0.4", "'999' is unknown"), ("001,2024-05-01,7", "NDVI")],
)
def test_failed_upload_names_file_row_and_cause_and_changes_nothing(agency, line, cause):
    before = series_of("000")
    content = f"parcel_id,date,ndvi\n000,2024-05-02,0.5\n{line}\n".encode()
    failed = upload(agency, "signals", "Mai à juin.csv", content)
    assert failed["state"] == "failed"
    assert failed["error"].startswith("Mai à juin.csv, row 3")
    assert [(found["row"], found["severity"]) for found in failed["report"]] == [(3, "error")]
    assert cause in failed["report"][0]["cause"]
    assert series_of("000") == before


def test_an_oversized_upload_is_refused_unread(empty, settings):
    settings.MAX_UPLOAD_BYTES = 100
    given = {"kind": "signals", "file": SimpleUploadedFile("s.csv", b"x" * 200)}
    assert empty.client().post("/api/v1/imports/", given).status_code == 413
    assert not Import.objects.exists()

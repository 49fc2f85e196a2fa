import subprocess
import sys
from datetime import timedelta

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from core import jobs
from core.actors import Role
from core.models import AuditEntry, Holding
from sensors.models import Device
from tests.harness.agency import Agency, rows
from tests.harness.farmland import register
from workers.tasks import JOB_HANDLERS

MAST = {"name": "Mast", "longitude": 11.2, "latitude": 46.4, "altitude": 220, "timezone": "UTC"}


@pytest.fixture
def client(empty):
    return empty.client()


@pytest.fixture
def station(client):
    return client.post("/api/v1/stations/", MAST, format="json")["Location"]


def send(client, url, body):
    return client.post(f"{url}readings/", body, format="json")


def upload(agency, text, **options):
    body = {"kind": "readings", "file": SimpleUploadedFile("log.csv", text.encode()), **options}
    queued = agency.client().post("/api/v1/imports/", body, format="multipart")
    assert queued.status_code == 202, queued.content
    jobs.work_through(agency.organisation.pk, JOB_HANDLERS)
    return agency.client().get(queued["Location"]).json()


def test_a_station_is_placed_edited_and_retired(client, station):
    (feature,) = client.get("/api/v1/stations/?format=geojson&bbox=11,46,12,47").json()["features"]
    assert feature["geometry"]["coordinates"] == [11.2, 46.4]
    assert feature["properties"]["altitude"] == 220
    assert rows(client, "/api/v1/stations/?bbox=0,0,1,1") == rows(client, "/api/v1/probes/") == []
    for wrong in {}, {"name": "B", "timezone": "Mars"}, {"name": "B", "latitude": "nan"}:
        assert client.post("/api/v1/stations/", MAST | wrong, format="json").status_code == 400
    assert client.patch(station, {"active": False}, format="json").json()["active"] is False
    assert AuditEntry.objects.get(action="device.changed").before == {"active": True}
    assert send(client, station, []).status_code == 409


def test_farmers_read_and_strangers_do_not(empty, station):
    Holding.objects.create(organisation=empty.organisation, name="North")
    farmer = empty.client(Role.FARMER, holding="North")
    assert farmer.get(f"{station}readings/").status_code == 200
    assert send(farmer, station, []).status_code == 403
    assert send(Agency("other").client(), station, []).status_code == 404


def test_bad_rows_hide_no_good_one(client, station):
    good = {"time": "2024-03-01T01:00+01:00", "air_temperature": 0.1, "battery": 3}
    ahead = (timezone.now() + timedelta(hours=1)).isoformat()
    times = ["2024-03-01T01:00", ahead, "0001-01-01T00:00Z", "9999-01-01T00:00Z", 5, "soon"]
    bad = [good | {"time": time} for time in times] + [None, {"time": good["time"]}]
    bad += [good | {"air_temperature": value} for value in ("cold", True, 10**400)]
    answer = send(client, station, {"readings": [*bad, good, good]}).json()
    statuses = [row["status"] for row in answer["results"]]
    assert statuses == ["refused"] * len(bad) + ["added", "unchanged"]
    assert all(row["cause"] for row in answer["results"][: len(bad)])
    assert answer["ignored_fields"] == ["battery"]
    (row,) = rows(client, f"{station}readings/")
    assert (row["time"], row["air_temperature"]) == ("2024-03-01T00:00:00Z", 0.1)
    assert client.get(station).json()["health"]["state"] == "silent"
    assert send(client, station, [{}] * 10_001).status_code == 400


def test_marks_hours_and_gaps_do_not_depend_on_the_page(client, station):
    times = pd.date_range("2024-03-01 00:10Z", periods=60, freq="10min").delete(range(36, 48))
    batch = [{"time": t.isoformat(), "air_temperature": n / 10} for n, t in enumerate(times)]
    batch[20]["air_temperature"] = 40
    send(client, station, batch)
    whole = rows(client, f"{station}readings/")
    assert [row["quality"] for row in whole if row["quality"]] == [{"air_temperature": "spike"}]
    assert rows(client, f"{station}readings/?page_size=10") == whole
    span = "since=2024-03-01T01:20+01:00&until=2024-03-01T00:30Z"
    assert rows(client, f"{station}readings/?{span}") == whole[1:3]
    hours = rows(client, f"{station}readings/?step=hour")
    assert (len(hours), hours[0]["air_temperature"]) == (8, 0.25)
    assert max(hour["air_temperature"] for hour in hours) < 5
    assert rows(client, f"{station}readings/?step=hour&page_size=3") == hours
    assert len(client.get(f"{station}gaps/").json()["results"]) == 1


def test_a_probe_s_depths_stay_together(client):
    probe = client.post("/api/v1/probes/", MAST, format="json")["Location"]
    batch = [
        {"time": f"2024-03-01T00:{minute}Z", "depth_cm": depth, "moisture": minute}
        for minute in (10, 20)
        for depth in (30, None)
    ]
    assert send(client, probe, batch).json()["added"] == 4
    assert [row["depth_cm"] for row in rows(client, f"{probe}readings/?page_size=1")] == [
        30,
        None,
    ] * 2
    assert [row["moisture"] for row in rows(client, f"{probe}readings/?step=hour")] == [15, 15]


def test_a_file_goes_to_the_only_station_and_a_wrong_clock_is_reported(empty, station):
    text = "time,air_temperature\n2024-03-01T00:00:00,1\n2024-03-01T01:00:00,2\n"
    job = upload(empty, text + "2079-03-01T00:00:00,3\n", timezone="Europe/Rome")
    assert job["counts"]["added"] == 2, job
    assert "2079" in str(job["report"])
    assert rows(empty.client(), f"{station}readings/")[0]["time"] == "2024-02-29T23:00:00Z"
    assert "no device is called" in upload(empty, text, device="Other")["error"]


def test_a_probe_file_needs_a_place(empty, station):
    text = "probe_id,time,depth_cm,moisture\nA,2024-03-01T00:00:00Z,10,0.3\n"
    assert "is new" in upload(empty, text)["error"]
    assert "not of a station" in upload(empty, text, device="Mast")["error"]
    assert Device.objects.count() == 1


def test_new_probes_stand_on_the_named_parcel(empty, client):
    empty.load("parcels", register())
    text = "probe_id,time,depth_cm,moisture\nA,2024-03-01T00:00Z,10,3\nB,2024-03-01T00:00Z,10,4\n"
    assert upload(empty, text, parcel="003")["counts"]["added"] == 2
    assert upload(empty, text)["counts"]["unchanged"] == 2
    (parcel,) = rows(client, "/api/v1/parcels/?parcel_id=003")
    assert [probe["parcel"] for probe in rows(client, "/api/v1/probes/")] == [parcel["id"]] * 2


def test_an_upload_takes_the_order_of_its_dates(empty, station):
    text = "time,air_temperature\n01/02/2024 10:00,1\n01/02/2024 11:00,2\n"
    upload(empty, text, timezone="UTC", date_order="mdy")
    assert rows(empty.client(), f"{station}readings/")[0]["time"] == "2024-01-02T10:00:00Z"


def test_a_full_batch_fits_the_body_limit(client, station):
    times = pd.date_range("2024-03-01 00:00Z", periods=10_000, freq="min")
    batch = [{"time": t.isoformat(), "air_temperature": 1, "note": "x" * 250} for t in times]
    url = f"{station}readings/"
    answer = client.post(url, batch, format="json", headers={"Idempotency-Key": "full"})
    assert answer.json()["added"] == 10_000


def test_starting_django_loads_no_heavy_library():
    code = "import django, sys; django.setup(); print({'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"

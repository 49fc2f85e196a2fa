import csv
import io
import time
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import DataError

from core.actors import Role
from parcels.importing.drafts import KEPT_FOR_S, MAX_DRAFTS
from parcels.importing.uploads import queue_upload, remove_finished_uploads
from parcels.models import Import, Parcel
from tests.harness.agency import Agency
from tests.harness.farmland import PARCELS, register, signals

UPLOADS = "/api/v1/uploads/"


@pytest.fixture(autouse=True)
def kept(settings, tmp_path):
    """Lists the files that the service keeps."""
    settings.MEDIA_ROOT = tmp_path / "uploads"
    return lambda: [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]


@pytest.fixture
def client(empty):
    return empty.client()


def send(client, content=None, name="Skifter på Öland.geojson"):
    file = SimpleUploadedFile(name, content or register().to_json().encode())
    sent = client.post(UPLOADS, {"file": file})
    assert (sent.status_code, sent.json()["file_name"]) == (201, name)
    return sent.json()["token"]


def preview(client, token, kind="parcels", **options):
    return client.get(f"{UPLOADS}{token}/preview/", {"kind": kind, **options})


def start(client, token, kind="parcels", **options):
    return client.post("/api/v1/imports/", {"kind": kind, "upload": token, **options}, "json")


def test_one_upload_serves_a_preview_a_failure_and_its_correction(empty, client, kept):
    token = send(client, register().rename(columns={"crop": "gröda"}).to_json().encode())
    seen = preview(client, token).json()
    assert (seen["feature_count"], seen["crop_candidates"][0]) == (PARCELS, "gröda")
    assert seen["rows"][1][seen["columns"].index("parcel_id")] == "001"
    assert len(seen["outlines"]["features"]) == PARCELS
    assert not Import.objects.exists()

    wrong = start(client, token, crop_column="=none")
    empty.work()
    assert client.get(wrong["Location"]).json()["state"] == "failed"
    report = client.get(f"{wrong['Location']}report/", headers={"Accept": "text/csv"})
    [finding] = csv.DictReader(io.StringIO(report.text))
    assert (finding["row"], finding["severity"]) == ("", "error")
    assert "'=none'" in finding["cause"]

    right = start(client, token, crop_column="gröda")
    assert client.delete(f"{UPLOADS}{token}/").status_code == 204
    empty.work()
    done = client.get(right["Location"]).json()
    assert (done["file_name"], done["counts"]["added"]) == ("Skifter på Öland.geojson", PARCELS)
    assert kept() == []


def test_swapped_axes_are_put_right_in_preview_and_import(empty, client):
    parcels = register()
    swapped = parcels.set_geometry(parcels.geometry.transform(lambda points: points[:, ::-1]))
    token = send(client, swapped.to_json().encode())
    [first, *_] = preview(client, token, crs="EPSG:4326:yx").json()["outlines"]["features"]
    centre = pytest.approx(parcels.geometry[0].centroid.coords[0], abs=0.01)
    assert first["geometry"]["coordinates"][0][0][0] == centre
    start(client, token, crs="EPSG:4326:yx")
    empty.work()
    assert Parcel.objects.values_list("longitude", "latitude").get(parcel_id="000") == centre


@pytest.mark.parametrize("form", ["csv", "parquet", "xlsx"])
def test_a_signal_table_shows_its_own_columns(empty, client, tmp_path, form):
    empty.load("parcels", register())
    table, path = signals().rename(columns={"parcel_id": "lot"}).astype(str), tmp_path / f"s.{form}"
    getattr(table, "to_excel" if form == "xlsx" else f"to_{form}")(path, index=False)
    token = send(client, path.read_bytes(), path.name)
    seen = preview(client, token, "signals").json()
    assert seen["columns"] == ["lot", "date", "ndvi"]
    assert seen["rows"] == table.head(10).to_numpy().tolist()
    queued = start(client, token, "signals", id_column="lot")
    empty.work()
    assert client.get(queued["Location"]).json()["counts"]["added"] == len(table)


def test_bad_requests_name_their_cause(client):
    token = send(client, b"\x00\x00\x01\x02" * 50, "noise.gpkg")
    for refused, cause in [
        (preview(client, token), "noise.gpkg"),
        (preview(client, token, "signals"), "noise.gpkg"),
        (preview(client, token, crs="+proj=longlat"), "such as EPSG:25832"),
        (start(client, token, "signals", season=2024), "For parcels only"),
        (client.post("/api/v1/imports/", {"kind": "parcels"}), "either"),
    ]:
        assert refused.status_code == 400
        assert cause in refused.json()["detail"]


def test_a_token_serves_only_the_writers_of_its_organisation(empty, client, kept):
    token = send(client)
    for other, unseen, unused in [
        (Agency("other").client(), 404, 400),
        (empty.client(Role.ADVISER), 403, 403),
        (empty.client(read_only=True), 403, 403),
    ]:
        assert preview(other, token).status_code == unseen
        assert other.delete(f"{UPLOADS}{token}/").status_code == unseen
        assert start(other, token).status_code == unused
    assert empty.client(Role.ADVISER).post(UPLOADS).status_code == 403
    assert preview(client, token[1:]).status_code == 404
    assert len(kept()) == 1


def test_stale_uploads_are_refused_and_swept(client, kept, monkeypatch):
    token, now = send(client), time.time()
    remove_finished_uploads()
    assert len(kept()) == 1
    monkeypatch.setattr(time, "time", lambda: now + KEPT_FOR_S + 5)
    assert "Upload the file again" in start(client, token).json()["detail"]
    remove_finished_uploads()
    assert kept() == []


def test_a_file_that_no_import_names_is_swept_once_it_is_old(empty, kept, monkeypatch):
    def queue(kind):
        return queue_upload(empty.actor, kind, SimpleUploadedFile("fields.csv", b"id"), {})

    waiting, now = queue("parcels"), time.time()
    with pytest.raises(DataError):
        queue("a kind too long for its column")
    remove_finished_uploads()
    assert len(kept()) == 2
    monkeypatch.setattr(time, "time", lambda: now + 2 * KEPT_FOR_S + 5)
    remove_finished_uploads()
    assert kept() == [Path(waiting.file.path)]


def test_the_oldest_uploads_give_way(client, kept):
    neighbour = Agency("other").client()
    theirs = send(neighbour)
    tokens = [send(client) for _ in range(MAX_DRAFTS + 1)]
    assert len(kept()) == MAX_DRAFTS + 1
    assert [preview(client, tokens[at]).status_code for at in (0, -1)] == [404, 200]
    assert preview(neighbour, theirs).status_code == 200

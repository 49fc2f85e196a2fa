"""Site values, answers and scouting by REST and import, and the local model. All synthetic."""

import uuid
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from django.contrib.gis.geos import Point
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from core.actors import Role
from core.models import AuditEntry
from parcels.models import Parcel
from sensors.models import Device, IncidenceModel, ScoutingRecord, Site
from sensors.readings import store_readings
from tests.harness.agency import Agency, rows
from tests.harness.farmland import register

SCOUTING = "/api/v1/scouting/"


@pytest.fixture
def coop(empty, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    empty.load("parcels", register().iloc[:12])
    empty.pks = dict(Parcel.objects.values_list("parcel_id", "pk"))
    return empty


def url(coop, tail, parcel="001"):
    return f"/api/v1/parcels/{coop.pks[parcel]}/{tail}/"


def upload(coop, kind, content, name="table.csv"):
    client = coop.client()
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    job = client.post("/api/v1/imports/", {"kind": kind, "file": file}, format="multipart").json()
    coop.work()
    return client.get(f"/api/v1/imports/{job['id']}/").json()


def test_site_values_merge_and_null_erases(coop):
    def patch(values, parcel="001"):
        farmer = coop.client(Role.FARMER, "North")
        return farmer.patch(url(coop, "site", parcel), {"rust_values": values}, format="json")

    patch({"density": 7000, "ph": 5.2})
    assert patch({"shade": 0, "ph": None}).json()["rust_values"] == {"density": 7000, "shade": 0}
    for bad in {"ph": 52}, {"ph": "nan"}, {"colour": 1}, {"density": 7}, [1]:
        assert patch(bad).status_code == 400
    assert patch({"ph": 5}, "011").status_code == 404
    entry = AuditEntry.objects.filter(action="site.described").latest("pk")
    assert entry.before == {"rust_values": {"density": 7000, "ph": 5.2}}


def test_answers_are_dated_and_for_weather_only(coop):
    farmer, answers = coop.client(Role.FARMER, "North"), url(coop, "rust/answers")
    assert farmer.post(answers, {"key": "pmr", "bit": 1}, format="json").status_code == 201
    for bad in {"key": "pd"}, {"bit": 2}, {"answered_on": "2999-01-01"}:
        assert (
            farmer.post(answers, {"key": "pmr", "bit": 0} | bad, format="json").status_code == 400
        )
    assert [(row["key"], row["bit"]) for row in rows(farmer, answers)] == [("pmr", 1)]
    assert farmer.get(url(coop, "rust/answers", "011")).status_code == 404


def test_scouting_is_checked_scoped_and_safe_to_resend(coop, monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda: datetime(2024, 5, 2, 12, tzinfo=UTC))
    farmer = coop.client(Role.FARMER, "North")
    visit = {"parcel": coop.pks["001"], "date": "2024-05-02", "leaves_inspected": 80}
    visit |= {"leaves_with_rust": 10, "longitude": 11.0, "latitude": 48.0}
    visit |= {"client_id": str(uuid.uuid4())}

    def send(**changes):
        return farmer.post(SCOUTING, visit | changes, format="json")

    first, again = send(), send()
    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json()
    assert (first.json()["incidence"], first.json()["latitude"]) == (12.5, 48)
    assert send(leaves_with_rust=11).status_code == 409
    faults = {"date": "2024-05-03", "leaves_with_rust": 81, "leaves_inspected": None}
    faults |= {"incidence": 40, "latitude": None, "longitude": "nan", "parcel": coop.pks["011"]}
    for name, value in faults.items():
        assert send(**{name: value}).status_code == 400, name
    plain = {"parcel": coop.pks["001"], "date": "2024-04-01", "incidence": 0}
    assert farmer.post(SCOUTING, plain, format="json").json()["longitude"] is None
    listed = rows(farmer, f"{SCOUTING}?parcel={coop.pks['001']}&page_size=1")
    assert [row["incidence"] for row in listed] == [12.5, 0]
    record = f"{SCOUTING}{first.json()['id']}/"
    for stranger in coop.client(Role.FARMER, "South"), Agency("other").client():
        assert rows(stranger, SCOUTING) == []
        assert stranger.delete(record).status_code == 404
    assert farmer.delete(record).status_code == 204
    assert AuditEntry.objects.filter(action__startswith="scouting.").count() == 3


def test_sites_import_merges_and_repeats_harmlessly(coop, tmp_path):
    table = "Fincas\n\nParcela;Densidad;Sombra (%);pH\n001;7000;30 %;5,2\n002;5000;;\n"
    assert upload(coop, "sites", table)["counts"] == {"added": 2, "changed": 0, "unchanged": 0}
    assert upload(coop, "sites", table)["counts"]["unchanged"] == 2
    book = tmp_path / "plots.xlsx"
    pd.DataFrame({"plot": ["001"], "soil pH": [6.0], "café": ["sí"]}).to_excel(book, index=False)
    assert upload(coop, "sites", book.read_bytes(), book.name)["counts"]["changed"] == 1
    site = Site.objects.get(parcel_id="001")
    assert (site.rust_values, site.grows_coffee) == ({"density": 7000, "shade": 30, "ph": 6}, True)
    failed = upload(coop, "sites", "parcel,density\n003,7.000\n999,5000\n004,5000\n004,6000\n")
    assert [finding["row"] for finding in failed["report"]] == [2, 3, 5]
    assert "may mean 25 %" in upload(coop, "sites", "parcel,shade\n003,0.3\n")["error"]
    assert Site.objects.count() == 2


def test_scouting_import_is_all_or_nothing_and_can_be_mended(coop):
    head = "lote,fecha,hojas revisadas,hojas con roya,incidencia\n"
    good = head + "001,25/04/2024,100,5,\n001,25/04/2024,100,5,\n002,26/04/2024,,,7.5\n"
    bad = "001,27/04/2099,10,1,\n001,27/04/2024,10,11,\n001,27/04/2024,,,\nx,27/04/2024,,,3\n"
    assert [row["row"] for row in upload(coop, "scouting", good + bad)["report"]] == [5, 6, 7, 8]
    assert not ScoutingRecord.objects.exists()
    assert upload(coop, "scouting", good)["counts"]["added"] == 3
    assert upload(coop, "scouting", good)["counts"]["unchanged"] == 3
    assert upload(coop, "scouting", good.replace("7.5", "9"))["counts"]["changed"] == 1
    assert sorted(ScoutingRecord.objects.values_list("incidence", flat=True)) == [5, 5, 9]
    answer = coop.client().get(url(coop, "rust/incidence")).json()
    assert (answer["method"], answer["outdated"]) == ("persistence", True)
    assert [(row["days"], row["incidence"]) for row in answer["forecast"]] == [
        (days, 5) for days in (14, 21, 28)
    ]
    assert "60 pairs" in answer["why_not"]


def test_the_model_serves_only_while_it_beats_persistence(coop):
    assert coop.client().get(url(coop, "rust/incidence")).json()["forecast"] == []
    station = Device.objects.create(
        organisation=coop.organisation,
        kind="station",
        name="Hill",
        location=Point(11, 48),
        timezone="UTC",
    )
    times = pd.date_range("2023-01-01", "2023-04-01", freq="h", tz=UTC)
    air_c = 20 + 5 * np.sin(np.arange(len(times)) * np.pi / 12)
    store_readings(station, pd.DataFrame({"time": times, "air_temperature": air_c}))

    def scouted(growth):
        lines = [
            f"{parcel},{date(2023, 1, 1) + timedelta(21 * visit)},{2 + at + growth * visit}"
            for at, parcel in enumerate(coop.pks)
            for visit in range(20)
        ]
        upload(coop, "scouting", "\n".join(["parcel,date,incidence", *lines]))
        return coop.client().get(url(coop, "rust/incidence")).json()

    rising = scouted(3)
    assert (rising["method"], rising["why_not"]) == ("model", None)
    assert rising["forecast"][1]["incidence"] == pytest.approx(
        rising["last"]["incidence"] + 3, abs=1
    )
    model = IncidenceModel.objects.get().learnt["model"]
    assert dict(zip(model["columns"], model["centres"], strict=True))["given_max_c_14"] > 24
    steady = scouted(0)
    assert steady["method"] == "persistence"
    assert {row["incidence"] for row in steady["forecast"]} == {steady["last"]["incidence"]}


def test_pages_of_records_come_in_order_from_an_index(coop):
    client, days = coop.client(), [date(2024, 5, day) for day in (2, 1, 3, 2, 2)]
    for day, parcel in zip(days, coop.pks.values(), strict=False):
        client.post(SCOUTING, {"parcel": parcel, "date": day, "incidence": 5}, format="json")
    pages = []

    def note_pages(execute, sql, values, *rest):
        if "scoutingrecord" in sql:
            pages.append((f"EXPLAIN {sql}", values))
        return execute(sql, values, *rest)

    with connection.execute_wrapper(note_pages):
        listed = rows(client, f"{SCOUTING}?page_size=2")
    assert [row["date"] for row in listed] == sorted(map(str, days), reverse=True)
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_sort = off")
        cursor.execute(*pages[-1])
        plan = str(cursor.fetchall())
    assert "scouting_by_day" in plan
    assert "Sort" not in plan

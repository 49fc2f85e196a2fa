"""The upload page, in an organisation of its own, so that the district stays as it is."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PASSWORD, SLUG
from tests.harness.farmland import PARCELS, register, signals

MARKUP = "<img src=x>"
ADD_UPLOADER = f"""
from core.actors import Actor, Role
from core.members import set_role
from core.models import Organisation, User

actor = Actor.operator(Organisation.objects.create(slug="uploads", name="Uploads"))
set_role(actor, User.objects.create_user("{SLUG}-uploader", password="{PASSWORD}"), Role.INSPECTOR)
"""


@pytest.fixture
def page(log_in, running_service):
    done = running_service.cli("manage", "shell", "-c", ADD_UPLOADER)
    assert done.returncode == 0, done.stderr
    return log_in("uploader", refusal=400)


def test_from_an_empty_map_to_parcels_and_signals(page, tmp_path):
    parcels = register().rename(columns={"crop": "gewas"}).assign(note=MARKUP)
    parcels.loc[2, "note"] = None
    parcels.to_crs(3035).to_file(tmp_path / "fields.gpkg")
    signals().to_csv(tmp_path / "ndvi.csv", index=False, sep=";")
    uploads = []
    page.on("request", lambda sent: sent.url.endswith("/uploads/") and uploads.append(sent))
    outcome, start = page.get_by_role("status"), page.get_by_role("button", name="Import")

    page.get_by_role("link", name="Upload a file").click()
    page.get_by_label("File", exact=True).set_input_files(tmp_path / "fields.gpkg")
    expect(page.locator("#facts")).to_have_text(f"{PARCELS} features · EPSG:3035")
    expect(page.locator("#sample")).to_contain_text(MARKUP)
    expect(page.locator("#place svg > *")).to_have_count(PARCELS)
    expect(page.locator("figcaption")).to_contain_text(re.compile(r"48\.0\d+°\sN.* 11\.0\d+°\sE"))

    page.get_by_label("Crop column").select_option("gewas")
    page.get_by_label("Id column").select_option("note")
    start.click()
    expect(outcome).to_contain_text("Nothing was imported")
    expect(page.locator("#report")).to_contain_text("the parcel id is empty")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    assert download.value.path().read_text().startswith("row,severity,cause")

    page.get_by_label("Id column").select_option("parcel_id")
    start.click()
    expect(outcome).to_contain_text(f"Parcels: {PARCELS} added")
    assert len(uploads) == 1

    page.get_by_label("File", exact=True).set_input_files(tmp_path / "ndvi.csv")
    page.get_by_label("Signal table").check()
    expect(page.locator("#sample th")).to_have_text(["parcel_id", "date", "ndvi"])
    start.click()
    expect(outcome).to_contain_text(f"Observations: {len(signals()):,} added")
    page.get_by_role("link", name="Open the map").click()
    expect(page.locator("#legend")).to_be_visible()

    page.goto("/admin/parcels/import/")
    expect(page.get_by_role("link", name="Upload a file")).to_be_visible()


def test_an_adviser_is_not_offered_the_page(log_in):
    page = log_in("adviser", "/admin/parcels/import/")
    expect(page.locator("#result_list")).to_be_visible()
    expect(page.get_by_role("link", name="Upload")).to_have_count(0)
    assert page.request.get("/admin/upload/").status == 403


def test_readings_go_to_the_chosen_station(log_in, running_service, tmp_path):
    station, file = tmp_path / "station.json", tmp_path / "mast.csv"
    place = {"latitude": 46.4, "longitude": 11.2, "altitude": 220, "timezone": "UTC"}
    station.write_text(json.dumps({"name": MARKUP, **place}))
    file.write_text("time,air_temperature\n2024-03-01 00:00,8\n")
    done = running_service.cli("import", "readings", file, "--org", "masts", "--station", station)
    assert "1 added" in done.stdout, done.stderr
    add = ADD_UPLOADER.replace('create(slug="uploads", name="Uploads")', 'get(slug="masts")')
    running_service.cli("manage", "shell", "-c", add.replace("-uploader", "-keeper"))
    page = log_in("keeper")
    file.write_text("time,air_temperature\n2024-03-01 01:00,8\n2024-03-01 02:00,9\n")

    page.goto(f"{running_service.url}/admin/upload/")
    page.get_by_label("Sensor readings").check()
    page.get_by_label("File", exact=True).set_input_files(file)
    page.get_by_role("combobox", name="Device").select_option(label=MARKUP)
    page.get_by_label("Time zone").fill("Europe/Rome")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("status")).to_contain_text("Readings: 1 added, 0 changed, 1 unchanged")


def test_coffee_plots_and_scouting(log_in, running_service, tmp_path):
    parcels, table = tmp_path / "plots.gpkg", tmp_path / "table.csv"
    register().iloc[:2].to_file(parcels)
    running_service.cli("import", "parcels", parcels, "--org", "finca")
    table.write_text("lote;fecha;incidencia;sombra\n001;25/04/2024;7,5;30\n")
    done = running_service.cli("import", "sites", table, "--org", "finca")
    assert "1 added" in done.stdout, done.stderr
    add = ADD_UPLOADER.replace('create(slug="uploads", name="Uploads")', 'get(slug="finca")')
    running_service.cli("manage", "shell", "-c", add.replace("-uploader", "-scout"))
    page = log_in("scout")

    page.goto(f"{running_service.url}/admin/upload/")
    page.get_by_label("Scouting records").check()
    page.get_by_label("File", exact=True).set_input_files(table)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("status")).to_contain_text("Scouting records: 1 added")

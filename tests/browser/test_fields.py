from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from monitoring.locks import wait_until
from tests.browser.conftest import PASSWORD, SLUG
from tests.harness.service import TIMEOUT_S

PHONE = {"width": 360, "height": 740}
SET_UP = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from core.actors import Role
from core.keys import create_key
from core.members import set_role
from core.models import User
from tests.harness.agency import Agency, register

farm = Agency("cooperative-of-fields")
farm.load("parcels", register())
user = User.objects.create_user("{SLUG}-agronomist", password="{PASSWORD}")
set_role(farm.actor, user, Role.ADVISER)
print(create_key(farm.actor, Role.ADVISER)[1])
"""


@pytest.fixture
def own_api(running_service):
    """Of an organisation of its own, since a drawn parcel cannot be removed."""
    done = running_service.cli("manage", "shell", "-c", SET_UP)
    assert done.returncode == 0, done.stderr
    headers = {"Authorization": f"Bearer {done.stdout.split()[-1]}"}
    base_url = f"{running_service.url}/api/v1/"
    with httpx.Client(
        base_url=base_url, headers=headers, trust_env=False, timeout=TIMEOUT_S
    ) as client:
        yield client


def tap(page, *places):
    for x, y in places:
        page.locator("#map canvas").click(position={"x": x, "y": y})
    page.get_by_role("button", name="Done").click()


def save(page, values):
    dialog = page.get_by_role("dialog")
    for label, value in values.items():
        dialog.get_by_label(label).fill(value)
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_be_hidden()


def test_an_adviser_draws_places_and_queries(log_in, own_api):
    api, page = own_api, log_in("agronomist", "/admin/fields/")
    groups, chosen = page.locator("#groups"), page.locator("#chosen")
    expect(groups).to_contain_text("Unknown")

    corner = [(20, 150), (70, 150), (70, 200), (20, 200)]
    page.get_by_role("button", name="Draw a parcel").click()
    tap(page, *corner)
    save(page, {"Parcel id": "Drawn", "Crop": "quince"})
    expect(chosen).to_contain_text("quince")
    expect(chosen).not_to_contain_text("No risk")
    parcel = api.get("parcels/?parcel_id=Drawn").json()["results"][0]

    page.get_by_role("button", name="Place a sensor").click()
    tap(page, (45, 175))
    page.get_by_role("dialog").get_by_label("Kind").select_option("probe")
    save(page, {"Name": "Placed"})
    expect(groups).to_contain_text("No data yetPlaced")
    probe = api.get("probes/?name=Placed").json()["results"][0]
    own = f"probes/{probe['id']}/"
    assert probe["parcel"] == parcel["id"]
    chosen.get_by_role("button", name="Move").click()
    tap(page, (60, 190))
    assert wait_until(lambda: api.get(own).json()["longitude"] > probe["longitude"], TIMEOUT_S)

    page.get_by_label("Area").select_option("polygon")
    tap(page, (300, 300), (400, 300), (400, 400))
    expect(groups).not_to_contain_text("Placed")
    page.get_by_label("Area").select_option("near")
    tap(page, (60, 190))
    expect(groups).to_contain_text("Placed")
    with page.expect_response(lambda answer: "attention/?bbox=" in answer.url and answer.ok):
        page.get_by_label("Area").select_option("bbox")
    page.get_by_label("Date").fill("2020-05-01")
    expect(page.locator("#attention-title")).to_contain_text("2020")
    page.get_by_role("combobox", name="Level").select_option("alarm")
    expect(page.locator("#remark")).to_contain_text("Nothing that matches")
    page.get_by_role("button", name="Clear filters").click()
    expect(groups).to_contain_text("Placed")

    expect(page.locator("#map")).to_have_attribute("aria-busy", "false")
    page.locator("#map canvas").click(position={"x": 28, "y": 158})
    chosen.get_by_role("button", name="Edit the outline").click()
    page.locator(".handle.between").first.hover()
    page.mouse.down()
    middle = page.locator("#map").bounding_box()
    page.mouse.move(middle["x"] + middle["width"] / 2, middle["y"] + middle["height"] / 2, steps=2)
    page.mouse.up()
    tap(page)
    expect(page.locator("#tool")).to_be_hidden()
    assert api.get(f"parcels/{parcel['id']}/").json()["area_ha"] < 0.9 * parcel["area_ha"]

    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

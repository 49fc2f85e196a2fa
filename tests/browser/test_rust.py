import re

import pytest
from playwright.sync_api import expect

from monitoring.locks import wait_until
from tests.harness.service import TIMEOUT_S

PHONE = {"width": 360, "height": 740}
WORLD = "tiles/risks/0/0/0.mvt"


@pytest.fixture
def plot(api):
    """A parcel that grows coffee for one test, and that no station stands for."""
    parcel = api.get("parcels/?page_size=1").json()["results"][0]
    site = f"parcels/{parcel['id']}/site/"
    api.patch(site, json={"grows_coffee": True}).raise_for_status()
    assert wait_until(lambda: api.get(f"parcels/{parcel['id']}/rust/").is_success, TIMEOUT_S)
    yield parcel
    api.patch(site, json={"grows_coffee": False})


def save(page, button, values):
    page.get_by_role("button", name=button).click()
    dialog = page.get_by_role("dialog")
    for label, value in values.items():
        field = dialog.get_by_label(label).first
        field.select_option(label=value) if value in ("Yes", "No") else field.fill(value)
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_be_hidden()


def test_a_plot_goes_from_a_range_to_a_level_with_reasons(log_in, api, plot, running_service):
    tiles = f"{running_service.url}/{WORLD}"
    assert plot["parcel_id"].encode() in api.get(tiles, params={"kind": "rust"}).content
    assert api.get(tiles, params={"kind": "hail"}).status_code == 400

    page = log_in("adviser", "/admin/sensors/", PHONE)
    page.get_by_role("link", name="Coffee rust").click()
    page.get_by_role("button", name=plot["parcel_id"]).click()
    expect(page.locator("#level")).to_have_text("0 None \N{EN DASH} 5 Very High")
    expect(page.locator("#incidence")).to_contain_text("has not been scouted")

    save(page, "Site values", {"Planting density": "7000", "Shade": "40", "Soil pH": "5"})
    answers = {"Last month's rain": "Yes", "Rainy nights": "Yes", "Humid days": "Yes"}
    save(page, "Answer questions", answers)
    expect(page.locator("#level")).to_have_text("5 Very High")
    expect(page.locator("#decoding")).to_contain_text("Codeword 111111 · Hamming distance 0")
    expect(page.locator("#bits tr").nth(1)).to_have_text(re.compile(r"Site value40\s%>\s25\s%Yes"))

    save(page, "Record scouting", {"Leaves inspected": "80", "Leaves with rust": "10"})
    expect(page.locator("#incidence .figure").first).to_have_text("12.5 %")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

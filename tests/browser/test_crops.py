"""The page about crops, and the case panel's distances."""

import pytest
from playwright.sync_api import expect

from monitoring.locks import wait_until
from tests.harness.service import TIMEOUT_S


@pytest.fixture
def season(api):
    """The season's address. Other tests find it ungrouped again."""
    path = f"seasons/{api.get('seasons/').json()['results'][0]['year']}/"
    yield path
    codes = api.get(f"{path}crop-groups/").json()["results"]
    api.post(f"{path}crop-groups/", json={"groups": {use["crop"]: None for use in codes}})
    assert wait_until(lambda: api.get(f"{path}summary/").json()["work"] is None, TIMEOUT_S)


def test_an_inspector_reads_the_matrix_and_applies_a_group(api, log_in, season):
    insight = api.get(f"{season}separability/").json()
    crops, group = insight["crops"], insight["groups"][0]
    claim, hypothesis = crops.index("Potatoes"), crops.index("Rapeseed")
    page = log_in(path="/admin/crops/")
    cell = page.locator(f'[data-claim="{claim}"][data-hypothesis="{hypothesis}"]')
    cell.hover()
    assert float(cell.inner_text()) == pytest.approx(insight["auc"][claim][hypothesis], abs=0.0051)
    expect(page.locator("#cell-note")).to_contain_text(
        f"{insight['counts'][claim][hypothesis]} par"
    )
    cell.click()
    expect(page.locator("#pair-title")).to_have_text("Potatoes, scored as Rapeseed")
    potatoes, rapeseed = (dot.bounding_box()["x"] for dot in page.locator("#pair .median").all())
    assert potatoes > rapeseed + 20
    expect(page.locator("#pair polyline")).to_be_visible()
    for key in "ArrowLeft", "Enter":  # over the diagonal
        page.keyboard.press(key)
    expect(page.locator("#pair-title")).to_have_text("Potatoes, scored as Permanent grassland")

    page.locator("#rare input").check()
    expect(page.locator("#matrix [data-band=unknown]").first).to_have_text("?")
    page.get_by_role("button", name="Apply this group").first.click()
    heading = page.get_by_role("rowheader", name=group["name"], exact=True)
    expect(heading).to_be_visible()
    codes = api.get(f"{season}crop-groups/").json()["results"]
    assert {use["crop"] for use in codes if use["group"]} == set(group["crops"])


def test_distances_are_fetched_only_when_opened(api, log_in):
    claim = api.get("claims/?status=doubtful").json()["results"][0]
    page = log_in("adviser", path=f"/admin/map/?claim={claim['id']}")
    expect(page.locator("#case-title")).to_have_text(claim["parcel_id"])
    asked = page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
    assert not [url for url in asked if "/distances/" in url]
    page.get_by_text("Distances to neighbours").click()
    distances = api.get(f"claims/{claim['id']}/distances/").json()
    expect(page.locator("#distances .violin")).to_have_count(len(distances["euclidean"]))
    expect(page.locator("#distances b")).to_have_text(claim["crop"])
    page.get_by_label("Allow shifts (DTW)").check()
    median = distances["dtw"][0]["quartiles"][1]
    shown = page.locator("#distances small").first.inner_text().split()[-1]
    assert float(shown) == pytest.approx(median, abs=6e-4)

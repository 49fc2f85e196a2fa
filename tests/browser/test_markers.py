from playwright.sync_api import expect


def test_the_marker_filter_leads_to_a_case_that_lists_its_mowing(api, log_in):
    mown = api.get("claims/?status=doubtful&marker=mowing").json()["results"]
    page = log_in()
    page.get_by_label("Marker").select_option("mowing")
    expect(page.locator("#queue strong")).to_have_text([claim["parcel_id"] for claim in mown])
    page.locator("#queue button").first.click()
    expect(page.locator("#markers")).to_contain_text("Mowing")


def test_an_inspector_has_the_season_scored_again(api, log_in):
    before = api.get("runs/").json()["results"][0]["id"]
    page = log_in()
    expect(page.locator("#queue strong").first).to_be_visible()
    page.get_by_role("button", name="Score again").click()
    expect(page.locator("#toast")).to_contain_text("New results")
    latest = api.get("runs/").json()["results"][0]
    assert (latest["id"] > before, latest["requested_by"]) == (True, "browser-inspector")

"""The season's dashboard."""

from playwright.sync_api import expect


def test_an_admin_sets_the_lock_date_and_draws_the_sample(log_in, own_farmland):
    api = own_farmland("sampler", "admin")
    page = log_in("sampler", "/admin/season/")
    expect(page.locator("#miss_rate")).to_contain_text("Unknown")
    for date, state in ("2020-05-31", "Locked."), ("", "None is set"):
        page.get_by_label("Last day for changes").fill(date)
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#lock-state")).to_contain_text(state)

    page.get_by_role("spinbutton", name="Claims").fill("20")
    page.get_by_label("Seed").fill("7")
    page.get_by_role("button", name="Draw the sample").click()
    expect(page.locator("#sample-state")).to_contain_text("with seed 7")
    green = api.get("claims/?sample=true&status=consistent").json()["results"][-1]
    api.post("reviews/", json={"claim": green["id"], "decision": "confirmed"}).raise_for_status()
    page.reload()
    expect(page.locator("#miss_rate")).to_contain_text("0 of 1 · likely 0% to 79.3%")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

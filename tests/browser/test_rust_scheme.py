from playwright.sync_api import expect

PATH = "/admin/rust-scheme/"


def test_an_admin_changes_the_scheme_and_restores_it(api, log_in):
    page = log_in("admin", PATH, refusal=400)
    outcome, activate = page.locator("#outcome"), page.get_by_role("button", name="Activate")
    preview = page.get_by_role("button", name="Retrain and preview")
    expect(page.locator("#machines tr")).to_have_count(6)
    page.get_by_role("group", name="Shade").get_by_label("Threshold").fill("30")
    page.get_by_role("group", name="Soil pH").get_by_label("Enabled").uncheck()
    page.get_by_role("button", name="Add an attribute").click()
    added = page.locator(".attribute").last
    for name, value in {"key": "age", "name": "Age", "variable": "age", "threshold": "15"}.items():
        added.locator(f"[name={name}]").fill(value)
    page.get_by_label("Use the proposed full codebook").uncheck()
    page.locator("#codebook").fill("000000 0\n000000 5")
    preview.click()
    expect(outcome).to_contain_text("cannot separate")
    expect(activate).to_be_disabled()
    page.locator("#codebook").fill("000000 0\n110100, 2\n\n111111 5")
    preview.click()
    expect(page.locator("#distance")).to_contain_text("between classes: 3")
    activate.click()
    expect(outcome).to_contain_text("Version 1 is active")
    saved = api.get("rust-schemes/current/").json()
    assert [each["key"] for each in saved["machines"]] == ["pd", "sl", "pmr", "pnri", "rhpd", "age"]
    assert saved["attributes"][1]["threshold"] == 30

    page.get_by_role("button", name="Version 0").click()
    expect(page.locator(".attribute")).to_have_count(6)
    preview.click()
    activate.click()
    expect(outcome).to_contain_text("Version 2 is active")
    restored, default = (api.get(f"rust-schemes/{version}/").json() for version in (2, 0))
    assert restored["attributes"] == default["attributes"]

    reader = log_in("adviser", PATH)
    expect(reader.get_by_label("Threshold").first).to_be_disabled()
    expect(reader.get_by_role("button", name="Activate")).to_have_count(0)

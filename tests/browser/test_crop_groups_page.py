"""Crop groups from the command line to the page."""

from playwright.sync_api import expect

from monitoring.locks import wait_until
from tests.harness.service import TIMEOUT_S

MARKUP = "<img src=x>"


def test_an_inspector_imports_edits_uploads_and_downloads(
    log_in, own_farmland, running_service, tmp_path
):
    api = own_farmland("grouper", "inspector")
    file = tmp_path / "groups.csv"
    file.write_text("crop,group\n" + "".join(f"c{n:03},g{n % 40}\n" for n in range(400)))
    done = running_service.cli("import", "groups", file, "--org", "grouper")
    assert "400 added, 0 replaced" in done.stdout, done.stderr

    page = log_in("grouper", "/admin/")
    page.locator(".tiles").get_by_role("link", name="Crop groups").click()
    expect(page.locator("#coverage")).to_contain_text("Unmapped:")
    expect(page.locator("#codes tr").first).to_have_class("unmapped")
    expect(page.locator("#group-names option")).to_have_count(40)

    page.get_by_label("Search codes").fill("C39")
    expect(page.locator("#codes tr:visible")).to_have_count(10)
    page.get_by_label("Group of c397").fill("a slip")
    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_label("Group of c397")).to_have_value("g37")
    page.get_by_label("Group of c398").fill("")
    page.get_by_label("Group of c399").fill(MARKUP)
    page.get_by_role("button", name="Save and score again").click()
    outcome = page.get_by_role("status")
    expect(outcome).to_contain_text("1 replaced, 1 removed. Rescoring has started")
    expect(outcome).to_contain_text(f"c399 moved from g39 to {MARKUP}")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert f"c399,0,{MARKUP}" in download.value.path().read_text()

    page.get_by_text("Upload a table").click()
    page.get_by_label("Table", exact=True).set_input_files(file)
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(outcome).to_contain_text(f"Row 401: c399 moved from {MARKUP} to g39")
    expect(page.get_by_label("Group of c398")).to_have_value("g38")
    assert wait_until(lambda: api.get("runs/").json()["results"][0]["state"] == "done", TIMEOUT_S)

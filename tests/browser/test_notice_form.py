"""An inspector warns a farmer from the case panel."""

from datetime import date, timedelta

from playwright.sync_api import expect


def test_a_notice_that_can_reach_nobody_is_offered_as_a_letter(api, log_in):
    claim = api.get("claims/?status=doubtful").json()["results"][-1]
    page = log_in(path=f"/?claim={claim['id']}")
    page.get_by_text("Notify the farmer").click()
    page.get_by_label("Deadline").fill((date.today() + timedelta(days=14)).isoformat())
    page.get_by_label("Note to the farmer").fill("<i>Bring photos</i>")
    page.get_by_role("button", name="Release notice").click()
    expect(page.locator("#released")).to_contain_text("Not sent: no farmer")
    expect(page.locator("#notify")).to_be_hidden()
    page.goto(page.get_by_role("link", name="English").get_attribute("href"))
    expect(page.locator("body")).to_contain_text("The inspector adds: <i>Bring photos</i>")

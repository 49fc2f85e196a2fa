from playwright.sync_api import expect

from alerts.episodes import report
from alerts.kinds import Kind, Severity
from tests.harness.agency import Agency
from tests.harness.alerting import finding, member


def test_the_list_refreshes_itself_and_says_when_it_cannot(browser, live_server, client):
    agency = Agency("agency")
    report(agency.organisation.pk, Kind.FROST, {"a": finding("a")})
    client.force_login(member(agency))
    with browser.new_context(base_url=live_server.url) as context:
        session = client.cookies["sessionid"].value
        context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page = context.new_page()
        page.clock.install()
        page.goto("/admin/alerts/")
        page.get_by_text("Evidence and history").click()
        report(agency.organisation.pk, Kind.FROST, {"b": finding("b", Severity.ALARM)})
        page.clock.run_for(10_000)
        expect(page.locator(".level")).to_have_text(["Alarm", "Alert"])
        expect(page.locator("article details[open]")).to_have_count(1)
        page.get_by_role("button", name="Acknowledge", exact=True).first.click()
        expect(page.locator(".badge")).to_have_text(["Acknowledged by inspector"])
        page.wait_for_load_state()
        context.clear_cookies()
        page.clock.run_for(10_000)
        expect(page.get_by_role("alert")).to_be_visible()

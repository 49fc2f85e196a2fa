from urllib.parse import urlsplit

from playwright.sync_api import expect

PHONE = {"width": 360, "height": 740}


def test_an_administrator_invites_someone_who_joins_on_a_phone(log_in):
    page = log_in("admin", "/admin/", viewport=PHONE)
    page.get_by_role("button", name="Menu").click()
    page.locator(".topbar").get_by_role("link", name="Members").click()
    invite = page.get_by_role("button", name="Invite")
    invite.click()
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("No invitation is waiting")).to_be_visible()

    page.get_by_label("Role").select_option("farmer")
    invite.click()
    expect(page.get_by_text("A farmer needs a holding")).to_be_visible()
    page.get_by_label("Role").select_option("inspector")
    invite.click()
    link = urlsplit(page.locator("#link").inner_text()).path
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    page.context.clear_cookies()
    page.goto(link)
    page.get_by_label("Username").fill("invited")
    for field in page.get_by_label("Password").all():
        field.fill("another long password")
    page.get_by_role("button", name="Join").click()
    page.get_by_label("Account").click()
    expect(page.locator(".menu p")).to_have_text("invitedInspector")

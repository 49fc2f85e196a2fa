import json

from playwright.sync_api import expect

from monitoring.locks import wait_until
from tests.harness.service import TIMEOUT_S

MARKUP = "<img src=x>"


def test_an_adviser_adds_contacts_subscribes_to_an_area_and_reads_mail(log_in, api):
    page = log_in("adviser", "/admin/")
    page.locator(".tiles").get_by_role("link", name="Subscriptions").click()
    page.on("dialog", lambda question: question.accept())
    dialog, contacts = page.get_by_role("dialog"), page.locator("#contacts li")
    for count, name in enumerate(["first", "second"], 1):
        page.get_by_role("button", name="Add a contact").click()
        dialog.get_by_label("Address or number").fill(f"{name}@example.org")
        dialog.get_by_role("button", name="Save").click()
        expect(contacts).to_have_count(count)
    contacts.first.get_by_role("button", name="Edit").click()
    dialog.get_by_label("Quiet from").fill("22:00")
    dialog.get_by_label("Quiet until").fill("06:00")
    dialog.get_by_role("button", name="Save").click()
    expect(contacts.first).to_contain_text("quiet from 22:00 until 06:00")

    contacts.first.get_by_role("button", name="Send a test").click()
    expect(contacts.first.get_by_role("status")).to_contain_text("Sent")
    page.locator("#log summary").click()
    expect(page.locator("#log .message")).to_contain_text("This is a test message")
    page.get_by_role("button", name="Replay", exact=True).click()
    expect(page.locator("#log li")).to_have_count(2)

    page.get_by_role("button", name="Subscribe", exact=True).click()
    dialog.get_by_label("Name").fill(MARKUP)
    dialog.get_by_label("Frost").check()
    dialog.locator("#next-step").select_option(label="E-mail: second@example.org")
    dialog.get_by_role("button", name="Add as the next step").click()
    dialog.get_by_role("button", name="Earlier").click()
    dialog.get_by_role("button", name="Draw an area").click()
    for x, y in (200, 60), (380, 80), (300, 220), (200, 60):
        page.locator("#area-map canvas").click(position={"x": x, "y": y})
    drawn = json.loads(dialog.get_by_label("Or paste GeoJSON").input_value())
    dialog.get_by_role("button", name="Save").click()
    row = page.locator("#subscriptions li")
    expect(row).to_contain_text("second@example.org → E-mail: first@example.org")
    expect(row).to_contain_text(MARKUP)
    [saved] = [each for each in api.get("subscriptions/").json()["results"] if each["area"]]
    assert (saved["area"], saved["kinds"]) == (drawn, ["frost"])
    assert len(drawn["coordinates"][0]) == 4

    page.set_viewport_size({"width": 390, "height": 800})
    row.get_by_role("button", name="Edit").click()
    dialog.get_by_role("button", name="Clear area").click()
    dialog.get_by_role("button", name="Save").click()
    expect(row).not_to_contain_text("Within an area")
    for left in 1, 0:
        contacts.first.get_by_role("button", name="Remove").click()
        expect(contacts).to_have_count(left)
    expect(row).to_contain_text("Reaches nobody")
    row.get_by_role("button", name="Delete").click()
    expect(row).to_have_count(0)


def test_the_service_worker_shows_a_pushed_alert(log_in, running_service):
    page = log_in("adviser", "/admin/subscriptions/")
    expect(page.get_by_role("button", name="Enable push")).to_be_visible()
    page.context.grant_permissions(["notifications"])
    tools, registrations = page.context.new_cdp_session(page), []
    tools.on("ServiceWorker.workerRegistrationUpdated", registrations.append)
    tools.send("ServiceWorker.enable")
    page.evaluate("""async () => {
        const script = "/static/alerts/push_worker.js";
        window.registration = await navigator.serviceWorker.register(script);
        while (registration.active?.state !== "activated") await new Promise(requestAnimationFrame);
    }""")
    pushed = {"title": "Frost", "body": MARKUP, "link": "/a/1", "id": "1", "urgent": True}
    shown = "async () => (await registration.getNotifications()).map((n) => [n.body, n.data.link])"
    notifications = []

    def push_and_look():
        """Now and then a simulated push shows nothing, so it is sent until one does."""
        for update in list(registrations):
            for known in update["registrations"]:
                message = {"origin": running_service.url, "data": json.dumps(pushed)}
                message["registrationId"] = known["registrationId"]
                tools.send("ServiceWorker.deliverPushMessage", message)
        page.wait_for_timeout(1000)
        notifications[:] = page.evaluate(shown)
        return notifications

    assert wait_until(push_and_look, TIMEOUT_S)
    assert set(map(tuple, notifications)) == {(MARKUP, "/a/1")}

import numpy as np
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.contrib.sessions.models import Session
from django.utils.http import urlsafe_base64_encode
from playwright.sync_api import expect

from alerts.kinds import Severity
from alerts.models import Alert, Notice, Subscription
from core.actors import Role
from parcelwatch.frost.paper import condensed_forecast
from sensors.models import ScoutingRecord
from tests.harness.alerting import member
from tests.harness.grower import Farm, phone_model

PHONE = {"width": 360, "height": 740}
PASSWORD = "a long test password"
KEPT = "Object.keys(localStorage)"
FORECASTS = """async ([model, inputs]) => {
    const { condensedForecast } = await import("/static/field/condensed.js");
    return inputs.map((each) => condensedForecast(model, ...each));
}"""
# Stands in for the browser maker's push service.
SUBSCRIBE = "(made) => { PushManager.prototype.subscribe = async () => ({ toJSON: () => made }); }"


@pytest.fixture
def page(browser, live_server, settings):
    settings.ALLOWED_NETWORKS = ["127.0.0.0/8", "::1/128"]
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    faults = []
    with browser.new_context(base_url=live_server.url, viewport=PHONE) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        yield page
    assert faults == []


def tap(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def log_in(page, farm, username):
    user = member(farm, username, Role.FARMER, "North")
    user.set_password(PASSWORD)
    user.save()
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    tap(page, "Log in")
    expect(page.get_by_role("heading", level=1)).to_have_text("North")


def scout(page, rusty):
    tap(page, "Scouting", "link")
    page.get_by_label("Leaves inspected").fill("60")
    page.get_by_label("Leaves with rust").fill(str(rusty))
    tap(page, "Save")


def enable_push(page, endpoint):
    form = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    point = ec.generate_private_key(ec.SECP256R1()).public_key().public_bytes(*form)
    keys = {"p256dh": urlsafe_base64_encode(point), "auth": urlsafe_base64_encode(bytes(16))}
    page.context.grant_permissions(["notifications"])
    page.evaluate(SUBSCRIBE, {"endpoint": endpoint, "keys": keys})
    tap(page, "Settings", "link")
    tap(page, "Enable push")
    expect(page.locator("#push-state")).to_contain_text("Push is on")


def test_a_day_without_signal(page, live_server):
    farm, entries = Farm(), page.locator("#entries article")
    page.clock.install()
    page.goto("/")
    log_in(page, farm, "grower")
    expect(page.locator(".risk")).to_contain_text("<b>Hollow</b> · 1.2")
    page.evaluate("navigator.serviceWorker.ready.then(() => {})")
    enable_push(page, f"{live_server.url}/push")
    assert Subscription.objects.get().steps.get().contact.channel == "push"

    page.context.set_offline(True)
    page.goto("/field/")
    expect(page.locator("#connection")).to_contain_text("New warnings cannot arrive")
    expect(page.locator(".risk .badge")).to_have_text("Alarm")
    page.locator("article", has_text="is down to").get_by_role("button").click()
    tap(page, "Answer")
    page.get_by_label("Your answer").fill("It was resown.")
    tap(page, "Send the answer")
    page.clock.fast_forward("03:00:00")
    expect(page.locator(".risk .badge")).to_have_text("Unknown")
    expect(page.locator("#age")).to_contain_text("3 hr")
    page.clock.set_system_time(farm.notice.released_at)
    tap(page, "Frost", "link")
    page.get_by_label("Now (°C)").fill("-1")
    page.get_by_label("An hour ago (°C)").fill("0.5")
    tap(page, "Forecast")
    expect(page.locator("#forecast tr")).to_have_count(16)
    expect(page.locator("#forecast .badge").first).to_have_text("Frost")
    scout(page, 6)
    page.reload()
    expect(entries).to_have_count(3)

    # The server takes the answer, but its reply is lost.
    page.evaluate("""() => {
        const real = fetch;
        window.fetch = async (url, options) => {
            const response = await real(url, options);
            if (!url.endsWith("/answer/")) return response;
            window.fetch = real;
            window.wasLost = true;
            throw new TypeError("lost");
        };
    }""")
    farm.worsen(severity=Severity.ALARM)
    page.context.set_offline(False)
    tap(page, "Refresh")
    expect(page.locator("#entries")).to_contain_text("has become worse")
    expect(page.locator("#refresh")).to_have_attribute("aria-busy", "false")
    tap(page, "Refresh")
    expect(entries).to_have_count(1)
    assert page.evaluate("window.wasLost")
    assert Notice.objects.get().answer == "It was resown."
    assert ScoutingRecord.objects.get().incidence == 10
    assert Alert.objects.get(kind="frost").state == "active"
    tap(page, "Dismiss")
    tap(page, "Today", "link")
    tap(page, "Acknowledge")
    expect(page.get_by_text("Acknowledged by grower")).to_be_visible()

    # An entry waits for its own author.
    Session.objects.all().delete()
    scout(page, 12)
    tap(page, "Log in", "link")
    log_in(page, farm, "neighbour")
    expect(page.locator("#entries")).to_contain_text("another account")
    expect(page.locator("#refresh")).to_have_attribute("aria-busy", "false")
    assert ScoutingRecord.objects.count() == 1

    page.goto("/admin/alerts/")
    page.context.set_offline(True)
    page.get_by_label("Account").click()
    page.once("dialog", lambda dialog: dialog.dismiss())
    tap(page, "Log out")
    assert "field:copy" in page.evaluate(KEPT)
    page.once("dialog", lambda dialog: dialog.accept())
    tap(page, "Log out")
    expect(page.locator("#connection")).to_contain_text("copy is cleared")
    assert page.evaluate(KEPT) == ["field:logout owed"]
    page.context.set_offline(False)
    page.clock.fast_forward(30_000)
    expect(page.get_by_label("Username")).to_be_visible()
    assert page.evaluate(KEPT) == page.evaluate("caches.keys()") == []
    assert not Session.objects.exists()


def test_the_phone_forecasts_as_the_server_does(page):
    page.goto("/admin/login/")
    random = np.random.default_rng(1)
    for has_humidity in True, False:
        model, inputs = phone_model(has_humidity), []
        for _ in range(500):
            now_c, change_c, hour = random.uniform([-20, -4, 0], [30, 4, 24]).round(1).tolist()
            humidities = [random.uniform(5, 100) if random.random() < 0.6 else None for _ in "ab"]
            inputs.append([now_c, now_c - change_c, hour, *humidities])
        served = [condensed_forecast(model, *each) for each in inputs]
        np.testing.assert_allclose(page.evaluate(FORECASTS, [model, inputs]), served, 0, 1e-9)

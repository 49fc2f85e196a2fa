import re

import pandas as pd
from playwright.sync_api import expect

from monitoring.demo.weather import Climate, weather
from monitoring.locks import wait_until
from parcelwatch.weather.station import Station
from tests.harness.service import TIMEOUT_S

PLACE = Station("<b>Hollow</b>", 48.698, 12.662, 411, "Asia/Kathmandu")
WINTER = Climate("winter", -8, 1, 4, 3, 0.5, 6, 2, 1)
PHONE = {"width": 360, "height": 740}
NO_FORECAST = 404
ADD_FARMER = """
from core.actors import Actor, Role
from core.members import set_role
from core.models import Holding, User

holding = Holding.objects.get(pk={holding})
password = User.objects.get(username="browser-adviser").password
farmer = User.objects.create(username="browser-grower", password=password)
set_role(Actor.operator(holding.organisation), farmer, Role.FARMER, holding)
"""


def send_weather(api, station, until):
    times = pd.date_range(end=until.floor("10min"), periods=400, freq="10min")
    frame = weather(PLACE, WINTER, times)
    frame.loc[300, "air_temperature"] += 20
    frame = frame.drop(range(200, 230)).astype({"time": str})
    sent = api.post(f"stations/{station}/readings/", json=frame.to_dict("records"))
    assert sent.json()["refused"] == 0
    return frame["air_temperature"].iloc[-1]


def test_a_station_from_its_first_day_to_a_frost_alarm(log_in, api, running_service):
    page = log_in("adviser", "/admin/sensors/", refusal=NO_FORECAST)
    page.get_by_role("button", name="Add a station").click()
    dialog = page.get_by_role("dialog")
    for label, value in [
        ("Name", PLACE.name),
        ("Latitude", PLACE.latitude),
        ("Longitude", PLACE.longitude),
        ("Time zone", PLACE.timezone),
    ]:
        dialog.get_by_label(label).fill(str(value))
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(PLACE.name)
    expect(page.get_by_text("Waiting for the first reading")).to_be_visible()
    expect(page.locator("#outlook")).to_have_text("Unknown")
    station = re.search(r"stations/(\d+)", page.url)[1]

    def come_back():
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    now = pd.Timestamp.now("UTC")
    send_weather(api, station, now - pd.Timedelta(days=3))
    come_back()
    expect(page.locator("#health")).to_have_text("Silent")
    expect(page.locator("#now .figure").first).to_have_text("\N{EN DASH}")
    expect(page.locator("[data-level=none]")).to_have_count(0)

    latest_c = send_weather(api, station, now)
    assert wait_until(
        lambda: api.get(f"risks/?device={station}&level=alarm").json()["results"], TIMEOUT_S
    )
    come_back()
    expect(page.locator("#now .figure").first).to_contain_text(f"{-latest_c:.1f}")
    expect(page.locator("#outlook")).to_have_text("Frost likely")
    expect(page.locator("#tonight")).to_contain_text("Provisional")
    # Forecasts are issued on the hour in UTC, which is a quarter to the hour in this zone.
    expect(page.locator("#tonight")).to_contain_text(re.compile(r"issued \w+ \d\d:45"))
    for entry in "Forecast wet bulb", "80 % band", "Marked as faulty", "No data", "Night":
        expect(page.locator("#chart ul")).to_contain_text(entry)
    page.get_by_label("Variable").select_option("wind_speed")
    expect(page.locator("#chart ul")).not_to_contain_text("Forecast")
    page.locator("#chart .u-over").hover(position={"x": 900, "y": 50})
    expect(page.locator("#chart output")).to_contain_text(re.compile(r"Measured \d\.\d m/s"))

    risks = api.get(f"risks/?device={station}&page_size=1000").json()["results"]
    own = risks[0]
    foreign = next(risk for risk in risks if risk["holding"] != own["holding"])
    added = running_service.cli("manage", "shell", "-c", ADD_FARMER.format(**own))
    assert added.returncode == 0, added.stderr
    page = log_in("grower", f"/admin/stations/{station}/", viewport=PHONE)
    dialog, rows = page.get_by_role("dialog"), page.locator("#parcels li")
    page.get_by_label("Find a parcel").fill(foreign["parcel_id"])
    expect(page.get_by_text("No parcel at this station has this id.")).to_be_visible()
    page.get_by_label("Find a parcel").fill(own["parcel_id"])
    expect(rows).to_have_count(1)
    rows.get_by_role("button", name="Crop and stage").click()
    dialog.get_by_label("Crop").select_option("apple")
    dialog.get_by_label("Growth stage").select_option("full bloom")
    dialog.get_by_role("button", name="Save").click()
    expect(rows).to_contain_text("damage from \N{MINUS SIGN}2.2")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Sensors").click()
    listed = page.locator("#stations li", has_text=PLACE.name)
    expect(listed).to_contain_text("Frost likely")
    expect(page.get_by_role("button", name="Add a station")).to_have_count(0)
    api.patch(f"stations/{station}/", json={"active": False}).raise_for_status()
    come_back()
    expect(listed).to_contain_text("Not in use")
    expect(listed).to_contain_text("Unknown")

import re

import pandas as pd
from playwright.sync_api import expect

from parcelwatch.soil.synthetic import simulate_probe

NAME, ZONE = "<b>Orchard</b>", "Asia/Kathmandu"
PHONE = {"width": 360, "height": 740}


def send(api, probe, frame):
    rows = frame.astype({"time": str}).to_dict("records")
    assert api.post(f"probes/{probe}/readings/", json=rows).json()["refused"] == 0


def come_back(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_an_adviser_takes_a_probe_from_its_first_day_to_a_schedule(log_in, api):
    parcel = api.get("parcels/?page_size=1").json()["results"][0]
    page = log_in("adviser", "/admin/sensors/", viewport=PHONE, refusal=400)
    dialog = page.get_by_role("dialog")

    def save(**typed):
        for name, value in typed.items():
            dialog.locator(f"[name={name}]").fill(str(value))
        dialog.get_by_role("button", name="Save").click()

    page.get_by_role("button", name="Add a probe").click()
    save(name=NAME, latitude=48.7, longitude=12.6, timezone=ZONE, parcel_id="nowhere")
    expect(dialog).to_contain_text("No parcel has this id.")
    save(parcel_id=parcel["parcel_id"])
    expect(page.get_by_role("heading", level=1)).to_have_text(NAME)
    expect(page.get_by_text("Waiting for the first reading")).to_be_visible()
    expect(page.locator("#outlook")).to_have_text("Unknown")
    probe = re.search(r"probes/(\d+)", page.url)[1]
    assert api.get(f"probes/{probe}/").json()["parcel"] == parcel["id"]

    now = pd.Timestamp.now("UTC").floor("h")
    start = now.normalize() - pd.Timedelta(days=39)
    frame = simulate_probe(0, start=start, days=41, step_minutes=60, faults=False).frame
    is_old = frame["time"] < now - pd.Timedelta(days=2)
    send(api, probe, frame[is_old])
    come_back(page)
    cycles = page.locator("#cycles li")
    expect(cycles.last).to_contain_text("Valid")
    expect(page.locator("#health")).to_have_text("Silent")
    expect(page.locator("#outlook")).to_have_text("Unknown")
    expect(page.locator("#chart ul")).not_to_contain_text("Forecast")

    send(api, probe, frame[~is_old & (frame["time"] <= now)])
    come_back(page)
    expect(page.locator("#next")).to_contain_text("Earliest")
    for entry in "Wetting", "Fall", "Consumption", "Forecast", "80 % band":
        expect(page.locator("#chart ul")).to_contain_text(entry)
    expect(page.locator("#depths li")).to_contain_text(["20 cm", "40 cm", "60 cm"])

    cycles.last.get_by_role("button", name="Edit").click()
    save(note="Burst pipe")
    expect(cycles.last.locator(".badge")).to_have_text("Invalid")
    expect(page.locator("#agreement")).to_contain_text("wrongly valid: 1")

    page.get_by_role("button", name="Lines and method").click()
    save(full=70, refill=80)
    expect(dialog.get_by_role("alert")).to_be_visible()
    save(refill=60)
    expect(page.locator("#outlook")).to_have_text("Too dry")
    page.get_by_role("button", name="Lines and method").click()
    dialog.get_by_role("button", name="Empty all four").click()
    save()
    expect(page.locator("#now")).not_to_contain_text("set by an adviser")

    page.get_by_role("button", name="Log an irrigation").click()
    day = f"{start:%Y-%m-%d}"
    save(start=f"{day}T06:00", end=f"{day}T08:00")
    expect(page.locator("#irrigations")).to_contain_text("06:00")
    (logged,) = api.get(f"probes/{probe}/irrigations/").json()["results"]
    assert pd.Timestamp(logged["start"]) == pd.Timestamp(f"{day} 06:00", tz=ZONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Sensors").click()
    listed = page.locator("#probes li", has_text=NAME)
    listed.scroll_into_view_if_needed()
    expect(listed).to_contain_text("Next irrigation:")
    api.patch(f"probes/{probe}/", json={"active": False}).raise_for_status()
    come_back(page)
    expect(listed).to_contain_text("Not in use")
    expect(listed).to_contain_text("Unknown")

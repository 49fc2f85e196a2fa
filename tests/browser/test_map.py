"""An inspector's work on the map, judged by what is really drawn."""

import base64

from playwright.sync_api import expect

from monitoring.locks import wait_until

YELLOW, RED, PEER_BLUE = (255, 197, 61), (229, 72, 77), (98, 196, 255)
CURVE_INK, BAND_BLUE, CLOSEST_VIOLET = (22, 36, 42), (28, 126, 214), (138, 92, 214)
FIND_PIXELS = """async ([png, colour]) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
    await image.decode();
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const { data } = canvas.getImageData(0, 0, image.width, image.height);
    const matches = (at) => colour.every((want, i) => Math.abs(data[at * 4 + i] - want) < 16);
    const found = [];
    for (let at = 0; at < data.length / 4; at++) {
        if (matches(at)) found.push([at % image.width, Math.floor(at / image.width)]);
    }
    return found;
}"""

expect.set_options(timeout=20_000)


def pixels(page, selector, colour):
    png = page.locator(selector).screenshot(mask=[page.locator("#legend")])
    found = page.evaluate(FIND_PIXELS, [base64.b64encode(png).decode(), list(colour)])
    return {tuple(pixel) for pixel in found}


def comes_true(condition):
    return wait_until(condition, 30)


def queue_of(api):
    return api.get("claims/?status=doubtful").json()["results"]


def legend_count(page, status):
    return page.locator(f"#legend [data-status={status}] b")


def test_an_inspector_opens_a_flagged_parcel_on_the_map_and_rejects_it(api, log_in):
    page = log_in()
    expect(page.locator("#queue strong").first).to_have_text(queue_of(api)[0]["parcel_id"])
    expect(legend_count(page, "rejected")).to_have_text("0")
    assert comes_true(lambda: pixels(page, "#map", YELLOW))
    yellow = pixels(page, "#map", YELLOW)
    assert not pixels(page, "#map", RED)

    x, y = min((x, y) for x, y in yellow if {(x + 2, y), (x - 2, y), (x, y + 2)} <= yellow)
    page.locator("#map").click(position={"x": x, "y": y})
    expect(page.locator("#case-status")).to_have_text("Doubtful")
    claim = api.get(f"claims/{page.url.split('claim=')[1]}/").json()
    expect(page.locator("#case-title")).to_have_text(claim["parcel_id"])
    expect(page.locator("#case-reason")).to_have_text(claim["reason"])
    assert len(pixels(page, "#chart", CURVE_INK)) > 200
    assert len(pixels(page, "#chart", BAND_BLUE)) > 200
    assert not pixels(page, "#chart", CLOSEST_VIOLET)
    page.locator("#chart-key").get_by_text("Closest curves").click()
    assert comes_true(lambda: pixels(page, "#chart", CLOSEST_VIOLET))
    expect(page.locator("#map .pin")).to_have_count(5)
    assert comes_true(lambda: pixels(page, "#map", PEER_BLUE))

    page.get_by_role("button", name="Reject claim").click()
    expect(page.locator("#decision-problem")).to_contain_text("Give a reason")
    reason = "<b>Maize</b> on the photo"
    page.get_by_label("Reason").fill(reason)
    page.get_by_role("button", name="Reject claim").click()
    expect(page.locator("#case-title")).not_to_have_text(claim["parcel_id"])
    expect(page.locator("#case-status")).to_have_text("Doubtful")
    expect(page.get_by_label("Reason")).to_have_value("")
    expect(legend_count(page, "rejected")).to_have_text("1")

    page.get_by_label("Find a parcel").fill(claim["parcel_id"])
    page.keyboard.press("Enter")
    expect(page.locator("#case-status")).to_have_text("Rejected")
    expect(page.locator("#reviews p")).to_have_text(reason)
    page.locator("#show-parcel").click()
    assert comes_true(lambda: pixels(page, "#map", RED))

    page.goto("/admin/core/auditentry/")
    entry = page.get_by_role("row").filter(has_text="claim.rejected")
    for fact in "browser-inspector", claim["parcel_id"], reason:
        expect(entry).to_contain_text(fact)


def test_a_colleagues_decision_is_shown_before_it_can_be_overruled(api, log_in):
    claim = queue_of(api)[0]
    page = log_in(path=f"/admin/map/?claim={claim['id']}", refusal=409)
    page.get_by_label("Reason").fill("Seen on site")
    api.post("reviews/", json={"claim": claim["id"], "decision": "confirmed"}).raise_for_status()

    page.get_by_role("button", name="Confirm claim").click()
    expect(page.locator("#decision-problem")).to_contain_text("already decided")
    expect(page.locator("#reviews li")).to_have_count(1)

    page.get_by_role("button", name="Confirm claim").click()
    expect(page.locator("#toast")).to_contain_text(f"Confirmed {claim['parcel_id']}")
    reviews = api.get(f"reviews/?claim={claim['id']}").json()["results"]
    assert [review["reason"] for review in reviews] == ["Seen on site", ""]


def test_the_filters_and_the_legend_narrow_the_queue_and_the_map(api, log_in):
    claim = queue_of(api)[0]
    page = log_in()
    page.locator("#crop").select_option(claim["crop"])
    page.locator("#holding").fill(claim["holding_name"])
    chosen = {"status": "doubtful", "crop": claim["crop"], "holding": claim["holding"]}
    names = [row["parcel_id"] for row in api.get("claims/", params=chosen).json()["results"]]
    expect(page.locator("#queue strong")).to_have_text(names)
    expect(legend_count(page, "doubtful")).to_have_text(str(len(names)))

    assert comes_true(lambda: pixels(page, "#map", YELLOW))
    page.locator("#legend").get_by_text("Doubtful").click()
    assert comes_true(lambda: not pixels(page, "#map", YELLOW))


def test_the_open_case_follows_a_new_run_and_keeps_what_was_typed(api, log_in):
    claim = queue_of(api)[0]
    address = f"claims/{claim['id']}/"
    page = log_in(path=f"/admin/map/?claim={claim['id']}")
    page.get_by_label("Reason").fill("Half a thought")
    api.patch(address, json={"crop": claim["suggested_crop"]}).raise_for_status()
    assert wait_until(lambda: api.get(address).json()["verdict"], 120)

    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # polls at once
    expect(page.locator("#toast")).to_contain_text("New results")
    expect(page.locator("#case-crop")).to_have_text(claim["suggested_crop"])
    expect(page.locator("#case-reason")).to_have_text(api.get(address).json()["reason"])
    expect(page.get_by_label("Reason")).to_have_value("Half a thought")


def test_an_adviser_on_a_phone_sees_the_evidence_but_cannot_decide(log_in):
    page = log_in("adviser", viewport={"width": 390, "height": 800})
    page.locator("#queue button").first.click()
    expect(page.locator("#chart canvas")).to_be_in_viewport()
    expect(page.locator("#decision")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_link_to_an_unknown_claim_says_so(log_in):
    page = log_in(path="/admin/map/?claim=999999999", refusal=404)
    expect(page.locator("#problem")).to_contain_text("does not exist")
    expect(page.locator("#queue li").first).to_be_visible()


def test_the_records_and_the_api_browser_work_under_the_content_policy(log_in):
    page = log_in(path="/admin/parcels/claim/")
    page.locator("#result_list tbody a").first.click()
    expect(page.get_by_role("img", name="Outline")).to_be_visible()
    docs = page.goto("/api/docs/")
    assert "default-src 'self';" in docs.headers["content-security-policy"]
    expect(page.get_by_text("/api/v1/claims/").first).to_be_visible()

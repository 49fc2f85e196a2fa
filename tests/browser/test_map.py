"""An inspector's work on the map, judged by what is really drawn."""

import base64
import csv
import io

from PIL import Image
from playwright.sync_api import expect

from monitoring.locks import wait_until
from tests.harness.farmland import PARCELS
from tests.harness.service import TIMEOUT_S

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
PIN_DISTANCES_PX = """() => {
    const centre = (mark) => {
        const { x, y, width, height } = mark.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
    };
    const [x, y] = centre(document.querySelector(".halo"));
    const pins = [...document.querySelectorAll("#map .pin")].map(centre);
    return pins.map(([u, v]) => Math.hypot(u - x, v - y));
}"""


def pixels(page, selector, colour):
    png = page.locator(selector).screenshot(mask=[page.locator("#legend")])
    found = page.evaluate(FIND_PIXELS, [base64.b64encode(png).decode(), list(colour)])
    return {tuple(pixel) for pixel in found}


def comes_true(condition):
    return wait_until(condition, TIMEOUT_S)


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
    assert min(page.evaluate(PIN_DISTANCES_PX)) > 35

    page.get_by_role("button", name="Reject claim").click()
    expect(page.locator("#decision-problem")).to_contain_text("Give a reason")
    reason = "<b>Maize</b> on the photo"
    page.get_by_label("Reason").fill(reason)
    page.get_by_role("button", name="Reject claim").click()
    expect(page.locator("#case-title")).not_to_have_text(claim["parcel_id"])
    expect(page.locator("#case-status")).to_have_text("Doubtful")
    expect(page.get_by_label("Reason")).to_have_value("")
    expect(legend_count(page, "rejected")).to_have_text("1")

    # The search that follows a pause in typing overtakes the requests of the Enter key.
    held = []
    page.route("**/claims/?*", lambda route: held.append(route))
    page.get_by_label("Find a parcel").fill(claim["parcel_id"])
    page.keyboard.press("Enter")
    page.wait_for_timeout(400)
    for route in held:
        route.continue_()
    page.unroute("**/claims/?*")
    expect(page.locator("#case-status")).to_have_text("Rejected")
    expect(page.locator("#reviews p")).to_have_text(reason)
    page.locator("#show-parcel").click()
    assert comes_true(lambda: pixels(page, "#map", RED))

    page.goto("/admin/core/auditentry/")
    entry = page.get_by_role("row").filter(has_text="claim.rejected")
    for fact in "browser-inspector", claim["parcel_id"], reason:
        expect(entry).to_contain_text(fact)


def test_a_colleagues_decision_is_shown_before_it_can_be_overruled(api, log_in):
    claim, unseen = queue_of(api)[:2]
    page = log_in(path=f"/admin/map/?claim={claim['id']}", refusal=409)
    page.get_by_label("Reason").fill("Seen on site")
    api.post("reviews/", json={"claim": claim["id"], "decision": "confirmed"}).raise_for_status()

    expect(page.locator("#decided.news")).to_contain_text("confirmed this claim")
    expect(page.get_by_role("button", name="Confirm claim")).to_be_hidden()
    page.get_by_role("button", name="Change the decision").click()
    page.get_by_role("button", name="Confirm claim").click()
    expect(page.locator("#toast")).to_contain_text(f"Confirmed {claim['parcel_id']}")
    reviews = api.get(f"reviews/?claim={claim['id']}").json()["results"]
    assert [review["reason"] for review in reviews] == ["Seen on site", ""]

    def let_the_colleague_go_first(route):
        api.post("reviews/", json={"claim": unseen["id"], "decision": "confirmed"})
        route.continue_()

    expect(page.locator("#case-title")).to_have_text(unseen["parcel_id"])
    page.route("**/reviews/", let_the_colleague_go_first, times=1)
    page.get_by_role("button", name="Confirm claim").click()
    expect(page.locator("#decision-problem")).to_contain_text("already decided")
    expect(page.locator("#reviews li")).to_have_count(1)


def test_an_inspector_works_through_the_list_by_keyboard_and_in_bulk(api, log_in):
    claims = api.get("claims/?status=consistent").json()["results"][:5]
    names = [claim["parcel_id"] for claim in claims]
    page = log_in(path="/admin/map/?status=consistent")
    title, rows, press = (
        page.locator("#case-title"),
        page.locator("#queue strong"),
        page.keyboard.press,
    )

    page.get_by_label(f"Select {names[0]}", exact=True).click()
    page.get_by_label(f"Select {names[4]}", exact=True).click(modifiers=["Shift"])
    expect(page.locator("#bulk-count")).to_have_text("5 selected")
    page.get_by_label("Assign to…").select_option(label="browser-inspector")
    expect(page.locator("#queue em")).to_have_count(5)
    page.locator("#assignee").select_option("me")
    expect(rows).to_have_text(names)
    exported = page.request.get(page.get_by_role("link", name="CSV").get_attribute("href"))
    assert sorted(
        row["parcel_id"] for row in csv.DictReader(io.StringIO(exported.text()))
    ) == sorted(names)

    page.locator("#queue button").first.click()
    expect(title).to_have_text(names[0])
    page.locator("#case-assignee").select_option("none")
    expect(rows).to_have_text(names[1:])
    page.locator("#case").press("a")
    expect(rows).to_have_text(names)
    press("?")
    expect(page.locator("#help")).to_be_visible()
    press("c")  # not behind a dialog
    press("Escape")
    press("j")
    expect(title).to_have_text(names[1])
    press("k")
    expect(title).to_have_text(names[0])
    press("r")
    page.keyboard.type("jack/crax?")
    expect(page.get_by_label("Reason")).to_have_value("jack/crax?")
    press("Escape")
    press("r")
    expect(title).to_have_text(names[1])
    press("c")
    expect(title).to_have_text(names[2])
    press("x")
    expect(page.locator("#bulk-count")).to_have_text("1 selected")

    page.get_by_role("button", name="Confirm…").click()
    page.get_by_role("button", name="Confirm 1 claim").click()
    expect(rows).to_have_text(names[3:])
    page.get_by_label("Select all").check()
    page.get_by_role("button", name="Reject…").click()
    api.post("reviews/", json={"claim": claims[4]["id"], "decision": "confirmed"})
    page.get_by_label("Why, for all").fill("Bare soil")
    page.get_by_role("button", name="Reject 2 claims").click()
    expect(page.locator("#bulk-title")).to_have_text("Decisions saved: 1 of 2.")
    expect(page.locator("#bulk-claims")).to_contain_text(f"{names[4]}: ")
    page.locator("#bulk-close").click()
    decisions = [api.get(f"claims/{claim['id']}/").json()["decision"] for claim in claims]
    assert decisions == ["rejected", "confirmed", "confirmed", "rejected", "confirmed"]

    with page.expect_popup() as report:
        page.locator("#reviews").get_by_role("link", name="Report").click()
    expect(report.value.locator("body")).to_contain_text(names[2])

    api.post(f"seasons/{claims[0]['season']}/sample/", json={"size": 3}).raise_for_status()
    sampled = api.get("claims/?sample=true").json()["results"]
    page.locator("#assignee").select_option("")
    page.get_by_label("Only the quality sample").check()
    expect(rows).to_have_text([claim["parcel_id"] for claim in sampled])


def test_a_claim_gets_a_photo_and_is_amended_and_withdrawn_until_the_lock_date(
    api, log_in, tmp_path
):
    claim = api.get("claims/?status=consistent").json()["results"][-1]
    season = f"seasons/{claim['season']}/"
    page = log_in(path=f"/admin/map/?claim={claim['id']}")
    Image.new("RGB", (80, 60), RED).save(tmp_path / "field.png")
    page.get_by_text("Attach a photo").click()
    page.get_by_label("Photo or PDF").set_input_files(tmp_path / "field.png")
    page.get_by_label("Caption").fill("<i>North gate</i>")
    page.get_by_role("button", name="Upload photo").click()
    expect(page.get_by_alt_text("<i>North gate</i>")).to_have_js_property("naturalWidth", 80)

    page.get_by_text("Amend or withdraw").click()
    api.patch(season, json={"lock_date": "2020-06-30"}).raise_for_status()
    try:
        expect(page.locator("#lock-note")).to_contain_text("Jun 30, 2020, has passed")
        expect(page.get_by_role("button", name="Amend claim")).to_be_hidden()
    finally:
        api.patch(season, json={"lock_date": None})
    page.get_by_label("New crop").fill("Quinoa")
    page.get_by_role("button", name="Amend claim").click()
    expect(page.locator("#case-crop")).to_have_text("Quinoa")

    page.get_by_text("Amend or withdraw").click()
    page.get_by_label("Why it is withdrawn").fill("Sold")
    page.get_by_role("button", name="Withdraw claim").click()
    expect(page.locator("#case-status")).to_have_text("Withdrawn")
    expect(page.locator("#decision")).to_be_hidden()
    expect(legend_count(page, "withdrawn")).to_have_text("1")
    page.locator("#status").select_option("withdrawn")
    expect(page.locator("#queue strong")).to_have_text([claim["parcel_id"]])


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


def test_an_amended_claim_gets_its_verdict_by_itself_and_then_follows_a_run(own_farmland, log_in):
    api = own_farmland("amender", "inspector")
    (claim,), runs = queue_of(api), api.get("runs/").json()["results"]
    page = log_in("amender", f"/admin/map/?claim={claim['id']}")
    expect(page.locator("#case-status")).to_have_text("Doubtful")
    page.get_by_text("Amend or withdraw").click()
    page.get_by_label("New crop").fill("maize")
    page.get_by_role("button", name="Amend claim").click()
    expect(page.locator("#case-status")).to_have_text("Consistent")
    expect(legend_count(page, "consistent")).to_have_text(str(PARCELS - 1))
    assert len(api.get("runs/").json()["results"]) == len(runs)

    page.get_by_label("Reason").fill("Half a thought")
    api.post("runs/", json={"until": "2024-03-20"}).raise_for_status()
    address = f"claims/{claim['id']}/"
    assert comes_true(lambda: api.get(address).json()["verdict"] == "not_assessable")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # polls at once
    expect(page.locator("#toast")).to_contain_text("New results")
    expect(page.locator("#case-reason")).to_have_text(api.get(address).json()["reason"])
    expect(page.get_by_label("Reason")).to_have_value("Half a thought")


def test_evidence_from_just_before_a_verdict_is_replaced(api, log_in):
    def answer_as_before_scoring(route):
        unscored = {"assessment": None, "claimed": None, "suggested": None}
        route.fulfill(json=route.fetch().json() | unscored)

    claim, page = queue_of(api)[0], log_in(path="/admin/season/")
    expect(page.locator("#dashboard")).to_be_visible()
    page.route(f"**/claims/{claim['id']}/evidence/*", answer_as_before_scoring, times=1)
    with page.expect_response(lambda answer: f"/{claim['id']}/evidence/" in answer.url) as first:
        page.goto(f"/admin/map/?claim={claim['id']}")
    assert first.value.json()["claimed"] is None
    assert comes_true(lambda: len(pixels(page, "#chart", BAND_BLUE)) > 200)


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
    expect(page.get_by_text("/api/v1/alerts/").first).to_be_visible()

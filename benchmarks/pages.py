"""Times the claims map in a real browser, and the requests behind it, on a synthetic register."""

import argparse
import shutil
import time

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.live import live_service, run, spread, tile_at, wait_for
from benchmarks.synthetic_register import synthetic_claims, write_files
from parcelwatch.claims.season import SeasonClaims
from tests.harness.service import Installation

USERNAME, PASSWORD = "inspector", "a long benchmark password"
LOADS, CASES, REQUESTS = 5, 20, 20
ZOOMS = (0, 6, 8, 9, 10, 11, 12, 13, 14)

# Both clocks run in the page, so that talking to the browser is not timed.
WATCH_LOADING = """
    new MutationObserver(() => {
        if (document.querySelector("#queue button")) window.queueMs ??= performance.now();
        if (window.askedForTiles && document.querySelector("#map[aria-busy=false]")) {
            window.mapMs ??= performance.now();
        }
    }).observe(document, { subtree: true, childList: true, attributes: true });
    const post = Worker.prototype.postMessage;  // MapLibre fetches tiles in its workers
    Worker.prototype.postMessage = function (message, ...rest) {
        if (message?.data?.request?.url?.includes("/tiles/claims/")) window.askedForTiles = true;
        return post.call(this, message, ...rest);
    };
"""
OPEN_CASE = """(place) => new Promise((resolve) => {
    const start = performance.now();
    const watcher = new MutationObserver(() => {
        watcher.disconnect();
        requestAnimationFrame(() => resolve(performance.now() - start));
    });
    watcher.observe(document.getElementById("case-title"), { childList: true });
    document.querySelectorAll("#queue button")[place].click();
})"""


def fill(service: Installation, count: int) -> SeasonClaims:
    from core.actors import Actor, Role
    from core.members import set_role
    from core.models import Job, Organisation, Pending, User

    claims = synthetic_claims(count)
    parcels, signals = write_files(claims, service.home.parent)
    run(service, "import", "parcels", parcels, "--org", "a", "--season", 2024)
    run(service, "import", "signals", signals, "--org", "a")
    wait_for(lambda: not Job.objects.unfinished().exists() and not Pending.objects.exists(), 0.5)
    actor = Actor.operator(Organisation.objects.get())
    set_role(actor, User.objects.create_user(USERNAME, password=PASSWORD), Role.INSPECTOR)
    return claims


def time_requests(service: Installation, claims: SeasonClaims) -> None:
    """One client. Tiles are those around parcels drawn at random, so crowded ones count most."""
    key = run(service, "key", "create", "--org", "a", "--role", "inspector")
    headers = {"Authorization": f"Bearer {key}"}
    with httpx.Client(base_url=service.url, headers=headers, trust_env=False, timeout=60) as client:
        queue = "/api/v1/claims/?season=2024&status=doubtful&page_size=50"
        cases = client.get(queue).json()["results"][:REQUESTS]
        places = np.random.default_rng(0).choice(len(claims), REQUESTS)
        requests = {
            "Summary": ["/api/v1/seasons/2024/summary/"] * REQUESTS,
            "Queue": [queue] * REQUESTS,
            "Evidence": [f"/api/v1/claims/{case['id']}/evidence/" for case in cases],
        }
        for zoom in ZOOMS:
            tiles = [tile_at(zoom, claims.longitude[at], claims.latitude[at]) for at in places]
            requests[f"Tile at zoom {zoom}"] = [
                f"/tiles/claims/{tile}.mvt?season=2024" for tile in tiles
            ]
        for name, paths in requests.items():
            answers = [client.get(path).raise_for_status() for path in paths]
            print(f"{name}: {spread([answer.elapsed.total_seconds() for answer in answers])}")


def time_browser(service: Installation) -> None:
    """Scripts come from the browser's cache, as on any day but the first. WebGL is in software."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]
        )
        page = browser.new_page(
            base_url=service.url, viewport={"width": 1400, "height": 850}, reduced_motion="reduce"
        )
        page.add_init_script(WATCH_LOADING)
        page.goto("/admin/map/")
        page.get_by_label("Username").fill(USERNAME)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()

        def loaded_s() -> list[float]:
            while not all(found := page.evaluate("[window.queueMs, window.mapMs]")):
                time.sleep(0.2)
            return [ms / 1000 for ms in found]

        page.wait_for_url("/admin/map/")
        print(f"Map drawn, first visit: {1000 * max(loaded_s()):.0f} ms")
        loads = []
        for _ in range(LOADS):
            page.goto("/admin/map/")
            loads.append(loaded_s())
        print(f"Queue shown: {spread([queue_s for queue_s, _ in loads])}")
        print(f"Map drawn: {spread([max(load) for load in loads])}")
        opened_s = []
        for place in range(min(CASES, page.locator("#queue button").count())):
            opened_s.append(page.evaluate(OPEN_CASE, place) / 1000)
            page.wait_for_selector("#map[aria-busy=false]")
        print(f"Next case: {spread(opened_s)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parcels", type=int, default=100_000)
    count = parser.parse_args().parcels
    with live_service() as service:
        print(f"{count:,} synthetic parcels")
        time_requests(service, fill(service, count))
        time_browser(service)


if __name__ == "__main__":
    main()

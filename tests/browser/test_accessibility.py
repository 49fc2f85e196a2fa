"""axe-core on every page. `npm ci` fetches it from the lock file; it is never shipped."""

import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

ROOT = Path(__file__).parents[2]
FARMER = "accessible"
PHONE = {"width": 360, "height": 740}
SERIOUS_FINDINGS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.slice(0, 3).map(({ target }) => `${id}: ${target}`));
}"""


@pytest.fixture(scope="module")
def axe_source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    for manifest in "package.json", "package-lock.json":
        shutil.copy(ROOT / manifest, folder)
    install = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run(install, cwd=folder, check=True)
    return (folder / "node_modules/axe-core/axe.min.js").read_text()


@pytest.fixture
def pages_with_an_id(api):
    place = {"name": "Accessible", "longitude": 12.6, "latitude": 48.7, "timezone": "UTC"}
    kinds = "stations", "probes"
    devices = [f"{kind}/{api.post(f'{kind}/', json=place).json()['id']}/" for kind in kinds]
    claim = api.get("claims/?status=doubtful").json()["results"][0]["id"]
    fitting = api.get("claims/?status=consistent").json()["results"][-1]["id"]
    review = api.post("reviews/", json={"claim": fitting, "decision": "confirmed"}).json()["id"]
    yield [
        f"/admin/map/?claim={claim}",
        f"/admin/reviews/{review}/report/",
        *(f"/admin/{device}" for device in devices),
    ]
    for device in devices:
        api.patch(device, json={"active": False}).raise_for_status()


@pytest.fixture
def farmers_invitation(api):
    holding = api.get("holdings/").json()["results"][0]["id"]
    invitation = api.post("invitations/", json={"role": "farmer", "holding": holding}).json()
    yield urlsplit(invitation["link"]).path
    for member in api.get("members/?role=farmer").json()["results"]:
        if member["username"] == FARMER:
            api.delete(f"members/{member['id']}/").raise_for_status()


def test_no_page_has_a_serious_finding(log_in, axe_source, pages_with_an_id, farmers_invitation):
    page = log_in("admin", "/admin/", refusal=404)  # a new station has no forecast
    findings = []

    def check():
        page.wait_for_load_state("networkidle")
        page.evaluate(axe_source)
        findings.extend(f"{page.url} {found}" for found in page.evaluate(SERIOUS_FINDINGS))

    page.wait_for_selector(".tiles")
    links = page.locator(".topbar nav a, .tiles a").evaluate_all("as => as.map(a => a.pathname)")
    # The lists of records share one template, so one list and one form stand for them.
    own_pages = [link for link in dict.fromkeys(links) if link.count("/") <= 3]
    assert {"/admin/map/", "/admin/members/"} <= set(own_pages)
    records = ["/admin/parcels/claim/", "/admin/core/membership/add/"]
    for path in [*own_pages, *records, *pages_with_an_id]:
        assert page.goto(path).ok, path
        check()

    page.set_viewport_size(PHONE)
    page.goto("/admin/members/")
    page.get_by_role("button", name="Menu").click()
    check()
    page.context.clear_cookies()
    page.goto("/admin/login/")
    check()
    page.goto(farmers_invitation)
    check()
    page.get_by_label("Username").fill(FARMER)
    for field in page.get_by_label("Password").all():
        field.fill("a long test password")
    page.get_by_role("button", name="Join").click()
    page.wait_for_url("/field/")
    check()
    assert not findings, "\n".join(findings)

"""The attribute manager, by REST. The parcels and their weather are synthetic."""

from datetime import timedelta

import pandas as pd
import pytest
from django.contrib.gis.geos import Point
from django.utils import timezone

from core.actors import Role
from core.models import AuditEntry
from sensors.models import Device, Risk, RustScheme
from sensors.readings import store_readings
from tests.harness.agency import Agency, rows
from tests.harness.farmland import register

URL = "/api/v1/rust-schemes/"
HEAT = {"key": "heat", "name": "Heat", "group": "weather", "variable": "mean_temperature"}
HEAT |= {"window": 5, "operator": ">", "threshold": 20, "step": 0.1}


@pytest.fixture
def admin(empty):
    return empty.client(Role.ADMIN)


@pytest.fixture
def rated(empty, admin):
    """Three plots of 5, 20 and 40 % shade, with 72 mm of daytime rain in 30 days."""
    empty.load("parcels", register().iloc[:3].assign(crop="coffee"))
    station = Device.objects.create(
        organisation=empty.organisation,
        kind="station",
        name="Mast",
        location=Point(11, 48),
        timezone="UTC",
    )
    times = pd.date_range(timezone.now() - timedelta(35), timezone.now(), freq="h").floor("h")
    weather = {
        "time": times,
        "air_temperature": 18 + times.hour / 4,
        "relative_humidity": 60.0 + times.hour,
        "precipitation": (times.hour == 12) * 2.4,
    }
    store_readings(station, pd.DataFrame(weather))
    for parcel, shade in zip(rows(admin, "/api/v1/parcels/"), (5, 20, 40), strict=True):
        site = {"rust_values": {"density": 5000, "shade": shade, "ph": 6}}
        answer = admin.patch(f"/api/v1/parcels/{parcel['id']}/site/", site, format="json")
        assert answer.status_code == 200
    empty.work()
    assert levels() == [(0, 0), (0, 0), (1, 0)]
    return empty


def levels():
    risks = Risk.objects.current().filter(kind="rust").order_by("parcel__parcel_id")
    return [(risk.details["level_high"], risk.details["version"]) for risk in risks]


def draft(client, **changes):
    current = client.get(f"{URL}current/").json()
    attributes = [each | changes.get(each["key"], {}) for each in current["attributes"]]
    return {"attributes": attributes, "based_on": current["version"]}


def post(client, body, path=""):
    return client.post(URL + path, body, format="json")


def book(*entries):
    return {"codebook": [{"word": word, "level": level} for word, level in entries]}


@pytest.mark.parametrize(
    ("changes", "counts", "expected"),
    [
        ({"sl": {"threshold": 10}}, (1, 1, 0), [0, 1, 1]),
        ({"sl": {"enabled": False}}, (1, 0, 1), [0, 0, 0]),
        ({"pmr": {"threshold": 50}}, (3, 3, 0), [1, 1, 2]),
    ],
)
def test_the_preview_foretells_the_new_assessment(rated, admin, changes, counts, expected):
    body = draft(admin, **changes)
    effect = post(admin, body, "preview/").json()["effect"]
    assert (effect["changed"], effect["raised"], effect["lowered"]) == counts
    assert (effect["parcels"], effect["undetermined"], RustScheme.objects.count()) == (3, 0, 0)
    assert post(admin, body).status_code == 201
    rated.work()
    assert levels() == [(level, 1) for level in expected]


def test_the_preview_does_not_take_a_gap_for_dry_weather(rated, admin):
    risk = Risk.objects.current().filter(kind="rust").first()
    risk.details["bits"][3]["highest"] = None
    risk.save()
    effect = post(admin, draft(admin, pmr={"threshold": 100}), "preview/").json()["effect"]
    assert (effect["undetermined"], effect["changed"]) == (1, 0)


def test_the_preview_says_what_stored_values_cannot_tell(rated, admin):
    body = draft(admin, pnri={"window": 9})
    body["attributes"].append(HEAT)
    effect = post(admin, body, "preview/").json()["effect"]
    assert (effect["undetermined"], effect["unmeasured"]) == (3, ["Heat", "Rainy nights"])


def test_versions_are_audited_and_restored_and_a_stale_save_conflicts(admin):
    default = admin.get(f"{URL}0/").json()
    assert (len(default["codebook"]), default["least_distance"]) == (64, 1)
    body = draft(admin, sl={"threshold": 30}) | book(("000000", 0), ("110100", 2), ("111111", 5))
    saved = post(admin, body | {"note": "Sparse"}).json()
    assert (saved["version"], saved["least_distance"], saved["is_proposed"]) == (1, 3, False)
    shade, acidity = saved["machines"][1:3]
    assert (shade["centre"], shade["w"], acidity["w"]) == pytest.approx((30.05, 2, -2), abs=0.01)
    entry = AuditEntry.objects.get(action="rust_scheme.activated")
    assert [side["attributes"][1]["threshold"] for side in (entry.before, entry.after)] == [25, 30]
    assert post(admin, body).status_code == 409
    assert post(admin, default | {"based_on": 1}).status_code == 201
    assert admin.get(f"{URL}current/").json()["attributes"] == default["attributes"]
    assert admin.get(f"{URL}1/").json() == saved
    assert [(row["version"], row["note"]) for row in rows(admin, URL)] == [(2, ""), (1, "Sparse")]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (book(("000000", 0), ("000000", 5)), "cannot separate"),
        (book(("000000", 2), ("111111", 2)), "two different levels"),
        (book(), "two different levels"),
        (book(("000000", 0), ("111", 5)), "must have 6 bits"),
        ({"attributes": []}, "1 to 12"),
        ({"attributes": [HEAT | {"threshold": "NaN"}]}, "threshold"),
    ],
)
def test_a_bad_scheme_is_refused_with_its_cause(admin, change, cause):
    for path in "", "preview/":
        answer = post(admin, draft(admin) | change, path)
        assert answer.status_code == 400
        assert cause in answer.json()["detail"]
    assert not RustScheme.objects.exists()


def test_other_roles_only_read_and_other_organisations_see_nothing(empty, admin):
    empty.load("parcels", register().iloc[:1])
    post(admin, draft(admin))
    farmer = empty.client(Role.FARMER, holding="North")
    for client in empty.client(), empty.client(Role.ADVISER), farmer:
        assert draft(client)["based_on"] == 1
        assert {post(client, draft(client), path).status_code for path in ("", "preview/")} == {403}
    assert [bool(rows(client, URL)[0]["created_by"]) for client in (admin, farmer)] == [True, False]
    stranger = Agency("other").client(Role.ADMIN)
    assert (rows(stranger, URL), draft(stranger)["based_on"]) == ([], 0)
    assert stranger.get(f"{URL}1/").status_code == 404

import json
from datetime import UTC, datetime, timedelta

import mapbox_vector_tile
import pytest
from django.utils import timezone

from core.actors import Role
from parcels.models import ClaimVersion, Parcel
from sensors.devices import create_device
from sensors.models import Level, Risk
from sensors.risks import Assessed, store_risks
from tests.harness.agency import Agency
from tests.harness.farmland import PARCELS, register


def square(west, south, side=0.001):
    east, north = west + side, south + side
    ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    return {"type": "Polygon", "coordinates": [ring]}


@pytest.fixture
def farm(empty):
    empty.load("parcels", register())
    empty.ids = dict(Parcel.objects.values_list("parcel_id", "pk"))
    return empty


def rate(farm, kind, level, names, device=None):
    fresh = timezone.now() + timedelta(hours=1)
    rows = [
        Assessed(farm.ids[name], level, "rust.low", {}, {}, device, valid_until=fresh)
        for name in names
    ]
    store_risks(farm.organisation.pk, kind, rows)


def levels(client, **asked):
    """As the list gives them, and the tiles must agree."""
    found = client.get("/api/v1/risks/", asked).json()["results"]
    listed = {row["parcel_id"]: row["level"] for row in found}
    assert len(listed) == len(found)
    assert drawn(client, **asked) == listed
    return listed


def drawn(client, layer="risks", **asked):
    tile = mapbox_vector_tile.decode(client.get("/tiles/risks/11/1086/711.mvt", asked).content)
    features = [each["properties"] for each in tile.get(layer, {"features": []})["features"]]
    return {each["parcel_id"]: each["level"] for each in features}


def test_by_polygon_radius_and_crop(farm):
    rate(farm, "frost", Level.ALERT, farm.ids)
    client = farm.client()
    assert set(levels(client, polygon=json.dumps(square(11.0015, 48, 0.0018)))) == {"000", "001"}
    # From this corner, 010 is 222 m north and 001 is 224 m east.
    assert set(levels(client, near="11,48", radius_m=220)) == {"000"}
    assert set(levels(client, near="11,48", radius_m=226)) == {"000", "001", "010"}
    assert set(levels(client, near="11,48", radius_m=226, crop="MAIZE")) == {"001"}
    for bad in (
        {"near": "11,48"},
        {"near": "nan,48", "radius_m": 5},
        {"near": "11,48", "radius_m": -1},
        {"polygon": "{"},
        {"polygon": "null"},
        {"date": "2999-01-01"},
        {"date": "2024-01-01", "timezone": "Mars"},
    ):
        for url in "/api/v1/risks/", "/api/v1/risks/attention/", "/tiles/risks/0/0/0.mvt":
            assert client.get(url, bad).status_code == 400, (url, bad)


def test_a_day_shows_its_worst_level_and_none_for_stale_time(farm):
    def at(day, hour=0):
        return datetime(2024, 4, day, hour, tzinfo=UTC)

    for name, level, since, until, valid_until in [
        ("000", Level.NONE, at(1), at(2, 3), at(2, 4)),
        ("000", Level.ALARM, at(2, 3), at(2, 6), at(2, 7)),
        ("000", Level.NONE, at(2, 6), None, at(4, 12)),
        ("001", Level.ALERT, at(1), None, at(2, 12)),
    ]:
        Risk.objects.create(
            organisation=farm.organisation,
            parcel_id=farm.ids[name],
            kind="frost",
            level=level,
            since=since,
            until=until,
            valid_until=valid_until,
            wording="rust.low",
            facts={},
            details={},
        )
    client = farm.client()
    assert levels(client, date="2024-03-31") == {}
    assert levels(client, date="2024-04-01") == {"000": "none", "001": "alert"}
    assert levels(client, date="2024-04-01", timezone="America/Lima")["000"] == "alarm"
    assert levels(client, date="2024-04-02") == {"000": "alarm", "001": "alert"}
    assert levels(client, date="2024-04-02", level="none") == {}
    assert levels(client, date="2024-04-03") == {"000": "none", "001": "unknown"}
    assert levels(client, date="2024-04-04") == {"000": "unknown", "001": "unknown"}

    rate(farm, "frost", Level.ALERT, ["001"])  # the same level, after a gap
    assert levels(client, date="2024-04-03")["001"] == "unknown"


def test_attention_groups_by_source_and_the_map_shows_the_worst_kind(farm):
    place = {"longitude": 11, "latitude": 48, "timezone": "UTC"}
    mast = create_device(farm.actor, "station", name="Mast", **place)
    rate(farm, "frost", Level.WATCH, list(farm.ids)[:50], mast.pk)
    rate(farm, "rust", Level.ALERT, ["000"])
    rate(farm, "rust", Level.NONE, ["001", "060", "061"])
    rate(farm, "soil_water", Level.UNKNOWN, ["060"])
    client = farm.client()
    found = client.get("/api/v1/risks/attention/").json()
    groups = [(each["example"]["level"], each["parcels"]) for each in found["groups"]]
    assert groups == [("alert", 1), ("watch", 50), ("unknown", 1)]
    assert [each["name"] for each in found["sensors"]] == ["Mast"]
    assert found["unrated"] == len(drawn(client, "unrated", unrated=True)) == PARCELS - 52
    worst = drawn(client)
    shown = [worst[name] for name in ("000", "001", "060", "061")]
    assert shown == ["alert", "watch", "unknown", "none"]

    own = farm.client(Role.FARMER, "North").get("/api/v1/risks/attention/").json()
    assert ([each["parcels"] for each in own["groups"]], own["unrated"]) == ([1, 10], 0)
    stranger = Agency("other").client()
    assert not any(stranger.get("/api/v1/risks/attention/").json().values())
    assert drawn(stranger, "unrated", unrated=True) == {}


def test_staff_draw_and_redraw_a_parcel_in_an_empty_organisation(empty):
    client, url = empty.client(Role.ADVISER), "/api/v1/parcels/"
    new = {"parcel_id": "Top", "crop": "apple", "geometry": square(11, 48)}
    made = client.post(url, new, format="json")
    assert made.status_code == 201, made.content
    assert (made.json()["season"], made.json()["crop"]) == (timezone.localdate().year, "apple")
    assert made.json()["area_ha"] == pytest.approx(0.83, abs=0.01)
    assert client.post(url, new, format="json").status_code == 409
    for bad in {"altitude_m": 99_000}, {"season": 2099}, {"geometry": square(11, 48, 0)}:
        assert client.post(url, new | {"parcel_id": "B"} | bad, format="json").status_code == 400

    own, larger = made["Location"], {"geometry": square(11, 48, 0.002)}
    empty.client().patch(f"/api/v1/claims/{made.json()['id']}/", {"crop": "pear"})
    assert Agency("other").client().patch(own, larger, format="json").status_code == 404
    assert empty.client(read_only=True).patch(own, larger, format="json").status_code == 403
    assert client.patch(own, {"crop": "plum"}, format="json").status_code == 400
    changed = client.patch(own, larger, format="json").json()
    assert (changed["crop"], round(changed["area_ha"], 1), changed["warnings"]) == ("pear", 3.3, [])
    assert client.patch(own, {"altitude_m": 500}, format="json").json()["altitude_m"] == 500
    kept = [version.former_geometry is not None for version in ClaimVersion.objects.all()]
    assert kept == [False, False, True]

    bare = client.post(url, {"parcel_id": "Bare", "geometry": square(11.1, 48)}, format="json")
    assert (bare.status_code, bare.json()["crop"]) == (201, "")

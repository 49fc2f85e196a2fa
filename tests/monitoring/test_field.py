import pytest
from rest_framework.test import APIClient

from core.actors import Role
from tests.harness.agency import Agency
from tests.harness.alerting import member
from tests.harness.grower import Farm


@pytest.fixture
def farm(db):
    return Farm()


def test_the_state_is_one_holdings_and_a_late_acknowledgement_spares_a_worsening(farm):
    north, south = (farm.client(Role.FARMER, holding=name) for name in ("North", "South"))
    state = north.get("/api/v1/field/").json()
    assert len(state["parcels"]) == 10
    assert state["parcels"][0]["risks"][0]["distance_m"] == 1200
    assert sorted(alert["kind"] for alert in state["alerts"]) == ["frost", "notice"]
    other = south.get("/api/v1/field/").json()
    assert other["alerts"] == other["stations"] == []
    assert farm.client(Role.ADVISER).get("/api/v1/field/").status_code == 403

    model = f"/api/v1/stations/{state['stations'][0]['id']}/condensed-model/"
    assert north.get(model).json()["model"] == farm.station.frost_model.condensed
    assert Agency("other").client().get(model).status_code == 404

    frost = next(alert for alert in state["alerts"] if alert["kind"] == "frost")
    url = f"/api/v1/field/alerts/{frost['id']}/acknowledge/"
    assert south.post(url, frost["seen"]).status_code == 404
    farm.worsen(phase=1)
    assert north.post(url, frost["seen"]).status_code == 409
    assert north.post(url, frost["seen"] | {"peak_phase": 1}).json()["state"] == "acknowledged"


def test_a_farmers_login_leads_to_the_page_and_logout_clears_it(farm):
    client = APIClient(enforce_csrf_checks=True)
    client.force_login(member(farm, "grower", Role.FARMER, "North"))
    assert client.get("/").url == "/field/"
    assert client.get("/?claim=1").url == "/admin/map/?claim=1"
    token = client.get("/api/v1/field/").json()["csrf_token"]
    assert client.post("/admin/logout/").status_code == 403
    left = client.post("/admin/logout/", headers={"X-CSRFToken": token})
    assert left["Clear-Site-Data"] == '"storage"'
    assert client.get("/api/v1/field/").status_code == 401

    client.force_login(member(farm))
    assert client.get("/").url == "/admin/map/"
    left = client.post("/admin/logout/", headers={"X-CSRFToken": token})
    assert (left.status_code, left.get("Clear-Site-Data")) == (200, None)

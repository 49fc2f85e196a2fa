from datetime import date

import pytest

from core.actors import Role
from core.members import set_role
from core.models import User
from parcels.crop_groups import set_groups
from parcels.models import Season
from parcelwatch.claims.settings import Settings
from parcelwatch.crop_study import CropStudy
from parcelwatch.inputs import read_seasons
from tests.harness.agency import Agency
from tests.harness.farmland import UNSEEN, WRONG, register, signals

SEPARABILITY = "/api/v1/seasons/2024/separability/"


def distances(agency, parcel_id):
    return agency.client().get(f"/api/v1/claims/{agency.claim(parcel_id)['id']}/distances/").json()


def study(parcels, until=None):
    return CropStudy.of(read_seasons(parcels, signals())[0], Settings(), until)


def test_the_matrix_is_the_librarys(agency):
    found, expected = agency.client(Role.ADVISER).get(SEPARABILITY).json(), study(register())
    assert found["run"] == agency.claim(WRONG)["run"]
    assert found["crops"] == ["maize", "wheat"]
    assert found["counts"] == [[38, 38], [41, 41]]
    assert found["auc"][1] == [round(expected.separability.auc[1, 0], 3), None]
    assert [len(violin["roc"]) for violin in found["violins"]] == [0, 15, 15, 0]


def test_an_unscored_season_has_no_matrix_and_no_distances(empty):
    empty.load("parcels", register())
    assert empty.client().get(SEPARABILITY).status_code == 404
    assert distances(empty, WRONG) == {"crop": "wheat", "euclidean": [], "dtw": []}


@pytest.mark.parametrize("stretch", [1, 60])
def test_distances_are_the_librarys_in_dense_and_sparse_land(empty, stretch):
    parcels = register()
    parcels.geometry = parcels.geometry.scale(stretch, stretch, origin=(11, 48))
    empty.scored(parcels)
    Agency("other").scored(parcels)
    found, expected = distances(empty, WRONG), study(parcels).parcel_distances(WRONG)
    assert (found["euclidean"], found["dtw"]) == (expected["euclidean"], expected["dtw"])
    assert [violin["crop"] for violin in found["dtw"]] == ["maize", "wheat"]
    assert distances(empty, UNSEEN)["dtw"] == []


def test_distances_follow_the_runs_last_day_and_the_groups(agency):
    agency.client().post("/api/v1/runs/", {"season": 2024, "until": "2024-07-01"})
    agency.work()
    early = study(register(), date(2024, 7, 1)).parcel_distances(WRONG)
    assert distances(agency, WRONG)["euclidean"] == early["euclidean"]
    set_groups(agency.actor, Season.objects.get(), {"wheat": "grain", "maize": "grain"})
    found = distances(agency, WRONG)
    assert [found["crop"], *(violin["crop"] for violin in found["dtw"])] == ["grain", "grain"]


def test_a_farmer_is_shown_none_of_it(agency, client):
    farmer = agency.client(Role.FARMER, holding="North")
    for url in SEPARABILITY, f"/api/v1/claims/{agency.claim(WRONG)['id']}/distances/":
        assert farmer.get(url).status_code == 403
    user = User.objects.create_user("farmer")
    set_role(agency.actor, user, Role.FARMER, agency.organisation.holdings.get(name="North"))
    client.force_login(user)
    assert client.get("/admin/crops/").status_code == 403
    shown = client.get("/admin/map/").text
    assert "/admin/crops/" not in shown
    assert "Distances to neighbours" not in shown


def test_the_page_without_seasons_and_with_an_unknown_one(empty, client):
    user = User.objects.create_user("inspector")
    set_role(empty.actor, user, Role.INSPECTOR)
    client.force_login(user)
    assert "No parcels yet" in client.get("/admin/crops/").text
    assert client.get("/admin/crops/?season=1999").status_code == 404

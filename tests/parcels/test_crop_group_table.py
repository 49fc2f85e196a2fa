import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from core.actors import Role
from core.members import set_role
from core.models import AuditEntry, User
from parcels.models import CropMapping, Run
from tests.harness.agency import Agency, rows
from tests.harness.farmland import register

URL = "/api/v1/seasons/2024/crop-groups/"
PAGE = "/admin/crop-groups/"


@pytest.fixture
def declared(empty):
    empty.load("parcels", register())
    return empty


def edit(client, groups, url=URL):
    return client.post(url, {"groups": groups}, format="json")


def upload(client, text, **more):
    return client.post(f"{URL}upload/", {"file": csv_file(text), **more})


def csv_file(text):
    return SimpleUploadedFile("ours.csv", text.encode())


def table(client, query=""):
    return [tuple(row.values()) for row in rows(client, URL + query)]


def test_an_edit_is_listed_audited_and_scored(agency):
    client = agency.client()
    answer = edit(client, {"WHEAT": "cereal", "rye": "Cereal"}).json()
    assert (answer["added"], Run.objects.get(pk=answer["run"]).state) == (2, "queued")
    assert table(client) == [("maize", 39, None), ("wheat", 41, "cereal"), ("rye", 0, "cereal")]
    assert table(client, "?unmapped=true") == [("maize", 39, None)]
    assert edit(client, {"rye": None, "oats": None}).json()["removed"] == 1
    entry = AuditEntry.objects.latest("pk")
    assert (entry.action, entry.before) == ("crop_groups.changed", {"groups": {"rye": "cereal"}})
    assert table(client, "?unmapped=false") == [("wheat", 41, "cereal")]


def test_an_import_names_what_it_replaced_and_a_second_changes_nothing(agency):
    client = agency.client()
    edit(client, {"wheat": "grain", "rye": "grain"})
    text = "crop;group\nmaize;summer\nWheat;winter\noats;\n"
    first = upload(client, text).json()
    assert first["replaced"] == [{"crop": "wheat", "before": "grain", "after": "winter", "row": 3}]
    assert (first["added"], first["warnings"][0]["row"]) == (1, 4)
    assert ("rye", 0, "grain") in table(client)
    entries = AuditEntry.objects.count()
    again = upload(client, text).json()
    assert (again["unchanged"], again["run"], AuditEntry.objects.count()) == (2, None, entries)


def test_a_mapping_rolls_up_and_keeps_the_side_that_is_declared(declared):
    client = declared.client()
    mapping = "original_code,original_name,HCAT3_name,HCAT3_code\n1,Wheat,wheat,9901010000\n"
    hcat = csv_file("HCAT3_name,HCAT3_code\ngrain,9901000000\nwheat,9901010000\n")
    assert upload(client, mapping, hcat=hcat, hcat_level=2).status_code == 200
    assert table(client, "?unmapped=false") == [("wheat", 41, "grain")]


def test_zeros_are_ignored_only_where_the_register_does_not_use_them(empty):
    empty.load("parcels", register().assign(crop=["01", "1", "006", "006"] * 20))
    client = empty.client()
    edit(client, {"1": "a", "6": "b"})
    edit(client, {"01": "c", "06": "d"})
    assert table(client) == [("006", 40, "d"), ("01", 20, "c"), ("1", 20, "a")]


def test_bad_input_changes_nothing(declared):
    client = declared.client()
    for bad in {"": "a"}, {"a": ""}, {"a\0": "b"}, {"a" * 201: "b"}, {"a": "b", "A": "c"}, ["a"]:
        assert edit(client, bad).status_code == 400, bad
    refused = upload(client, "crop,group\nrye,a\noats,a\nrye,b\n")
    assert "ours.csv, row 4" in refused.json()["errors"][0]["detail"]
    assert client.post(f"{URL}copy/", {"source": 2024}).status_code == 400
    assert not CropMapping.objects.exists()


def test_a_download_runs_no_formula_and_uploads_unchanged(declared):
    client = declared.client()
    edit(client, {"=1+1": "@home", "wheat": 'a, "b"'})
    text = client.get(f"{URL}download/", headers={"Accept": "text/csv"}).text
    assert "'=1+1,0,'@home" in text
    answer = upload(client, text).json()
    assert (answer["added"], answer["replaced"], answer["unchanged"]) == (0, [], 2)


def test_a_copy_leaves_other_codes_and_the_source_alone(declared):
    declared.load("parcels", register(season=2023))
    client, earlier = declared.client(), URL.replace("2024", "2023")
    edit(client, {"wheat": "cereal"}, earlier)
    edit(client, {"wheat": "grain", "maize": "summer"})
    assert client.post(f"{URL}copy/", {"source": 2023}).json()["replaced"][0]["before"] == "grain"
    assert table(client) == [("wheat", 41, "cereal"), ("maize", 39, "summer")]
    assert [row["group"] for row in rows(client, earlier)] == [None, "cereal"]


def test_another_organisation_neither_reads_nor_writes(declared):
    owner, other = declared.client(), Agency("other")
    edit(owner, {"wheat": "cereal"})
    before = table(owner)
    other.load("parcels", register(season=2023))
    stranger = other.client(Role.ADMIN)
    for refused in (
        stranger.get(URL),
        stranger.get(f"{URL}download/"),
        edit(stranger, {"wheat": None}),
        upload(stranger, "crop,group\nwheat,x\n"),
        stranger.post(f"{URL}copy/", {"source": 2023}),
    ):
        assert refused.status_code == 404
    taken = stranger.post(f"{URL.replace('2024', '2023')}copy/", {"source": 2024})
    assert taken.json()["detail"] == "source: No such season."
    other.load("parcels", register())
    assert edit(stranger, {"wheat": "theirs"}).json()["added"] == 1
    assert table(owner) == before


def test_advisers_read_and_farmers_do_not(declared):
    adviser, farmer = declared.client(Role.ADVISER), declared.client(Role.FARMER, holding="North")
    assert (len(table(adviser)), table(farmer)) == (2, [])
    assert "wheat" not in farmer.get(f"{URL}download/").text
    assert APIClient().get(URL).status_code == 401
    for client in adviser, farmer, declared.client(Role.ADMIN, read_only=True):
        for action in "", "upload/", "copy/":
            assert client.post(URL + action).status_code == 403


@pytest.mark.parametrize("role", Role)
def test_the_page_follows_the_role(declared, client, role):
    Agency("other").load("parcels", register(season=2023))
    user, is_farmer = User.objects.create(username="someone"), role == Role.FARMER
    holding = declared.organisation.holdings.first() if is_farmer else None
    set_role(declared.actor, user, role, holding)
    client.force_login(user)
    page = client.get(PAGE)
    assert page.status_code == (403 if is_farmer else 200)
    assert (PAGE in client.get("/admin/").text) != is_farmer
    assert ("Upload a table" in page.text) == (role in (Role.ADMIN, Role.INSPECTOR))
    assert client.get(f"{PAGE}?season=2023").status_code == (403 if is_farmer else 404)

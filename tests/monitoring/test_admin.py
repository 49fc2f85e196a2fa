"""Every page of the admin site, tried by each role of one organisation beside another."""

import pytest
from django.contrib.gis.geos import Point, Polygon
from django.urls import reverse

from core.actors import Actor, Role
from core.admin.site import site
from core.keys import actor_for_key, create_key
from core.members import set_role
from core.models import ApiKey, AuditEntry, Holding, Membership, Organisation, User
from parcels.decisions import decide
from parcels.models import Claim, Extraction, Import, Parcel, Run, Season
from sensors.devices import create_device

pytestmark = pytest.mark.django_db

PASSWORD = "a long test password"
ADD_MEMBER = "/admin/core/membership/add/"
FOR_FARMERS = {"organisation", "holding", "season", "parcel", "claim", "device"}
FOR_ADVISERS = FOR_FARMERS | {"review", "run", "import", "extraction"}
READABLE = {
    Role.FARMER: FOR_FARMERS,
    Role.ADVISER: FOR_ADVISERS,
    Role.INSPECTOR: FOR_ADVISERS | {"auditentry"},
    Role.ADMIN: FOR_ADVISERS | {"auditentry", "membership", "apikey"},
}


def add_claim(season, name, geometry):
    holding = Holding.objects.create(organisation=season.organisation, name=f"{name} farm")
    parcel = Parcel.objects.create(
        season=season, parcel_id=name, holding=holding, geometry=geometry, longitude=0, latitude=0
    )
    claim = Claim.objects.create(parcel=parcel, crop=f"{name} crop")
    claim.versions.create(number=1, crop=claim.crop, declared_by=name)
    return claim


def populate(name, year):
    """One row of every kind, each of which gives its organisation away by name or by year."""
    organisation = Organisation.objects.create(slug=name, name=name)
    actor = Actor(organisation, Role.ADMIN, name)
    season = Season.objects.create(organisation=organisation, year=year)
    claim = add_claim(season, name, Polygon.from_bbox((0, 0, 0.02, 0.01)))
    add_claim(season, f"{name} neighbour", Point(0, 0))
    for role in Role:
        holding = claim.parcel.holding if role == Role.FARMER else None
        set_role(actor, User.objects.create(username=f"{name}-{role}"), role, holding)
    create_key(actor, Role.ADVISER, name=name)
    decide(actor, claim, "rejected", f"{name} remark")
    job = {"organisation": organisation, "requested_by": name}
    Run.objects.create(season=season, settings={"note": f"<i>{name}</i>"}, **job)
    report = [{"row": 7, "severity": "error", "cause": f"<i>{name}</i> is no crop"}]
    Import.objects.create(kind="parcels", file_name=name, report=report, **job)
    Extraction.objects.create(**job)
    create_device(actor, "station", name=name, longitude=0, latitude=0, timezone="UTC")
    return actor


@pytest.fixture
def ours():
    return populate("ours", 2016)


@pytest.fixture
def theirs():
    return populate("theirs", 1987)


@pytest.fixture
def as_user(client, ours, theirs):
    def log_in(username):
        client.force_login(User.objects.get(username=username))
        return client

    User.objects.create(username="root", is_superuser=True)
    return log_in


def address(model, view, *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{view}", args=args)


def last_audited(actor):
    return AuditEntry.objects.visible_to(actor).latest("pk")


@pytest.mark.parametrize("role", Role)
def test_each_role_reads_its_own_records_and_no_others(as_user, ours, theirs, role):
    client = as_user(f"ours-{role}")
    pages = [client.get("/admin/"), client.get("/admin/map/")]
    for model in site._registry:
        own, foreign = (model.objects.visible_to(by).earliest("pk") for by in (ours, theirs))
        expected = 200 if model._meta.model_name in READABLE[role] else 403
        for url in address(model, "changelist"), address(model, "change", own.pk):
            pages.append(client.get(url))
            assert pages[-1].status_code == expected, url
        pages.append(client.get(address(model, "add")))
        for view in "change", "history", "delete":
            refusal = client.get(address(model, view, foreign.pk))
            assert refusal.status_code in (302, 403, 404)
            pages.append(client.get(refusal.url) if refusal.status_code == 302 else refusal)
    relation = {"app_label": "core", "model_name": "membership", "field_name": "holding"}
    pages.append(client.get("/admin/autocomplete/", relation))

    shown = "".join(page.text for page in pages)
    assert "ours crop" in shown
    assert "theirs" not in shown
    assert ">1987<" not in shown
    assert "<i>" not in shown
    for for_staff in "ours neighbour", "ours remark", "is no crop":
        assert (for_staff in shown) == (role != Role.FARMER)


@pytest.mark.parametrize("role", Role)
def test_only_administrators_write_and_only_to_the_organisations_own_set_up(as_user, ours, role):
    client = as_user(f"ours-{role}")
    open_to_writes = {"add": set(), "change": set(), "delete": set()}
    for model in site._registry:
        row = model.objects.visible_to(ours).latest("pk")
        for view, models in open_to_writes.items():
            url = address(model, view, *([] if view == "add" else [row.pk]))
            if client.post(url).status_code != 403:
                models.add(model)
    expected = {
        "add": {Holding, Membership, ApiKey},
        "change": {Organisation, Holding, Membership},
        "delete": {Holding, Membership},
    }
    assert open_to_writes == (expected if role == Role.ADMIN else {v: set() for v in expected})


def test_members_log_in_without_being_staff_and_strangers_do_not(client, ours):
    for name in "member", "stranger":
        User.objects.create_user(name, password=PASSWORD)
    set_role(ours, User.objects.get(username="member"), Role.ADVISER)
    assert client.get("/admin/map/").url.startswith("/admin/login/")
    refused = client.post("/admin/login/", {"username": "stranger", "password": PASSWORD})
    assert "You belong to no organisation" in refused.text
    client.post("/admin/login/", {"username": "member", "password": PASSWORD})
    assert client.get("/", follow=True).request["PATH_INFO"] == "/admin/map/"


def test_an_administrator_adds_changes_and_removes_a_member(as_user, ours):
    client = as_user("ours-admin")
    form = {"username": "new", "role": "inspector", "is_superuser": "on"}
    assert "too short" in client.post(ADD_MEMBER, form).text
    client.post(ADD_MEMBER, form | {"password": PASSWORD})
    member = Membership.objects.visible_to(ours).get(user__username="new")
    assert member.user.check_password(PASSWORD)
    assert not member.user.is_superuser

    change = address(Membership, "change", member.pk)
    assert "A farmer needs a holding" in client.post(change, {"role": "farmer"}).text
    client.post(change, {"role": "adviser"})
    entry = last_audited(ours)
    assert (entry.before["role"], entry.after["role"]) == ("inspector", "adviser")

    client.post(address(Membership, "delete", member.pk), {"post": "yes"})
    assert last_audited(ours).action == "membership.deleted"
    assert not member.user.memberships.exists()


@pytest.mark.parametrize("username", ["theirs-admin", "THEIRS-admin", "root"])
def test_an_administrator_cannot_take_over_an_account(as_user, username):
    before = list(User.objects.values_list("password", "memberships").order_by("pk"))
    form = {"username": username, "password": PASSWORD, "role": "admin"}
    assert "This username is taken" in as_user("ours-admin").post(ADD_MEMBER, form).text
    assert list(User.objects.values_list("password", "memberships").order_by("pk")) == before


def test_an_administrator_cannot_demote_themselves(as_user):
    own = Membership.objects.get(user__username="ours-admin")
    answer = as_user("ours-admin").post(address(Membership, "change", own.pk), {"role": "adviser"})
    assert answer.status_code == 403


def test_a_grant_cannot_name_another_organisations_holding(as_user):
    holding = Holding.objects.get(name="theirs farm")
    form = {"username": "new", "password": PASSWORD, "role": "farmer", "holding": holding.pk}
    for model in Membership, ApiKey:
        answer = as_user("ours-admin").post(address(model, "add"), form)
        assert "Select a valid choice" in answer.text
        assert "theirs" not in answer.text


def test_a_key_is_shown_once_and_can_be_revoked(as_user, ours):
    client = as_user("ours-admin")
    key = client.post(address(ApiKey, "add"), {"role": "inspector"}).context["key"]
    assert actor_for_key(key.secret).organisation == ours.organisation
    assert key.secret not in client.get(address(ApiKey, "change", key.pk)).text

    revoke = {"action": "revoke", "_selected_action": ApiKey.objects.values_list("pk", flat=True)}
    client.post(address(ApiKey, "changelist"), revoke)
    assert actor_for_key(key.secret) is None
    assert ApiKey.objects.get(name="theirs").revoked_at is None


def test_a_holdings_name_is_unique_and_its_changes_are_in_its_history(as_user):
    client = as_user("ours-admin")
    assert "Another holding" in client.post(address(Holding, "add"), {"name": "ours farm"}).text
    client.post(address(Holding, "add"), {"name": "theirs farm"})
    holding = Holding.objects.latest("pk")
    client.post(address(Holding, "change", holding.pk), {"name": "renamed"})
    history = client.get(address(Holding, "history", holding.pk), follow=True)
    assert [(entry.before, entry.after) for entry in history.context["cl"].result_list] == [
        ({"name": "theirs farm"}, {"name": "renamed"}),
        (None, {"name": "theirs farm"}),
    ]


def test_only_members_switch_to_an_organisation(as_user, theirs):
    choice = {"organisation": theirs.organisation.pk, "next": "//example.org/"}
    assert as_user("ours-admin").post("/admin/switch/", choice).status_code == 404

    client = as_user("root")
    assert client.post("/admin/switch/", choice).url == "/admin/"
    client.post(ADD_MEMBER, {"username": "ours-admin", "role": "adviser"})

    client = as_user("ours-admin")
    client.post("/admin/switch/", choice)
    claims = client.get(address(Claim, "changelist")).text
    assert "theirs crop" in claims
    assert "ours crop" not in claims
    assert client.get(address(ApiKey, "changelist")).status_code == 403


def test_a_superuser_starts_the_first_organisation(client):
    client.force_login(User.objects.create(username="root", is_superuser=True))
    assert "There is no organisation yet" in client.get("/", follow=True).text
    client.post(address(Organisation, "add"), {"name": "First", "slug": "first"})
    assert AuditEntry.objects.get().action == "organisation.created"
    assert client.get("/admin/map/").status_code == 200


def test_the_content_policy_admits_only_the_base_maps_server(client, settings):
    def policy():
        return client.get("/admin/login/")["Content-Security-Policy"]

    assert "http" not in policy()
    assert "unsafe" not in policy()
    settings.BASEMAP_URL = "https://tiles.example.org/{z}/{x}/{y}.png?key=secret"
    assert "connect-src 'self' https://tiles.example.org;" in policy()

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from core.actors import Role
from core.invitations import Invitation
from core.members import set_role
from core.models import AuditEntry, Holding, Membership, User
from monitoring import checkup
from tests.harness.agency import Agency, rows

PASSWORD = "a long test password"


@pytest.fixture
def agency(db):
    return Agency("agency")


@pytest.fixture
def admin(agency):
    return agency.client(Role.ADMIN)


def invite(admin, **given):
    answer = admin.post("/api/v1/invitations/", {"role": "adviser"} | given, format="json")
    assert answer.status_code == 201, answer.content
    return answer.json()


def accept(issued, username="newcomer", **given):
    token = issued["link"].rpartition("/")[2]
    body = {"token": token, "username": username, "password": PASSWORD} | given
    return APIClient().post("/api/v1/invitations/accept/", body, format="json")


def test_an_invitation_is_mailed_and_works_once(agency, admin, settings, mailoutbox):
    assert not invite(admin, email="grower@example.org")["emailed"]
    settings.EMAIL_HOST = "localhost"
    farm = Holding.objects.create(organisation=agency.organisation, name="North")
    issued = invite(admin, email="grower@example.org", role="farmer", holding=farm.pk)
    assert issued["emailed"]
    assert [issued["link"] in mail.body for mail in mailoutbox] == [True]
    assert "too short" in accept(issued, password="x").json()["detail"]
    assert accept(issued).status_code == 204
    assert accept(issued, "second").status_code == 400
    (member,) = rows(admin, "/api/v1/members/")
    assert (member["email"], member["holding"]) == ("grower@example.org", farm.pk)
    assert AuditEntry.objects.get(action="invitation.accepted").actor == "newcomer"
    assert "link" not in rows(admin, "/api/v1/invitations/")[0]


def test_a_revoked_expired_or_mistyped_link_is_refused(admin, client):
    revoked, expired, cut_off = invite(admin), invite(admin), invite(admin)
    assert admin.delete(f"/api/v1/invitations/{revoked['id']}/").status_code == 204
    Invitation.objects.filter(pk=expired["id"]).update(expires_at=timezone.now())
    cut_off["link"] = cut_off["link"][:-3]
    for issued in revoked, expired, cut_off:
        assert accept(issued).status_code == 400
        assert client.get(issued["link"]).status_code == 410
    assert not User.objects.exists()


def test_an_account_joins_with_its_password_and_keeps_its_role(admin):
    User.objects.create_user("known", password=PASSWORD)
    first, second = invite(admin), invite(admin, role="admin")
    assert accept(first, "Known").status_code == 400
    assert accept(first, "known", has_account=True, password="wrong").status_code == 400
    assert accept(first, "known", has_account=True).status_code == 204
    assert "already a member" in accept(second, "known", has_account=True).json()["detail"]
    assert Membership.objects.get().role == Role.ADVISER
    assert accept(second).status_code == 204


def test_the_last_administrator_stays(agency, admin, client):
    first = set_role(agency.actor, User.objects.create(username="first"), Role.ADMIN)
    url = f"/api/v1/members/{first.pk}/"
    for refused in admin.delete(url), admin.patch(url, {"role": "adviser"}):
        assert "last administrator" in refused.json()["detail"]
    client.force_login(User.objects.create(username="root", is_superuser=True))
    for action in "change", "delete":
        page = client.post(f"/admin/core/membership/{first.pk}/{action}/", {"role": "adviser"})
        assert "last administrator" in page.text
    set_role(agency.actor, User.objects.create(username="second"), Role.ADMIN)
    assert admin.patch(url, {"role": "farmer"}).status_code == 400
    assert admin.patch(url, {"role": "adviser"}).json()["role"] == "adviser"
    assert admin.delete(url).status_code == 204
    assert [row["username"] for row in rows(admin, "/api/v1/members/")] == ["second"]


@pytest.mark.parametrize(("role", "status"), [(None, 400), ("adviser", 400), ("admin", 204)])
def test_invitations_end_with_their_administrator(agency, admin, role, status):
    set_role(agency.actor, User.objects.create(username="staying"), Role.ADMIN)
    member = set_role(agency.actor, User.objects.create(username="leaving"), Role.ADMIN)
    session = APIClient()
    session.force_login(member.user)
    theirs, another = invite(session, role="admin"), invite(admin)
    url = f"/api/v1/members/{member.pk}/"
    assert (admin.patch(url, {"role": role}) if role else admin.delete(url)).status_code < 300
    assert accept(theirs).status_code == status
    assert accept(another, "second").status_code == 204


def new_key(maker):
    key = maker.post("/api/v1/keys/", {"role": "admin"}).json()
    return APIClient(headers={"Authorization": f"Bearer {key['secret']}"}), key["id"]


def may_grant(holder):
    return holder.post("/api/v1/invitations/", {"role": "admin"}).status_code == 201


def test_keys_outlive_their_maker_but_grant_nothing_until_kept(agency, admin, client):
    staying = set_role(agency.actor, User.objects.create(username="staying"), Role.ADMIN)
    leaving = set_role(agency.actor, User.objects.create(username="leaving"), Role.ADMIN)
    session = APIClient()
    session.force_login(leaving.user)
    first, first_id = new_key(session)
    second, second_id = new_key(first)
    assert second.delete(f"/api/v1/keys/{first_id}/").status_code == 204
    issued = invite(second)  # Rotating a key has cost it nothing.

    client.force_login(staying.user)
    page = client.post(f"/admin/core/membership/{leaving.pk}/delete/", {"post": 1}, follow=True)
    for shown in page, client.get("/admin/members/"):
        assert "their maker is gone" in shown.text
    assert len(list(checkup.orphaned_keys())) == 1
    assert accept(issued).status_code == 400
    assert second.get(f"/api/v1/keys/{second_id}/").json()["orphaned_at"]
    member = f"/api/v1/members/{staying.pk}/"
    for refused in (
        second.post("/api/v1/keys/", {"role": "admin"}),
        second.delete(f"/api/v1/keys/{first_id}/"),
        second.patch(member, {"role": "admin"}),
        second.delete(member),
    ):
        assert "maker is gone" in refused.json()["detail"]
    assert (may_grant(second), may_grant(admin)) == (False, True)

    client.post("/admin/core/apikey/", {"action": "keep", "_selected_action": second_id})
    assert second.get(f"/api/v1/keys/{second_id}/").json()["made_by"] == "staying"
    assert may_grant(second)
    assert not list(checkup.orphaned_keys())


@pytest.mark.parametrize("by_itself", [False, True])
def test_a_revoked_key_ends_its_invitations_and_orphans_its_keys(admin, by_itself):
    first, first_id = new_key(admin)
    issued, (second, _) = invite(first), new_key(first)
    assert (first if by_itself else admin).delete(f"/api/v1/keys/{first_id}/").status_code == 204
    assert accept(issued).status_code == 400
    assert may_grant(second) == by_itself


def test_a_secret_is_shown_once_and_works_until_revoked(admin):
    key = admin.post("/api/v1/keys/", {"role": "adviser", "name": "GIS"}).json()
    holder = APIClient(headers={"Authorization": f"Bearer {key['secret']}"})
    assert holder.get("/api/v1/holdings/").status_code == 200
    assert not {"secret", "digest"} & set(admin.get(f"/api/v1/keys/{key['id']}/").json())
    assert admin.delete(f"/api/v1/keys/{key['id']}/").status_code == 204
    assert holder.get("/api/v1/holdings/").status_code == 401


def test_only_administrators_manage_access(agency, admin, client):
    issued, inspector = invite(admin), agency.client(Role.INSPECTOR)
    for url in "/api/v1/invitations/", "/api/v1/keys/":
        assert rows(inspector, url) == []
        for refused in inspector, agency.client(Role.ADMIN, read_only=True):
            assert refused.post(url, {"role": "admin"}).status_code == 403
    farm = Holding.objects.create(organisation=Agency("other").organisation, name="North")
    foreign = {"role": "farmer", "holding": farm.pk}
    assert admin.post("/api/v1/invitations/", foreign).status_code == 400
    client.force_login(set_role(agency.actor, User.objects.create(username="i"), "inspector").user)
    assert client.get("/admin/members/").status_code == 403
    assert client.post(f"/admin/members/revoke/{issued['id']}/").status_code == 404

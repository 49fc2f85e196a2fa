import os
import re
import subprocess
import sys
from unittest.mock import Mock
from uuid import uuid4

import pytest
from django.test import Client
from kombu.exceptions import OperationalError

from core.actors import Role
from core.invitations import invite
from core.members import set_email
from tests.harness.agency import Agency
from tests.harness.alerting import member
from workers.app import app
from workers.tasks import mail_reset_link

PASSWORD, NEW_PASSWORD = "a long test password", "another long phrase"
RESET, MAILBOX = "/password-reset/", "inspector@example.org"
REFUSAL = "Too many attempts"


@pytest.fixture
def agency(db, settings, monkeypatch):
    monkeypatch.setattr(app, "send_task", lambda name, args, **_: app.tasks[name](*args))
    settings.SECRET_KEY = uuid4().hex  # Counters are named by it, so no other test shares these.
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.FAILED_LOGINS_PER_ACCOUNT, settings.FAILED_LOGINS_PER_ADDRESS = 2, 4
    settings.EMAIL_HOST, settings.PUBLIC_URL = "localhost", "https://parcels.example.org"
    agency = Agency("agency")
    user = member(agency)
    user.email = MAILBOX
    user.set_password(PASSWORD)
    user.save()
    return agency


def log_in(password=PASSWORD, username="inspector", address="192.0.2.1", url="/admin/login/"):
    return Client().post(url, {"username": username, "password": password}, REMOTE_ADDR=address)


def test_right_passwords_are_not_counted(agency):
    assert {log_in().status_code for _ in range(6)} == {302}


@pytest.mark.parametrize("username", ["inspector", "nobody"])
def test_an_account_is_locked_from_every_address_and_form(agency, username):
    for address in "192.0.2.2", "192.0.2.3":
        assert REFUSAL not in log_in("wrong", username, address).text
    assert REFUSAL in log_in(username=username).text
    invitation = invite(agency.actor, Role.ADVISER)
    assert REFUSAL in log_in(username=username, url=f"{invitation.link}?account").text


def test_an_address_is_locked_for_every_account(agency):
    for number in range(4):
        log_in(username=f"guess{number}")
    assert REFUSAL in log_in().text
    assert log_in(address="192.0.2.2").status_code == 302


def test_a_mailed_link_works_once_and_opens_a_locked_account(agency, client, mailoutbox):
    assert RESET in log_in("wrong").text
    log_in("wrong")
    assert client.post(RESET, {"email": MAILBOX}, follow=True).status_code == 200
    [link] = re.findall(r"https://parcels\.example\.org(/\S+)", mailoutbox[0].body)
    typed = dict.fromkeys(["new_password1", "new_password2"], NEW_PASSWORD)
    assert "/admin/login/" in client.post(client.get(link).url, typed, follow=True).text
    assert log_in(NEW_PASSWORD).status_code == 302
    assert not Client().get(link).context["validlink"]


def test_resets_are_limited_and_answer_unknown_addresses_alike(agency, client, mailoutbox):
    answers = [client.post(RESET, {"email": each}) for each in [MAILBOX, "no@example.org"] * 10]
    assert {(each.status_code, each.url) for each in answers} == {(302, f"{RESET}sent/")}
    assert [mail.to for mail in mailoutbox] == [[MAILBOX]] * 3
    assert REFUSAL in client.post(RESET, {"email": "third@example.org"}).text


def test_a_request_leaves_the_address_to_a_worker(
    agency, client, monkeypatch, mailoutbox, django_assert_num_queries
):
    sent = []
    monkeypatch.setattr(app, "send_task", lambda name, args, **_: sent.append(args))
    with django_assert_num_queries(0):
        for address in MAILBOX, "no@example.org":
            client.post(RESET, {"email": address}, headers={"Accept-Language": "es"})
    assert (len(sent), mailoutbox) == (2, [])
    for args in sent:
        mail_reset_link(*args)
    assert ["contraseña" in mail.body for mail in mailoutbox] == [True]


def test_a_reset_that_cannot_be_queued_says_so(agency, client, monkeypatch):
    monkeypatch.setattr(app, "send_task", Mock(side_effect=OperationalError))
    assert "Try again soon" in client.post(RESET, {"email": MAILBOX}).text


def test_an_address_chosen_by_one_organisation_opens_no_other(agency, client, mailoutbox):
    user = member(Agency("other"))
    set_email(agency.actor, user, "chosen@example.org")
    client.post(RESET, {"email": user.email})
    user.memberships.filter(organisation=agency.organisation).delete()
    client.post(RESET, {"email": user.email})
    assert not mailoutbox


def test_without_a_mail_server_the_page_says_so(agency, client, settings, mailoutbox):
    settings.EMAIL_HOST = ""
    for answer in client.get(RESET), client.post(RESET, {"email": MAILBOX}):
        assert "sends no e-mail" in answer.text
    assert not mailoutbox


def test_production_settings_pass_the_deployment_checks():
    command = [sys.executable, "-m", "django", "check", "--deploy", "--fail-level=WARNING"]
    production = os.environ | {"PARCELWATCH_HTTPS": "1"}
    checked = subprocess.run(command, env=production, capture_output=True, text=True)
    assert "no issues (0 silenced)" in checked.stdout, checked.stderr

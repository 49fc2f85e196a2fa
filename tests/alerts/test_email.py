"""E-mail, against an SMTP server that demands STARTTLS and a login."""

import email
import email.policy
import runpy
import socket
import ssl
from dataclasses import replace

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.core.exceptions import ValidationError

from alerts import outbox
from alerts.channels import email as channel
from alerts.channels.contract import DeliveryError, Message
from alerts.courier import Courier
from monitoring import settings as settings_module
from tests.harness.alerting import contact, member

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")
MESSAGE = Message("m1", "a@example.org", {}, "en", "Frost", "-2 °C\n.\nend", "", "", {}, True, None)


class Mailbox:
    def __init__(self):
        self.mails, self.to_recipient, self.to_data = [], "250 OK", "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.to_recipient

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return self.to_data


@pytest.fixture
def configure(settings, monkeypatch):
    def configure(url):
        monkeypatch.setenv("PARCELWATCH_EMAIL_URL", url)
        monkeypatch.setenv("PARCELWATCH_EMAIL_FROM", "Agency <alerts@example.org>")
        for name, value in runpy.run_path(settings_module.__file__).items():
            if name.isupper() and "EMAIL" in name:
                setattr(settings, name, value)

    return configure


@pytest.fixture
def server(configure, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    controller = Controller(
        Mailbox(),
        "127.0.0.1",
        port,
        tls_context=context,
        require_starttls=True,
        auth_required=True,
        authenticator=lambda *given: AuthResult(
            success=given[-1] == (b"me", b"p@ss"), handled=False
        ),
    )
    controller.start()
    configure(f"smtp+tls://me:p%40ss@127.0.0.1:{port}")
    yield controller.handler
    controller.stop()


def failure():
    with pytest.raises(DeliveryError) as caught:
        channel.send(MESSAGE)
    return caught.value


def test_a_repeat_has_the_same_message_id(server):
    assert channel.send(MESSAGE) == channel.send(MESSAGE)
    assert [mail["Message-ID"] for mail in server.mails] == ["<m1@example.org>"] * 2
    assert server.mails[0]["Auto-Submitted"] == "auto-generated"
    assert server.mails[0].get_content().splitlines() == MESSAGE.text.splitlines()


def test_users_text_stays_text_in_the_subject(server):
    for subject in ("Viña\r\nBcc: b@example.org", "=?utf-8?q?x?= " * 20, "Нива\u2028" * 40):
        channel.send(replace(MESSAGE, subject=subject))
        assert server.mails[-1]["Subject"].lstrip() == " ".join(subject.split())
        assert "Bcc" not in server.mails[-1]


@pytest.mark.parametrize(
    ("stage", "reply", "permanent", "dead"),
    [
        ("to_recipient", "450 4.1.1 User unknown", False, False),
        ("to_recipient", "550 5.1.1 <sender@example.org>: not in relay table", True, True),
        ("to_recipient", "550 No such user here", True, True),
        ("to_recipient", "552 5.2.2 Mailbox full", True, False),
        ("to_recipient", "554 5.7.1 Access denied", False, False),
        ("to_recipient", "550 relay not permitted", False, False),
        ("to_recipient", "550 5.1.0 Sender address rejected: User unknown", False, False),
        ("to_data", "451 Try later", False, False),
        ("to_data", "554 5.6.0 Bad content", True, False),
        ("to_data", "554 Email address is not verified", False, False),
    ],
)
def test_refusals(server, stage, reply, permanent, dead):
    setattr(server, stage, reply)
    error = failure()
    assert (error.permanent, error.address_is_dead) == (permanent, dead)
    assert reply in str(error)


def test_a_wrong_password_keeps_the_message(server, settings):
    settings.EMAIL_HOST_PASSWORD = "mistyped"
    error = failure()
    assert "535" in str(error)
    assert not error.permanent


def test_an_untrusted_certificate_gets_no_mail(server, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    error = failure()
    assert "CERTIFICATE_VERIFY_FAILED" in str(error)
    assert not error.permanent
    assert not server.mails


def test_a_login_is_encrypted_even_if_the_url_does_not_ask(server, configure, settings):
    configure(f"smtp://me:p%40ss@127.0.0.1:{settings.EMAIL_PORT}")
    assert "Accepted" in channel.send(MESSAGE)


def test_a_silent_server_times_out(configure, settings):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        configure(f"smtp://127.0.0.1:{silent.getsockname()[1]}")
        settings.EMAIL_TIMEOUT /= 100
        assert "timed out" in str(failure())


def test_without_a_url_nothing_is_tried(configure, settings):
    configure("")
    assert not channel.is_configured()
    assert not settings.EMAIL_HOST
    assert "PARCELWATCH_EMAIL_URL" in str(failure())


def test_the_demo_keeps_its_mail_in_the_log(configure, empty):
    configure("dummymail://")
    delivery = outbox.send_test(contact(empty, member(empty)))
    Courier().run_until_idle()
    delivery.refresh_from_db()
    assert "log only" in delivery.outcome
    assert delivery.subject == "Test message"
    assert "Alerts will reach you" in delivery.text


def test_addresses():
    assert channel.prepare(" Farm@Example.ORG ", {}) == ("Farm@example.org", {})
    for address in ("", "farm", "a@example.org, b@example.org", "a@example.org\nBcc: b"):
        with pytest.raises(ValidationError):
            channel.prepare(address, {})

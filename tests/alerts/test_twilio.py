"""SMS and voice, against a local server that answers as Twilio documents."""

import base64
import hmac
import json
import threading
from dataclasses import replace
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from xml.etree.ElementTree import fromstring

import pytest
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.test import Client
from django.utils import timezone

from alerts import episodes, outbox, routing
from alerts.channels import sender, sms, twilio, voice
from alerts.channels.contract import DeliveryError, Message
from alerts.courier import Courier
from alerts.kinds import Kind
from alerts.models import Alert, Delivery
from core.models import Membership
from tests.harness.alerting import contact, finding, member, subscribe

LINK = "https://alerts.example.org/a/1.x_y"
UUID = "00000000-0000-4000-8000-000000000000"
MESSAGE = Message(UUID, "+15005550001", {}, "en", "", "", "Frost", LINK, {}, True, None)


class Twilio(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status, code = self.server.fault or self.check(form)
        if status == 201:
            self.server.taken.append(form)
        answer = {"code": code, "message": "Refused", "status": status} if code else {"sid": "S1"}
        self.send_response(status)
        self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(b"<h1>Bad gateway" if status == 502 else json.dumps(answer).encode())

    def check(self, form):
        resource = "Calls" if "Twiml" in form else "Messages"
        if self.headers["Authorization"] != "Basic " + base64.b64encode(b"AC1:12345").decode():
            return 401, 20003
        if self.path != f"/2010-04-01/Accounts/AC1/{resource}.json":
            return 404, 20404
        if not 1 <= int(form.get("ValidityPeriod", 1)) <= 36_000:
            return 400, 21624
        if len(form.get("Body", "")) > 1600:
            return 400, 21617
        return (400, 32018) if len(form.get("Twiml", "")) > 4000 else (201, None)


@pytest.fixture
def server(settings):
    with ThreadingHTTPServer(("127.0.0.1", 0), Twilio) as server:
        server.taken, server.fault = [], None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.TWILIO_URL = f"http://127.0.0.1:{server.server_port}"
        settings.TWILIO_ACCOUNT_SID, settings.TWILIO_AUTH_TOKEN = "AC1", "12345"
        settings.TWILIO_FROM, settings.PUBLIC_URL = "+15005550006", "https://alerts.example.org"
        yield server
        server.shutdown()


@pytest.fixture
def escalation(empty, server):
    """A call, then two SMS, routed and not yet sent."""
    user = member(empty)
    channels = enumerate(["voice", "sms", "sms"])
    subscribe(*(contact(empty, user, channel, f"+1500555000{n}") for n, channel in channels))
    episodes.report(empty.organisation.pk, Kind.FROST, {"a": finding()})
    routing.route(empty.organisation.pk)


def call_back(url, token="12345", **form):
    signed = url + "".join(name + form[name] for name in sorted(form))
    signature = base64.b64encode(hmac.digest(token.encode(), signed.encode(), "sha1")).decode()
    client = Client(enforce_csrf_checks=True, headers={"X-Twilio-Signature": signature})
    return client.post(urlsplit(url).path, form)


def states():
    Courier().run_until_idle()
    return list(Delivery.objects.order_by("step").values_list("state", flat=True))


def test_numbers():
    for number in ("+34 600-123-456", "+34 (0)600.123.456", "\u202a+34\u00a0600123456\u202c"):
        assert sms.prepare(number, {}) == ("+34600123456", {})
    for number in ("", "600123456", "+0600123456", "+34600123456 ext 2", "+" + "1" * 16):
        with pytest.raises(ValidationError):
            voice.prepare(number, {})


def test_sms_stays_in_gsm_unless_a_letter_needs_more():
    assert sms.body("“Viña” \u2013 \u22122 °C", LINK) == f'"Viña" - -2 C\n{LINK}'
    assert sms.body("Río: -2 °C", "") == "Río: -2 °C"


@pytest.mark.parametrize(("word", "units", "each"), [("-12", 4, 153), ("€", 3, 153), ("🍇", 3, 67)])
def test_a_long_sms_keeps_whole_words_and_its_link(word, units, each):
    text, link = sms.body(f"{word} " * 900, LINK).split("...\n")
    assert (link, set(text.split())) == (LINK, {word})
    assert 3 * each < len(text.split()) * units + 3 + len(LINK) <= 4 * each


def test_validity_follows_the_expiry(server):
    for left_s in (-5, 600, 100_000):
        sms.send(replace(MESSAGE, expires_at=timezone.now() + timedelta(seconds=left_s)))
    periods = [int(form["ValidityPeriod"]) for form in server.taken]
    assert periods == [1, pytest.approx(600, abs=5), 36_000]


def test_users_text_stays_text_in_a_call(server):
    voice.send(replace(MESSAGE, brief="</Say><Dial>1</Dial>\x01 " + "& " * 3000, language="es"))
    script = fromstring(server.taken[0]["Twiml"])
    assert [each.tag for each in script.iter()] == ["Response", "Gather", "Say"]
    assert "</Say><Dial>1</Dial> &" in script[0][0].text
    assert script[0][0].get("language") == "es-ES"


@pytest.mark.parametrize(
    ("fault", "permanent", "dead"),
    [
        ((400, 21211), True, True),
        ((400, 21610), True, True),
        ((400, 21612), True, False),
        ((400, 21408), False, False),
        ((401, 20003), False, False),
        ((429, 20429), False, False),
        ((502, None), False, False),
    ],
)
def test_errors(server, fault, permanent, dead):
    server.fault = fault
    with pytest.raises(DeliveryError, match=str(fault[1] or fault[0])) as caught:
        sms.send(MESSAGE)
    error = caught.value
    assert (error.permanent, error.address_is_dead, error.retry_after_s) == (permanent, dead, 7)


def test_the_signature_that_twilio_publishes(server):
    form = QueryDict(
        "To=%2B18005551212&CallSid=CA1234567890ABCDE&Digits=1234"
        "&From=%2B14158675309&Caller=%2B14158675309"
    )
    for host in ("mycompany.com", "mycompany.com:8443"):
        url = f"https://{host}/myapp.php?foo=1&bar=2"
        assert twilio.is_signed(url, form, "RSOYDt4T1cUTdK1PDd93/VVr8B8=")


def test_escalation_moves_one_step_for_each_failure(server, escalation):
    assert states() == ["sent", "pending", "pending"]
    for _ in range(2):
        call_back(server.taken[0]["StatusCallback"], CallStatus="no-answer")
        assert states() == ["failed", "sent", "pending"]
    call_back(server.taken[1]["StatusCallback"], MessageStatus="sent")
    assert states() == ["failed", "sent", "pending"]
    call_back(server.taken[1]["StatusCallback"], MessageStatus="undelivered", ErrorCode="30003")
    assert states() == ["failed", "failed", "sent"]
    assert "30003" in Delivery.objects.get(step=1).outcome


def test_a_callback_may_overtake_the_record(server, escalation):
    [(delivery, message)] = outbox.claim(10, {})
    receipt = sender("voice").send(message)
    call_back(server.taken[0]["StatusCallback"], CallStatus="busy")
    assert states() == ["failed", "sent", "pending"]
    outbox.record([(delivery, receipt)])
    assert states() == ["failed", "sent", "pending"]
    delivery.refresh_from_db()
    assert "busy" in delivery.outcome
    assert (delivery.subject, len(delivery.attempts)) == (message.subject, 1)


def test_only_twilio_may_call_back(server, escalation, settings):
    states()
    url = server.taken[0]["StatusCallback"]
    action = fromstring(server.taken[0]["Twiml"])[0].get("action")
    assert call_back(url, "other", CallStatus="busy").status_code == 403
    assert call_back(action, "other", Digits="1").status_code == 403
    settings.TWILIO_AUTH_TOKEN = ""
    assert call_back(url, "", CallStatus="busy").status_code == 403
    with pytest.raises(DeliveryError, match="not configured"):
        sms.send(MESSAGE)


@pytest.mark.parametrize(
    ("digit", "has_access", "state", "said"),
    [
        ("1", True, "acknowledged", "Thank you"),
        ("2", True, "active", "Press 1"),
        ("1", False, "active", "no longer"),
    ],
)
def test_pressing_a_key(server, escalation, digit, has_access, state, said):
    states()
    if not has_access:
        Membership.objects.all().delete()
    response = call_back(fromstring(server.taken[0]["Twiml"])[0].get("action"), Digits=digit)
    assert said in fromstring(response.content).findtext(".//Say")
    assert Alert.objects.get().state == state


def test_phones_get_the_advice_and_an_all_clear_asks_for_no_key(empty, server, escalation):
    states()
    call_back(server.taken[0]["StatusCallback"], CallStatus="busy")
    states()
    assert "Review the evidence" in server.taken[0]["Twiml"]
    assert "Review the evidence" in server.taken[1]["Body"]
    episodes.report(empty.organisation.pk, Kind.FROST, {"a": None})
    states()
    [call] = [form["Twiml"] for form in server.taken[2:] if "Twiml" in form]
    assert "All clear" in call
    assert "Press 1" not in call

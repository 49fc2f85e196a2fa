"""Ranges are judged without a connection. Connections go only to servers started here."""

import gzip
import socket
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import httpx
import pytest
import trustme
from django.core.exceptions import ValidationError

from alerts.channels import connections, guard, http
from alerts.channels.contract import DeliveryError
from tests.harness.receiver import LOOPBACK, Receiver
from tests.harness.service import TIMEOUT_S

NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.31.0.1 192.0.0.100 192.168.1.1 198.18.0.1
    224.0.0.1 255.255.255.255 :: ::1 ::10.1.2.3 ::ffff:10.1.2.3 ::ffff:100.64.0.1 ::ffff:0:a01:203
    64:ff9b::10.1.2.3 64:ff9b:1::1 2002:a01:203:: 2001::1 fc00::1 fe80::1%1 fec0::1 ff0e::1
"""


@pytest.fixture
def receiver(settings):
    settings.ALLOWED_NETWORKS = LOOPBACK
    with Receiver() as receiver:
        yield receiver
    connections.pool.cache_clear()


@pytest.fixture
def dns(monkeypatch):
    """Each name's answers, one for each look-up. Others are read only as numbers."""
    answers, real = {}, socket.getaddrinfo

    def look_up(host, port, family=0, type=0):
        addresses = answers[host].pop(0) if host in answers else [host]
        flags = socket.AI_NUMERICHOST
        return [found for each in addresses for found in real(each, port, family, type, 0, flags)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return answers


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_inner_ranges_are_refused(address):
    assert not guard.is_permitted(address, [])


@pytest.mark.parametrize("address", ["11.1.2.3", "2a00::1", "::ffff:11.1.2.3", "64:ff9b::b01:203"])
def test_public_ranges_pass(address):
    assert guard.is_permitted(address, [])


def test_the_operator_allows_one_range_and_no_more():
    allowed = ["10.1.0.0/16", "fd00::/8"]
    assert all(guard.is_permitted(ip, allowed) for ip in ("10.1.2.3", "::ffff:10.1.2.3", "fd00::1"))
    assert not guard.is_permitted("10.2.0.1", allowed)


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "127.1", "inner.test"])
def test_no_spelling_reaches_loopback(receiver, settings, dns, host):
    settings.ALLOWED_NETWORKS = []
    dns["inner.test"] = [["127.0.0.1"]] * 2
    url = f"http://{host}:{receiver.port}/"
    with pytest.raises(ValidationError, match="PARCELWATCH_ALLOWED_NETWORKS"):
        guard.checked_url(url)
    with pytest.raises(DeliveryError, match="private"):
        http.post(url)
    assert not receiver.requests


def test_one_inner_address_among_several_refuses_the_name(receiver, dns):
    dns["mixed.test"] = [["127.0.0.1", "10.1.2.3"]]
    with pytest.raises(guard.PrivateAddressError):
        guard.resolve("mixed.test", 1)


def test_the_address_checked_is_the_address_used(receiver, dns):
    dns["rebound.test"] = [["127.0.0.1"], []]
    http.post(f"http://rebound.test:{receiver.port}/")
    assert dns["rebound.test"] == [[]]
    assert receiver.requests[0].headers["host"] == f"rebound.test:{receiver.port}"


def test_an_operators_connection_is_not_lent_to_a_user(receiver, settings):
    settings.ALLOWED_NETWORKS = []
    http.post(receiver.url, data={"To": "+1"}, auth=("a", "b"), guarded=False)
    with pytest.raises(DeliveryError, match="private"):
        http.post(receiver.url)
    [request] = receiver.requests
    assert (request.body, request.headers["authorization"]) == (b"To=%2B1", "Basic YTpi")


@pytest.mark.parametrize(
    "address",
    [
        *["", "a.test/x", "ftp://a.test", "http://", "http://a..test", "http://a b.test"],
        *["http://a.test:99999", "http://a.test/\r\nX: y", "http://me:word@a.test", "http://[::1"],
    ],
)
def test_a_malformed_address_is_refused(dns, address):
    with pytest.raises(ValidationError):
        guard.checked_url(address)


def test_an_unknown_name_is_accepted_and_retried(dns):
    url = guard.checked_url(" https://later.test/hook ")
    with pytest.raises(DeliveryError, match="resolved") as caught:
        http.post(url)
    assert not caught.value.permanent


def test_neither_a_redirect_nor_a_proxy_is_followed(receiver, monkeypatch):
    with Receiver() as other:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        receiver.status, receiver.headers = 307, {"Location": other.url}
        with pytest.raises(DeliveryError, match="Redirects"):
            http.raise_for(http.post(receiver.url))
    assert not other.requests


@pytest.mark.parametrize("fault", [{"hang": True}, {"drip_s": 0.05}])
def test_the_deadline_covers_the_whole_exchange(receiver, monkeypatch, fault):
    monkeypatch.setattr(http, "TIMEOUT_S", 0.3)
    vars(receiver).update(fault)
    with pytest.raises(DeliveryError, match="No answer"):
        http.post(receiver.url)


def test_the_deadline_covers_the_resolver(receiver, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(http, "TIMEOUT_S", 0.1)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: released.wait(TIMEOUT_S))
    with pytest.raises(DeliveryError, match="No answer"):
        http.post(receiver.url)
    released.set()


def test_a_large_answer_is_cut_and_a_packed_one_stays_packed(receiver):
    receiver.status, receiver.body = 200, bytes(5_000_000)
    assert len(http.post(receiver.url).content) == http.MAX_RESPONSE_BYTES
    receiver.headers, receiver.body = {"Content-Encoding": "gzip"}, gzip.compress(receiver.body)
    assert http.post(receiver.url).content == receiver.body


def test_threads_share_connections(receiver):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: http.post(receiver.url, content=b"%d" % n), range(200)))
    assert sorted(int(request.body) for request in receiver.requests) == list(range(200))
    assert len({request.client_port for request in receiver.requests}) <= 20


def test_a_restarted_receiver_is_reached_again(receiver):
    http.post(receiver.url)
    receiver.stop()
    with pytest.raises(DeliveryError, match="connection") as caught:
        http.post(receiver.url + "?token=hidden")
    assert "hidden" not in str(caught.value)
    receiver.start()
    assert http.post(receiver.url).status_code == 204


def test_the_certificate_must_be_trusted_and_bear_the_name(receiver, dns, request):
    authority, served = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("right.test").configure_cert(served)
    dns.update({"right.test": [["127.0.0.1"]] * 2, "wrong.test": [["127.0.0.1"]]})
    request.addfinalizer(connections.tls_context.cache_clear)
    with Receiver(tls=served) as secure:
        with pytest.raises(DeliveryError, match="certificate"):
            http.post(f"https://right.test:{secure.port}/")
        authority.configure_trust(connections.tls_context())
        with pytest.raises(DeliveryError, match="certificate"):
            http.post(f"https://wrong.test:{secure.port}/")
        assert http.post(f"https://right.test:{secure.port}/").status_code == 204


def test_retry_after_is_seconds_or_a_date():
    def wait_s(header):
        with pytest.raises(DeliveryError) as caught:
            http.raise_for(httpx.Response(503, headers={"Retry-After": header}))
        return caught.value.retry_after_s

    assert wait_s("120") == 120
    assert wait_s(formatdate(time.time() + 3600, usegmt=True)) == pytest.approx(3600, abs=60)
    assert [wait_s(each) for each in ("soon", "-1", "nan", "")] == [None] * 4

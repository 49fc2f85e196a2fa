import socket
from uuid import uuid4

import pytest
from rest_framework.test import APIClient

from core.rate_limits import seconds_to_wait
from tests.harness.agency import Agency

URL = "/api/v1/holdings/"


@pytest.fixture
def agency(db, settings):
    settings.SECRET_KEY = uuid4().hex  # Counters are named by it, so no other test shares these.
    settings.REQUESTS_PER_MINUTE = settings.FAILED_AUTHENTICATIONS_PER_MINUTE = 2
    return Agency("agency")


def statuses(client):
    return [client.get(URL).status_code for _ in range(3)]


def test_each_key_has_its_own_limit(agency):
    client = agency.client()
    assert statuses(client) == [200, 200, 429]
    refusal = client.get(URL)
    assert 1 <= int(refusal["Retry-After"]) <= 60
    assert refusal["Content-Type"] == "application/problem+json"
    assert agency.client().get(URL).status_code == 200


def test_wrong_keys_are_limited_by_address_and_lock_nobody_out(agency):
    wrong = APIClient(headers={"Authorization": "Bearer wrong"})
    assert statuses(wrong) == [401, 401, 429]
    assert wrong.get(URL, headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 429
    assert wrong.get(URL, REMOTE_ADDR="192.0.2.1").status_code == 401
    assert agency.client().get(URL).status_code == 200


def test_the_wait_is_what_is_left_of_the_window(agency):
    assert seconds_to_wait("login", 1, window_s=600) == 0
    assert 500 < seconds_to_wait("login", 1, window_s=600) <= 600


def test_requests_pass_when_redis_hangs_and_only_one_waits(agency, settings, caplog):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.CELERY_BROKER_URL = f"redis://127.0.0.1:{silent.getsockname()[1]}"
        assert statuses(agency.client()) == [200, 200, 200]
    assert caplog.text.count("Rate limits are off") == 1

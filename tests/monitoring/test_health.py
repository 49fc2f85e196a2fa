from datetime import timedelta

import httpx
import pytest
from django.utils import timezone

from core.models import Pending
from monitoring import checkup
from monitoring.locks import wait_until
from tests.harness.service import TIMEOUT_S
from workers import heartbeats


@pytest.fixture
def alive(db):
    heartbeats.beat(heartbeats.PARTS)
    yield heartbeats.broker()
    heartbeats.broker().delete(heartbeats.KEY)


@pytest.fixture
def stuck(db):
    due_at = timezone.now() - timedelta(hours=1)
    Pending.objects.create(topic="late", key=1, due_at=due_at, failures=2)


def test_health_names_what_has_fallen_silent(client, alive):
    assert client.get("/healthz").status_code == 200
    alive.hincrby(heartbeats.KEY, "heavy queue", -heartbeats.DEAD_AFTER_S - 1)
    alive.hdel(heartbeats.KEY, "courier")
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json()["dead"]) == (503, ["heavy queue", "courier"])
    assert client.get("/healthz?only=web").status_code == 200


def test_a_lost_broker_shows_everywhere(client, db, settings, tmp_path):
    settings.CELERY_BROKER_URL, settings.METRICS_TOKEN = f"redis+socket://{tmp_path}/none", "t"
    assert client.get("/healthz").json()["dead"] == ["broker"]
    text = client.get("/metrics", headers={"Authorization": "Bearer t"}).text
    assert 'parcelwatch_up{server="broker"} 0.0' in text
    assert "REDIS_URL" in next(checkup.broker())


@pytest.mark.parametrize(("token", "given"), [("", "Bearer "), ("t", ""), ("t", "Bearer é")])
def test_metrics_are_never_open(client, settings, token, given):
    settings.METRICS_TOKEN = token
    assert client.get("/metrics", headers={"Authorization": given}).status_code == 401


def test_stuck_work_is_measured_and_is_a_fault(client, settings, stuck):
    settings.METRICS_TOKEN = "t"
    text = client.get("/metrics", headers={"Authorization": "Bearer t"}).text
    assert 'parcelwatch_pending_failing{topic="late"} 1.0' in text
    assert 'parcelwatch_pending_overdue_seconds{topic="late"} 360' in text
    behind, failing = checkup.stuck_work()
    assert "60 minutes behind" in behind
    assert "late fails" in failing


def test_an_evicting_broker_is_a_fault(alive):
    alive.config_set("maxmemory-policy", "allkeys-lru")
    faults = list(checkup.broker())
    alive.config_set("maxmemory-policy", "noeviction")
    assert "allkeys-lru" in faults[0]


def test_the_real_service_is_healthy_until_it_is_public_without_tls(running_service):
    with httpx.Client(base_url=running_service.url, trust_env=False, timeout=TIMEOUT_S) as web:
        assert wait_until(lambda: web.get("/healthz").status_code == 200, TIMEOUT_S)
        token = (running_service.home / "secrets" / "metrics_token").read_text()
        figures = web.get("/metrics", headers={"Authorization": f"Bearer {token}"}).text
    assert 'parcelwatch_up{server="database"} 1.0' in figures
    done = running_service.cli("doctor", env={"PARCELWATCH_ALLOWED_HOSTS": "parcels.example.org"})
    assert done.returncode == 1
    assert "ok    Workers" in done.stdout
    assert "ok    Migrations" in done.stdout
    assert "PARCELWATCH_HTTPS=1" in done.stdout

"""The compose file's own commands, run without containers on separately started servers."""

import os
import shlex
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psycopg
import pytest
import yaml
from celery import Celery
from django.conf import settings

from monitoring.locks import wait_until
from tests.harness.service import TIMEOUT_S, Installation
from workers.app import app

COMPOSE = Path(__file__).resolve().parents[2] / "docker" / "compose.yaml"
SERVICES = yaml.safe_load(COMPOSE.read_text())["services"]


@pytest.fixture
def database_url(embedded_servers):
    database = settings.DATABASES["default"]
    address = {key.lower(): database[key] for key in ("HOST", "PORT", "USER", "PASSWORD")}
    address |= {"dbname": "postgres", "port": database["PORT"] or database["OPTIONS"]["port"]}
    with psycopg.connect(**address, autocommit=True) as connection:
        connection.execute("CREATE DATABASE composed")
        yield os.environ["DATABASE_URL"].replace("/parcelwatch?", "/composed?")
        connection.execute("DROP DATABASE composed WITH (FORCE)")


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield
        finally:
            process.terminate()


def test_migration_web_and_a_worker(database_url, tmp_path):
    site = Installation(tmp_path / "home")
    broker_url = os.environ["REDIS_URL"] + "?virtual_host=7"
    site.settings = SERVICES["web"]["environment"] | {
        "DATABASE_URL": database_url,
        "REDIS_URL": broker_url,
        "PARCELWATCH_SECRET_KEY": settings.SECRET_KEY,
        "PARCELWATCH_PUBLIC_URL": site.url,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    options = {"env": site.environment, "cwd": tmp_path}

    def local(words):
        here = f"127.0.0.1:{site.port}"
        return [w.replace("127.0.0.1:8000", here).replace("0.0.0.0:8000", here) for w in words]

    def command(service):
        return local(shlex.split(SERVICES[service]["command"]))

    def is_healthy():
        check = local(SERVICES["web"]["healthcheck"]["test"][1:])
        return not subprocess.run(check, capture_output=True, **options).returncode

    subprocess.run(command("migrate"), check=True, **options)
    with ExitStack() as stack:
        for service in ("web", "default"):
            stack.enter_context(running(command(service), **options))
        assert wait_until(is_healthy, TIMEOUT_S)
        page = httpx.get(f"{site.url}/admin/login/", trust_env=False, timeout=TIMEOUT_S)
        assert page.status_code == 200
        client = stack.enter_context(Celery(broker=broker_url, set_as_current=False, fixups=[]))
        sweep = app.conf.beat_schedule["sweep"]["task"]
        client.send_task(sweep, queue="default")

        def took_the_task():
            workers = client.control.inspect(limit=1).stats() or {}
            return any(sweep in worker["total"] for worker in workers.values())

        assert wait_until(took_the_task, TIMEOUT_S)

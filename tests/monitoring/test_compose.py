"""The compose file's own commands, run without containers on separately started servers."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psycopg
import pytest
import yaml
from django.conf import settings

from monitoring.embedded.programs import installed_prefix
from monitoring.locks import wait_until
from monitoring.serve import _children
from tests.harness.service import TIMEOUT_S, Installation, free_port

COMPOSE = Path(__file__).resolve().parents[2] / "docker" / "compose.yaml"
SERVICES = yaml.safe_load(COMPOSE.read_text())["services"]
PROCESSES = sorted(SERVICES.keys() - {"postgis", "redis", "migrate"})
# What `serve` fits to its machine, or to its quicker stop.
OWN_VALUES = ("--workers=", "--concurrency=", "--hostname=", "--graceful-timeout=")
ADD_MEMBER = """
user = User.objects.create_user("someone", "someone@example.org", "a password")
Membership.objects.create(user=user, organisation=Organisation.objects.create(), role="admin")
"""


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


def as_compared(words):
    return [word.partition("=")[0] if word.startswith(OWN_VALUES) else word for word in words]


def test_the_processes_are_those_of_serve():
    composed = [
        as_compared(shlex.split(SERVICES[name]["command"].removeprefix("python -m ")))
        for name in PROCESSES
    ]
    served = [as_compared(child.arguments) for child in _children("0.0.0.0", 8000)]
    assert sorted(map(sorted, composed)) == sorted(map(sorted, served))


def test_every_command_runs(database_url, tmp_path):
    site, broker_port = Installation(tmp_path / "home"), free_port()

    def local(text):
        text = re.sub(r"\$\{\w+:\?[^}]*\}", settings.SECRET_KEY, text)  # every secret
        text = text.replace("@redis:6379", f"@127.0.0.1:{broker_port}")
        return re.sub(r"(127\.0\.0\.1|0\.0\.0\.0):8000", f"127.0.0.1:{site.port}", text)

    def options(service):
        site.settings = {name: local(value) for name, value in service["environment"].items()} | {
            "DATABASE_URL": database_url,
            "PARCELWATCH_PUBLIC_URL": site.url,
            "PARCELWATCH_EMAIL_URL": "consolemail://localhost",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        return {"env": site.environment, "cwd": tmp_path}

    def command(service):
        return shlex.split(local(service["command"]))

    broker = [installed_prefix() / "bin" / "valkey-server", "--bind", "127.0.0.1"]
    broker += ["--port", str(broker_port), *map(local, SERVICES["redis"]["command"][1:])]
    migrate, web, output = SERVICES["migrate"], SERVICES["web"], tmp_path / "output"
    with ExitStack() as stack:
        stack.enter_context(running(broker, cwd=tmp_path))
        subprocess.run(command(migrate), check=True, **options(migrate))
        log = stack.enter_context(output.open("a"))
        for service in map(SERVICES.get, PROCESSES):
            stack.enter_context(running(command(service), stdout=log, **options(service)))
        site.shell(ADD_MEMBER)
        assert wait_until(site.is_healthy, TIMEOUT_S)
        check = list(map(local, web["healthcheck"]["test"][1:]))
        subprocess.run(check, check=True, **options(web))
        client = stack.enter_context(
            httpx.Client(base_url=site.url, trust_env=False, timeout=TIMEOUT_S)
        )
        # This needs a heartbeat from each queue, the schedule and the courier.
        assert wait_until(lambda: client.get("/healthz").status_code == 200, TIMEOUT_S)
        token = client.get("/password-reset/").cookies["csrftoken"]
        asked = {"email": "someone@example.org", "csrfmiddlewaretoken": token}
        assert client.post("/password-reset/", data=asked).status_code == 302
        assert wait_until(lambda: f"{site.url}/password-reset/" in output.read_text(), TIMEOUT_S)

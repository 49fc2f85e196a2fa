"""The synthetic demo district in the real service, and browser tabs that are logged in to it."""

from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from monitoring.home import demo_data_dir
from monitoring.locks import wait_until
from tests.harness.service import TIMEOUT_S

expect.set_options(timeout=TIMEOUT_S * 1000)
SLUG = "browser"
PASSWORD = "a long test password"
DESKTOP = {"width": 1400, "height": 850}
ADD_PEOPLE = f"""
from core.actors import Actor, Role
from core.members import set_role
from core.models import Organisation, User

actor = Actor.operator(Organisation.objects.get(slug="{SLUG}"))
for role in Role.ADMIN, Role.INSPECTOR, Role.ADVISER:
    set_role(actor, User.objects.create_user(f"{SLUG}-{{role}}", password="{PASSWORD}"), role)
"""
ADD_FARMLAND = f"""
import sys
sys.path.append({str(Path(__file__).parents[2])!r})

from core.keys import create_key
from core.members import set_role
from core.models import User
from tests.harness.agency import Agency, Role, register, signals

agency = Agency("{{name}}")
agency.load("parcels", register())
agency.load("signals", signals())
user = User.objects.create_user("{SLUG}-{{name}}", password="{PASSWORD}")
set_role(agency.actor, user, Role("{{role}}"))
print(create_key(agency.actor, Role.ADMIN)[1])
"""


def output(service, *args):
    done = service.cli(*args)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@contextmanager
def client_once_scored(service, key):
    base_url, headers = f"{service.url}/api/v1/", {"Authorization": f"Bearer {key}"}
    with httpx.Client(
        base_url=base_url, headers=headers, trust_env=False, timeout=TIMEOUT_S
    ) as client:
        assert wait_until(
            lambda: client.get("claims/?status=doubtful").json()["results"], TIMEOUT_S
        )
        yield client


@pytest.fixture(scope="session")
def api(running_service):
    """An administrator's REST client, once the district is scored."""
    run = partial(output, running_service)
    run("import", "parcels", demo_data_dir() / "parcels.gpkg", "--org", SLUG)
    run("import", "signals", demo_data_dir() / "signals.parquet", "--org", SLUG)
    run("manage", "shell", "-c", ADD_PEOPLE)
    key = run("key", "create", "--org", SLUG, "--role", "admin")
    with client_once_scored(running_service, key) as client:
        yield client


@pytest.fixture
def own_farmland(running_service):
    """Makes a small scored organisation, and gives its `api`. `log_in(name)` is its one member."""
    with ExitStack() as clients:

        def add(name, role):
            script = ADD_FARMLAND.format(name=name, role=role)
            key = output(running_service, "manage", "shell", "-c", script).split()[-1]
            return clients.enter_context(client_once_scored(running_service, key))

        yield add


@pytest.fixture
def log_in(api, browser, running_service):
    """Opens a tab. The test fails on a console error or a request to another server."""
    contexts, faults = [], []

    def note_request(request):
        if not request.url.startswith((f"{running_service.url}/", "data:", "blob:")):
            faults.append(request.url)

    def open_tab(role="inspector", path="/", viewport=DESKTOP, refusal=None):
        def note_message(message):
            is_foreseen = refusal and f"status of {refusal}" in message.text
            if message.type == "error" and not is_foreseen:
                faults.append(message.text)

        context = browser.new_context(
            base_url=running_service.url, viewport=viewport, reduced_motion="reduce"
        )
        context.set_default_timeout(TIMEOUT_S * 1000)
        contexts.append(context)
        context.on("request", note_request)
        page = context.new_page()
        page.on("console", note_message)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(path)
        page.get_by_label("Username").fill(f"{SLUG}-{role}")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []

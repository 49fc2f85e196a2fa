import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Tests that share the running service go first, in one process and always in one order."""
    for item in items:
        shares = "running_service" in item.fixturenames
        item.add_marker(pytest.mark.xdist_group("service" if shares else item.path.stem))
    yield
    items.sort(key=lambda item: "running_service" not in item.fixturenames)


@pytest.fixture(scope="session")
def shared_data():
    """The real data sets, which live beside the checkout and are never committed."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data sets are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def django_db_modify_db_settings(embedded_servers):
    """pytest-django asks for this just before it creates the test database."""


@pytest.fixture(scope="session")
def running_service(tmp_path_factory):
    """The real `parcelwatch serve`, workers included, with `.url`, `.cli(*args)` and `.output`."""
    from tests.harness.service import Installation

    service = Installation(
        tmp_path_factory.mktemp("service") / "home",
        settings={"PARCELWATCH_EMAIL_URL": "dummymail://"},
    )
    with service.serving():
        yield service


@pytest.fixture(scope="module")
def browser():
    """Playwright's handle on the Chromium on PATH.

    Playwright keeps an event loop running, in which Django refuses queries unless told otherwise.
    Ending both with each module keeps them away from other tests.
    """
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if chromium is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"browser tests need one of {', '.join(CHROMIUM_NAMES)} on PATH")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        # The map needs WebGL, which a machine with no graphics card draws in software.
        launched = playwright.chromium.launch(
            executable_path=chromium, args=["--enable-unsafe-swiftshader"]
        )
        yield launched
        launched.close()

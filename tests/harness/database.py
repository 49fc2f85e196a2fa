"""Points Django at throwaway servers, which start when the first test needs them.

Loaded with `-p`, because the environment must be set before pytest-django reads the settings.
"""

import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

LIBRARY_TESTS = Path(__file__).resolve().parents[1] / "parcelwatch"
SERVERS = pytest.StashKey[list]()


def is_service_setting(variable):
    return variable != "PARCELWATCH_CACHE" and variable.startswith(
        ("PARCELWATCH_", "DATABASE_URL", "REDIS_URL", "DJANGO_", "CELERY_", "PG")
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    # Whatever the user's shell points at is real data. No test may see it.
    for variable in [name for name in os.environ if is_service_setting(name)]:
        del os.environ[variable]
    home = Path(tempfile.mkdtemp(prefix="parcelwatch-test-")).resolve()
    early_config.add_cleanup(lambda: shutil.rmtree(home))
    os.environ["PARCELWATCH_HOME"] = str(home)

    chosen = [Path(path).resolve() for path in early_config.known_args_namespace.file_or_dir]
    if chosen and all(path.is_relative_to(LIBRARY_TESTS) for path in chosen):
        return

    from monitoring.embedded.postgres import Postgres
    from monitoring.embedded.valkey import Valkey
    from monitoring.home import kept_secret, prepare_home

    prepare_home(home)
    os.environ["DJANGO_SETTINGS_MODULE"] = "monitoring.settings"
    os.environ["PARCELWATCH_SECRET_KEY"] = kept_secret(home, "secret_key")
    early_config.stash[SERVERS] = [Postgres(home), Valkey(home)]
    for server in early_config.stash[SERVERS]:
        os.environ[server.url_variable] = server.url
        early_config.add_cleanup(
            lambda folder=server.socket_dir: shutil.rmtree(folder, ignore_errors=True)
        )


@pytest.fixture(scope="session")
def embedded_servers(pytestconfig):
    """PostGIS and Valkey, running at DATABASE_URL and REDIS_URL."""
    with ExitStack() as stack:
        for server in pytestconfig.stash[SERVERS]:
            stack.enter_context(server.in_use())
        yield

"""Gives a command a ready database and broker, whether or not `serve` is running."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from monitoring.embedded.postgres import Postgres
from monitoring.embedded.server import EmbeddedServer
from monitoring.embedded.valkey import Valkey
from monitoring.errors import ServiceError
from monitoring.home import home_dir, kept_secret, prepare_home, serve_lock
from monitoring.locks import is_held

MIGRATION_LOCK_ID = int.from_bytes(b"pwmigrat")
WORKER_REPLY_TIMEOUT_S = 1.0


@dataclass(frozen=True)
class Service:
    home: Path
    embedded: tuple[EmbeddedServer, ...]

    def announce(self, queued: str) -> None:
        print(queued if self.broker_has_workers() else f"{queued} It starts when `serve` does.")

    def broker_has_workers(self) -> bool:
        """Whether work that is queued now will be picked up without starting anything.

        True while `serve` or `demo` runs in this home. A broker of the user's own may also
        have workers elsewhere, so they are asked, which takes up to a second.
        """
        if is_held(serve_lock(self.home)):
            return True
        if any(isinstance(server, Valkey) for server in self.embedded):
            return False
        from kombu.exceptions import OperationalError

        from workers.app import app

        try:
            return bool(app.control.ping(timeout=WORKER_REPLY_TIMEOUT_S, limit=1))
        except OperationalError:
            return False


@contextmanager
def connected(*, migrate: bool = True) -> Iterator[Service]:
    """Set up Django on a migrated database. Import models only inside.

    Embedded servers stand in for an unset DATABASE_URL or REDIS_URL; the last command to leave
    stops them. Django reads its settings once, so use this once in a process.
    """
    home = home_dir()
    prepare_home(home)
    os.environ["PARCELWATCH_HOME"] = str(home)
    os.environ["DJANGO_SETTINGS_MODULE"] = "monitoring.settings"
    if not os.environ.get("PARCELWATCH_SECRET_KEY"):
        os.environ["PARCELWATCH_SECRET_KEY"] = kept_secret(home, "secret_key")
    if not os.environ.get("PARCELWATCH_METRICS_TOKEN"):
        os.environ["PARCELWATCH_METRICS_TOKEN"] = kept_secret(home, "metrics_token")
    servers = (Postgres(home), Valkey(home))
    embedded = tuple(server for server in servers if not os.environ.get(server.url_variable))
    with ExitStack() as stack:
        for server in embedded:
            stack.enter_context(server.in_use())
            os.environ[server.url_variable] = server.url

        import django
        from django.db import connections

        django.setup()
        stack.callback(connections.close_all)
        _connect()
        if migrate:
            apply_pending_migrations()
        yield Service(home, embedded)


def _connect() -> None:
    from django.db import OperationalError, connection

    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise ServiceError(f"Cannot connect to the database: {error}") from error


def apply_pending_migrations() -> None:
    from django.core.management import call_command
    from django.db import DatabaseError, connection
    from django.db.migrations.executor import MigrationExecutor

    # The lock is the database's, since commands on several machines may share it.
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK_ID])
    try:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)
    except DatabaseError as error:
        raise ServiceError(f"Cannot create or upgrade the database's tables: {error}") from error
    finally:
        connection.close()  # which releases the lock

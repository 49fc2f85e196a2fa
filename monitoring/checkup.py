"""The checks of `doctor`. Each yields its faults, with the way to mend them."""

import shutil
from collections.abc import Callable, Iterator
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from redis import RedisError

from alerts.channels import sender
from alerts.models import Contact
from core.models import ApiKey
from monitoring import backlog
from monitoring.home import PRIVATE_FOLDERS, home_dir
from workers import heartbeats

MIN_FREE_BYTES = 1_000_000_000
STUCK_AFTER_S = 600
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")


def home() -> Iterator[str]:
    for folder in (home_dir() / name for name in PRIVATE_FOLDERS):
        if folder.stat().st_mode & 0o007:
            yield f"{folder} is open to other users. Run: chmod 700 {folder}"


def disk() -> Iterator[str]:
    for folder in home_dir(), home_dir() / "uploads":  # which may be a volume of its own
        if (free := shutil.disk_usage(folder).free) < MIN_FREE_BYTES:
            yield f"Only {free / 1e6:.0f} MB is free in {folder}. Free some, or move the home."
            return


def database() -> Iterator[str]:
    if _value("SHOW transaction_read_only") == "on":
        yield "It is read-only. Point DATABASE_URL at the primary server."


def postgis() -> Iterator[str]:
    if not _value("SELECT count(*) FROM pg_available_extensions WHERE name = 'postgis'"):
        yield "It is missing. Install the PostGIS package on the database's server."


def migrations() -> Iterator[str]:
    executor = MigrationExecutor(connection)
    if plan := executor.migration_plan(executor.loader.graph.leaf_nodes()):
        yield f"{len(plan)} are not applied. Run: parcelwatch manage migrate"


def broker() -> Iterator[str]:
    try:
        memory = heartbeats.broker().info("memory")
    except RedisError as error:
        yield f"It does not answer ({error}). Start it, or correct REDIS_URL."
        return
    if (policy := memory["maxmemory_policy"]) != "noeviction":
        yield f"With {policy} it may drop messages. Set its maxmemory-policy to noeviction."


def workers() -> Iterator[str]:
    if dead := heartbeats.dead_parts():
        yield f"No heartbeat from: {', '.join(dead)}. Start `parcelwatch serve`, or read its log."


def stuck_work() -> Iterator[str]:
    for name, work in (backlog.pending_by_topic() | {"outbox": backlog.outbox()}).items():
        if work.overdue_s > STUCK_AFTER_S:
            yield f"{name} is {work.overdue_s / 60:.0f} minutes behind. Start or add workers."
        # A receiver that is down is no fault of the service.
        if work.failing and name != "outbox":
            yield f"{name} fails for {work.failing} tasks. The worker's log has the cause."


def channels() -> Iterator[str]:
    contacts = Contact.objects.filter(removed_at=None)
    for channel in contacts.order_by("channel").values_list("channel", flat=True).distinct():
        if not sender(channel).is_configured():
            yield f"{channel} has contacts and is not set up. See docs/channels.md."


def orphaned_keys(**which: object) -> Iterator[str]:
    for key in ApiKey.objects.orphaned().filter(**which).order_by("pk"):
        yield (
            f"{key} of {key.organisation.slug} still works, but its maker, {key.made_by}, is gone. "
            "Revoke it, or keep it on the page of API keys."
        )


def production_settings() -> Iterator[str]:
    """An installation that only this machine can reach needs none of them."""
    is_local = urlsplit(settings.PUBLIC_URL).hostname in LOOPBACK_NAMES
    if all(host.strip("[]") in LOOPBACK_NAMES for host in settings.ALLOWED_HOSTS) and is_local:
        return
    if is_local or not settings.PUBLIC_URL.startswith("https://"):
        yield "Links in messages need a public https:// address. Set PARCELWATCH_PUBLIC_URL."
    if not settings.SECURE_SSL_REDIRECT:
        yield "Logins travel unencrypted. Put a TLS proxy in front, and set PARCELWATCH_HTTPS=1."
        return
    for message in checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True):
        if not message.is_silenced():
            yield message.msg


def _value(query: str) -> object:
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]


CHECKS: dict[str, Callable[[], Iterator[str]]] = {
    "Home": home,
    "Disk space": disk,
    "Database": database,
    "PostGIS": postgis,
    "Migrations": migrations,
    "Broker": broker,
    "Workers": workers,
    "Stuck work": stuck_work,
    "Channels": channels,
    "API keys": orphaned_keys,
    "Production settings": production_settings,
}

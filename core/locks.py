"""PostgreSQL's advisory locks. Each has a space of its own, and a number within it."""

from enum import Enum, IntEnum, unique

from django.db import connection

MAX_KINDS = 16


@unique
class Space(IntEnum):
    JOBS = 1
    EPISODES = 2
    FEED = 3
    ROUTING = 4
    SUBSCRIBING = 5
    IDEMPOTENCY = 6
    RISKS = 7
    PENDING = 8


def number_for(organisation_id: int, kind: Enum) -> int:
    """For a space in which each organisation has a lock of each kind."""
    return organisation_id * MAX_KINDS + list(type(kind)).index(kind)


def hold_until_commit(space: Space, number: int = 0) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s::integer)", [int(space), number])


def try_until_commit(space: Space, number: int) -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s, %s::integer)", [int(space), number])
        return cursor.fetchone()[0]

"""The change feed.

An id is drawn before its transaction commits, so a reader that goes by ids can pass one that
appears later. Positions are given out after the commit, by one transaction at a time, and so
become visible in order. No writer waits for another, and no long transaction holds the feed up.
"""

import base64
import threading
import time

from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from alerts.rows import EventPages, EventRow
from core.actors import Actor
from core.errors import ConflictError
from core.locks import Space, hold_until_commit

NOW = "now"
LOOK_EVERY_S = 0.1
# Per web process, whose other threads must stay free for other requests.
_waiting_room = threading.BoundedSemaphore(4)

# Shifted ids keep their order, and need no join as ranks would. `position + 0` is what is indexed,
# and `id + 0` keeps PostgreSQL from walking through all ids for the least.
LAST = "SELECT COALESCE(max(position + 0), 0) FROM alerts_event"
LAST_OR_NULL = "SELECT position FROM alerts_event ORDER BY position + 0 DESC NULLS FIRST LIMIT 1"
NEW_POSITION = (
    f"id + 1 + ({LAST}) - (SELECT min(id + 0) FROM alerts_event WHERE position + 0 IS NULL)"
)
NUMBER_NEW_EVENTS = f"UPDATE alerts_event SET position = {NEW_POSITION} WHERE position + 0 IS NULL"


def head() -> int:
    """The last position, once every committed event has one. Positions have gaps."""
    with connection.cursor() as cursor:
        cursor.execute(LAST_OR_NULL)
        [last] = cursor.fetchone() or [0]
        if last is None:
            with transaction.atomic():
                hold_until_commit(Space.FEED)
                cursor.execute(NUMBER_NEW_EVENTS)
            cursor.execute(LAST)
            [last] = cursor.fetchone()
    return last


def mark_routed(events: QuerySet) -> None:
    """Numbers them in the same write, so that a first reader finds no backlog to number.

    The feed's lock also orders all writes to events, so this cannot deadlock with `head`.
    """
    hold_until_commit(Space.FEED)
    events.update(routed=True, position=RawSQL(f"COALESCE(position, {NEW_POSITION})", []))


def read(
    actor: Actor, events: EventPages, cursor: str | None, wait_s: float = 0
) -> tuple[list[EventRow], str]:
    """The `events` after the cursor, and the next cursor. With none, waits for up to `wait_s`."""
    last = head()
    after = last if cursor == NOW else _position(actor, cursor, last)
    page = events.between(after, last)
    if not page and wait_s and _waiting_room.acquire(blocking=False):
        try:
            deadline = time.monotonic() + wait_s
            while not page and time.monotonic() < deadline:
                time.sleep(LOOK_EVERY_S)
                after, last = last, head()
                page = events.between(after, last)
        finally:
            _waiting_room.release()
    reached = page[-1].position if len(page) == events.size else last
    token = f"{actor.organisation.pk}:{reached}".encode()
    return page, base64.urlsafe_b64encode(token).decode().rstrip("=")


def _position(actor: Actor, cursor: str | None, last: int) -> int:
    if not cursor:
        return 0
    try:
        organisation_id, position = map(int, base64.urlsafe_b64decode(cursor + "==").split(b":"))
    except ValueError:
        organisation_id = position = -1
    if organisation_id != actor.organisation.pk or position < 0:
        raise ValidationError({"cursor": "Not a cursor of this feed."})
    if position > last:
        raise ConflictError(
            "This cursor is ahead of the feed, as after a restore. Start again without one."
        )
    return position

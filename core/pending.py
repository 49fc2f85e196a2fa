"""Short follow-up work. It is noted in the transaction of the change that calls for it."""

import logging
import zlib
from collections.abc import Callable, Iterable
from datetime import timedelta

from celery import current_app
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F
from django.utils import timezone

from core.locks import Space, try_until_commit
from core.models import Pending
from core.task_names import DRAIN_PENDING

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=1)

Handler = Callable[[list[int]], None]


def note(topic: str, keys: Iterable[int]) -> None:
    """Rows are only ever added here, so that writers never wait for each other."""
    now = timezone.now()
    if Pending.objects.bulk_create(
        (Pending(topic=topic, key=key, due_at=now) for key in keys), 10_000
    ):
        transaction.on_commit(lambda: nudge(topic), robust=True)


def note_once(topic: str, keys: Iterable[int]) -> None:
    """For work that the clock asks for, and that would pile up while no worker runs."""
    waiting = Pending.objects.filter(topic=topic).values_list("key", flat=True)
    if keys := set(keys):
        note(topic, sorted(keys - set(waiting)))


def nudge(topic: str) -> None:
    current_app.send_task(DRAIN_PENDING, args=[topic], retry=False)


def due_topics() -> list[str]:
    due = Pending.objects.filter(due_at__lte=timezone.now())
    return list(due.order_by("topic").values_list("topic", flat=True).distinct())


def drain(topic: str, handler: Handler, batch_rows: int, *, solo: bool = False) -> None:
    """The handler's changes and the removal of its rows commit together, or not at all.

    Long work is `solo`: it takes one worker at a time, and leaves the others free.
    """
    while True:
        with transaction.atomic():
            if solo and not try_until_commit(Space.PENDING, zlib.crc32(topic.encode()) >> 1):
                return
            due = Pending.objects.filter(topic=topic, due_at__lte=timezone.now())
            free = due.select_for_update(skip_locked=True)
            keys = sorted(set(free.order_by("pk").values_list("key", flat=True)[:batch_rows]))
            if not keys:
                return
            # Also the later notes of these keys, or else each would repeat the work.
            ids = list(free.filter(key__in=keys).values_list("pk", flat=True))
            failed = _failing(handler, keys, topic)
            taken = Pending.objects.filter(pk__in=ids)
            taken.exclude(key__in=failed).delete()
            taken.update(failures=F("failures") + 1, due_at=timezone.now() + RETRY_AFTER)


def _failing(handler: Handler, keys: list[int], topic: str) -> list[int]:
    """Halves a batch that fails, so that one bad key holds no other back."""
    try:
        with transaction.atomic():
            handler(keys)
    except (OperationalError, InterfaceError):
        raise
    except Exception:
        if len(keys) == 1:
            logger.exception("%s failed for %s", topic, keys[0])
            return keys
        half = len(keys) // 2
        return _failing(handler, keys[:half], topic) + _failing(handler, keys[half:], topic)
    return []

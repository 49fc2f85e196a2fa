"""What waits to be done, in all organisations. No query reads the history of alerts."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Min, Q
from django.utils import timezone

from alerts.models import Delivery
from core.models import Pending

RECENT_DELIVERIES = 10_000


class Backlog(NamedTuple):
    waiting: int = 0
    failing: int = 0
    overdue_s: float = 0


def pending_by_topic() -> dict[str, Backlog]:
    rows = Pending.objects.values_list("topic").annotate(
        waiting=Count("pk"), failing=Count("pk", filter=Q(failures__gt=0)), due=Min("due_at")
    )
    return {topic: _backlog(waiting, failing, due) for topic, waiting, failing, due in rows}


def outbox() -> Backlog:
    totals = Delivery.objects.filter(state=Delivery.State.PENDING).aggregate(
        waiting=Count("pk"), failing=Count("pk", filter=~Q(attempts=[])), due=Min("due_at")
    )
    return _backlog(**totals)


def recently_failed_deliveries() -> int:
    recent = Delivery.objects.order_by("-pk").values("pk")[:RECENT_DELIVERIES]
    return Delivery.objects.filter(pk__in=recent, state=Delivery.State.FAILED).count()


def _backlog(waiting: int, failing: int, due: datetime | None) -> Backlog:
    return Backlog(waiting, failing, max(0, (timezone.now() - due).total_seconds()) if due else 0)

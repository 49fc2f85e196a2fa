"""Events and their alerts as named tuples, which cost far less than models to read by the page."""

from collections import namedtuple
from collections.abc import Iterable
from functools import cache
from typing import Any

import orjson
from django.db.models import BigIntegerField, QuerySet

from alerts.models import Alert
from core.api.statements import Slot, Statement, array_text, pk_in_slot

EventRow = namedtuple(
    "EventRow",
    "facts evidence state severity wording longitude latitude expires_at acknowledged_by expired "
    "uuid change at position alert_id",
)
AlertRow = namedtuple("AlertRow", "id kind subject name parcel_id holding_id raised_at")


class EventPages:
    """Some events in the order of the feed. The query is built once for all their pages."""

    def __init__(self, events: QuerySet, size: int) -> None:
        self.size = size
        after, last = Slot("after", BigIntegerField()), Slot("last", BigIntegerField())
        page = events.filter(position__gt=after, position__lte=last).order_by("position")[:size]
        self._page = Statement(page.values_list(*EventRow._fields))

    def between(self, after: int, last: int) -> list[EventRow]:
        rows = self._page.rows(after=after, last=last) if after < last else []
        return [
            EventRow(orjson.loads(facts), orjson.loads(evidence), *rest)
            for facts, evidence, *rest in rows
        ]


def alerts_of(events: Iterable[Any]) -> dict[int, Any]:
    ids = list({event.alert_id for event in events})
    return (
        {row[0]: AlertRow._make(row) for row in _alerts_by_id().rows(ids=array_text(ids))}
        if ids
        else {}
    )


@cache
def _alerts_by_id() -> Statement:
    chosen = Alert.objects.filter(pk_in_slot("ids"))
    return Statement(chosen.with_holding().values_list(*AlertRow._fields), prepared=True)

"""Events and their alerts as named tuples, which cost far less than models to read by the page."""

from collections import namedtuple
from collections.abc import Iterable
from functools import cache
from typing import Any

import orjson
from django.contrib.postgres.fields import ArrayField
from django.db.models import BigIntegerField, F, QuerySet

from alerts.models import Alert
from core.api.statements import AnyOf, Slot, Statement

EventRow = namedtuple(
    "EventRow",
    "facts evidence state severity wording longitude latitude expires_at acknowledged_by expired "
    "uuid change at position alert_id",
)
AlertRow = namedtuple("AlertRow", "id kind subject name parcel_id holding_id raised_at")


def event_rows(events: QuerySet) -> list[EventRow]:
    rows = Statement(events.values_list(*EventRow._fields)).rows()
    return [
        EventRow(orjson.loads(facts), orjson.loads(evidence), *rest)
        for facts, evidence, *rest in rows
    ]


def alerts_of(events: Iterable[Any]) -> dict[int, Any]:
    ids = list({event.alert_id for event in events})
    return {row[0]: AlertRow._make(row) for row in _alerts_by_id().rows(ids=ids)} if ids else {}


@cache
def _alerts_by_id() -> Statement:
    chosen = Alert.objects.filter(AnyOf(F("pk"), Slot("ids", ArrayField(BigIntegerField()))))
    return Statement(chosen.with_holding().values_list(*AlertRow._fields), prepared=True)

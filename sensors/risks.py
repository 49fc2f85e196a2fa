"""Stores each parcel's risk of one kind, and keeps the history of its level."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

import orjson
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from psycopg.types.json import Json

from core import bulk
from core.locks import Space, hold_until_commit, number_for
from parcels.models import Parcel, Season
from sensors.models import Risk


class Assessed(NamedTuple):
    parcel_id: int
    level: int
    wording: str  # a key of `sensors.wordings.WORDINGS`
    facts: dict[str, Any]
    details: dict[str, Any]
    device_id: int | None = None
    distance_m: float | None = None
    data_at: datetime | None = None
    valid_until: datetime | None = None


DUMPS = partial(orjson.dumps, default=list, option=orjson.OPT_SERIALIZE_NUMPY)
# Not jsonb, which ANALYZE would sort.
TYPES = ["int8", "int2", "text", "json", "json", "int8", "float8", "timestamptz", "timestamptz"]
END_CHANGED = """
    UPDATE sensors_risk AS risk SET until = %(now)s
    FROM incoming
    WHERE risk.parcel_id = incoming.parcel_id AND kind = %(kind)s AND until IS NULL
      AND (risk.level <> incoming.level
           -- Or else the history would claim the level for the time when its data was stale.
           OR risk.valid_until < %(now)s AND incoming.valid_until > %(now)s)
"""
UPSERT = """
    INSERT INTO sensors_risk AS risk (organisation_id, kind, since, {columns})
    SELECT %(organisation)s, %(kind)s, %(now)s, {columns} FROM incoming
    ON CONFLICT (parcel_id, kind) WHERE until IS NULL DO UPDATE SET ({columns}) = ({new})
    WHERE ({old}) IS DISTINCT FROM ({new})
""".format(
    **{
        name: ", ".join(prefix + column for column in Assessed._fields)
        for name, prefix in {"columns": "", "old": "risk.", "new": "excluded."}.items()
    }
)


def take_turn(organisation_id: int, kind: Risk.Kind) -> None:
    """Call before reading an assessment's inputs, so that an older one never lands last."""
    hold_until_commit(Space.RISKS, number_for(organisation_id, kind))


def latest_season(organisation_id: int) -> Season | None:
    return Season.objects.filter(organisation=organisation_id).order_by("-year").first()


def present_parcels(organisation_id: int) -> QuerySet[Parcel]:
    latest = latest_season(organisation_id)
    return Parcel.objects.filter(season=latest) if latest else Parcel.objects.none()


@transaction.atomic
def store_risks(organisation_id: int, kind: Risk.Kind, assessed: Iterable[Assessed]) -> None:
    values: dict[str, Any] = {"organisation": organisation_id, "kind": kind, "now": timezone.now()}
    columns = dict(zip(Assessed._fields, TYPES, strict=True))
    rows = ((*each[:3], _json(each.facts), _json(each.details), *each[5:]) for each in assessed)
    with bulk.staged("incoming", columns, rows), connection.cursor() as cursor:
        cursor.execute(END_CHANGED, values)
        cursor.execute(UPSERT, values)


def _json(value: dict[str, Any]) -> Json:
    return Json(value, DUMPS)


def end_past_risks(organisation_id: int) -> None:
    """A new season's parcels replace the old."""
    current = Risk.objects.filter(organisation=organisation_id, until=None)
    current.exclude(parcel__season=latest_season(organisation_id)).update(until=timezone.now())


def public_details(details: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in details.items() if name != "memory"}

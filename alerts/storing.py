"""Saves many rows of a model. `bulk_create` would spend far longer on building its statement."""

from collections.abc import Sequence

import orjson
from django.db import connection
from django.db.models import Model

from core.bulk import refresh_statistics

BATCH_ROWS = 2_000
SAVE = """
    INSERT INTO {table} (id, {columns})
    SELECT COALESCE(id, nextval((SELECT pg_get_serial_sequence('{table}', 'id')::regclass))),
        {columns}
    FROM json_populate_recordset(NULL::{table}, %s)
    ON CONFLICT (id) DO UPDATE SET {changes}
    RETURNING id
"""


def save(rows: Sequence[Model], changing: Sequence[str]) -> None:
    """New rows get their ids, in order. Of the others, only the `changing` columns are written."""
    if not rows:
        return
    meta, quote = rows[0]._meta, connection.ops.quote_name
    names = [field.attname for field in meta.concrete_fields]
    statement = SAVE.format(
        table=meta.db_table,
        columns=", ".join(quote(name) for name in names if name != "id"),
        changes=", ".join(f"{name} = excluded.{name}" for name in map(quote, changing)),
    )
    has_grown = sum(row.pk is None for row in rows) >= BATCH_ROWS
    with connection.cursor() as cursor:
        for start in range(0, len(rows), BATCH_ROWS):
            batch = rows[start : start + BATCH_ROWS]
            values = [{name: getattr(row, name) for name in names} for row in batch]
            text = orjson.dumps(values, str, orjson.OPT_SERIALIZE_NUMPY).decode()
            cursor.execute(statement, [text])
            for row, (pk,) in zip(batch, cursor.fetchall(), strict=True):
                row.pk, row._state.adding, row._state.db = pk, False, connection.alias
    if has_grown:  # or the commit may check each foreign key by a plan made for a tiny table
        refresh_statistics(type(rows[0]))

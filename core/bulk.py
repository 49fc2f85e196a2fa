"""Moves many rows in and out of PostgreSQL, in its binary format."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
import pandas as pd
import psycopg
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL
from numpy.typing import NDArray
from psycopg import sql

BATCH_ROWS = 20_000

Rows = Iterable[Sequence[Any]]
Columns = dict[str, NDArray[Any]]
Layout = dict[str, tuple[str, str]]  # each column's PostgreSQL type and SQL, which is never null

# A box arrives as four numbers (east, north, west, south), and texts as their bytes, end to end.
NUMPY_TYPES = {"bool": "u1", "int2": "i2", "int4": "i4", "int8": "i8"}
NUMPY_TYPES |= {"float4": "f4", "float8": "f8", "box": "f8", "text": "u1"}


def frame_rows(frame: pd.DataFrame) -> Rows:
    """A table's rows as Python values, with None for every kind of unknown."""
    for start in range(0, len(frame), BATCH_ROWS):
        batch = frame.iloc[start : start + BATCH_ROWS]
        yield from batch.astype(object).where(batch.notna(), None).to_numpy().tolist()


def copy_rows(table: str, columns: Mapping[str, str], rows: Rows) -> None:
    """`columns` maps each name to its PostgreSQL type, in the order of a row's values."""
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT BINARY)").format(
        sql.Identifier(table), sql.SQL(", ").join(map(sql.Identifier, columns))
    )
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(statement) as copy,
    ):
        copy.set_types(list(columns.values()))
        for row in rows:
            copy.write_row(row)


@contextmanager
def staged(table: str, columns: Mapping[str, str], rows: Rows) -> Iterator[None]:
    """Hold rows in a temporary table. Use it in a transaction, whose rollback drops the table."""
    name = sql.Identifier(table)
    definitions = sql.SQL(", ").join(
        sql.SQL("{} {}").format(sql.Identifier(column), sql.SQL(kind))
        for column, kind in columns.items()
    )
    with connection.cursor() as cursor:
        cursor.execute(
            sql.SQL("CREATE TEMPORARY TABLE {} ({})").format(name, definitions).as_string()
        )
        copy_rows(table, columns, rows)
        cursor.execute(sql.SQL("ANALYZE {}").format(name).as_string())
        yield
        cursor.execute(sql.SQL("DROP TABLE {}").format(name).as_string())


def refresh_statistics(*models: type[Model]) -> None:
    """Without this, queries right after a load are planned for the empty table."""
    names = sql.SQL(", ").join(sql.Identifier(model._meta.db_table) for model in models)
    with connection.cursor() as cursor:
        cursor.execute(sql.SQL("ANALYZE (SKIP_LOCKED) {}").format(names).as_string())


def read_rows(rows: QuerySet[Any, Any], batch_rows: int = BATCH_ROWS) -> Iterator[tuple[Any, ...]]:
    """Stream a `values_list` query of plain columns. One statement sees one snapshot."""
    try:
        statement, parameters = rows.query.sql_with_params()
    except EmptyResultSet:
        return
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        yield from cursor.stream(statement, parameters, binary=True, size=batch_rows)


def fetch_binary(statement: str, parameters: Any, *, keep_plan: bool = False) -> list[tuple]:
    """Django's own cursor would have the bytes spelt out in hexadecimal."""
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        prepare = None if keep_plan else False  # None prepares it once it has run a few times
        return cursor.execute(statement, parameters, binary=True, prepare=prepare).fetchall()


def packing(layout: Layout) -> str:
    """SQL that packs each column into one value, which NumPy reads without a loop."""
    return ", ".join(
        f"string_agg({'box_' if kind == 'box' else kind}send(({sql})::{kind}), '')"
        for kind, sql in layout.values()
    )


def unpacked(layout: Layout, groups: Sequence[Sequence[Any]]) -> Columns:
    """Joins the rows of a query that begins with the `packing`."""
    columns = {}
    for at, (name, (kind, _sql)) in enumerate(layout.items()):
        packed = b"".join(group[at] or b"" for group in groups)
        columns[name] = np.frombuffer(packed, f">{NUMPY_TYPES[kind]}").astype(NUMPY_TYPES[kind])
    return columns


def one_of(values: list[Any], kind: Literal["bigint", "text"] = "bigint") -> RawSQL:
    """For `__in` with more values than a statement may have parameters."""
    return RawSQL(f"SELECT unnest(%s::{kind}[])", [values])


def update_rows(rows: Sequence[Model], fields: Sequence[str]) -> None:
    """As `bulk_update`, whose CASE expressions take a millisecond a row to build."""
    if not rows:
        return
    meta = rows[0]._meta
    columns = [meta.pk, *(field for field in meta.concrete_fields if field.name in fields)]
    statement = sql.SQL(
        "UPDATE {table} SET {changes} FROM jsonb_populate_recordset(NULL::{table}, %s) AS new "
        "WHERE {table}.{pk} = new.{pk}"
    ).format(
        table=sql.Identifier(meta.db_table),
        pk=sql.Identifier(str(meta.pk.column)),
        changes=sql.SQL(", ").join(
            sql.SQL("{0} = new.{0}").format(sql.Identifier(str(field.column)))
            for field in columns[1:]
        ),
    )
    values = [{field.column: getattr(row, field.attname) for field in columns} for row in rows]
    with connection.cursor() as cursor:
        cursor.execute(statement.as_string(), [json.dumps(values, default=str)])

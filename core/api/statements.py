"""Queries that are built once and run often. Building one costs more than running it."""

from typing import Any, Self

import psycopg
from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BigIntegerField, Expression, F, Field, Lookup, QuerySet
from psycopg.sql import Literal


class Slot(Expression):
    """Stands for a value that `Statement.rows` is given by name."""

    def __init__(self, name: str, output_field: Field) -> None:
        super().__init__(output_field)
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        field: Any = self.output_field
        return f"%s::{field.cast_db_type(connection)}", [self]


class AnyOf(Lookup):
    """`AnyOf(F("pk"), Slot(...))` is `__in` for a slot that holds an array."""

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, of_column = self.process_lhs(compiler, connection)
        array, of_array = self.process_rhs(compiler, connection)
        return f"{column} = ANY({array})", [*of_column, *of_array]


def pk_in_slot(name: str) -> AnyOf:
    return AnyOf(F("pk"), Slot(name, ArrayField(BigIntegerField())))


def array_text(ids: list[int]) -> str:
    """For such a slot. Given the list itself, the driver would inspect each member."""
    return f"{{{','.join(map(str, ids))}}}"


class Statement:
    """A compiled `values_list` query. Its rows are the driver's: no field converts them.

    From its second use on, a `prepared` one is also planned only once on each connection. That
    suits a query whose best plan does not depend on its slots, such as a look-up by key.
    """

    def __init__(self, rows: QuerySet[Any, Any], *, prepared: bool = False) -> None:
        self.query, self.prepared = rows.query, prepared
        self.compiled: tuple[str, list[str]] | None = None

    def rows(self, **slots: Any) -> list[tuple[Any, ...]]:
        connection: Any = connections[DEFAULT_DB_ALIAS]
        connection.close_if_health_check_failed()
        connection.ensure_connection()
        kind = _PreparingCursor if self.prepared and self.compiled else psycopg.Cursor
        try:
            sql, names = self.compiled = self.compiled or self._compile(connection.connection)
        except EmptyResultSet:
            return []
        wrap = connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
        with connection.wrap_database_errors, wrap(kind(connection.connection)) as cursor:
            cursor.execute(sql, [slots[name] for name in names])
            return cursor.cursor.fetchall()

    def _compile(self, driver: psycopg.Connection) -> tuple[str, list[str]]:
        """Fixed values are quoted into the text, so that a plan which is kept can rely on them."""
        sql, values = self.query.sql_with_params()
        quoted = [
            "%s" if isinstance(each, Slot) else Literal(each).as_string(driver).replace("%", "%%")
            for each in values
        ]
        names = [each.name for each in values if isinstance(each, Slot)]
        return sql.replace("%%", "%%%%") % tuple(quoted), names


class _PreparingCursor(psycopg.Cursor):
    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        return super().execute(query, params, prepare=True, binary=True)

"""Queries that are built once and run often. Building one costs more than running it."""

from typing import Any

import psycopg
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Expression, Field, QuerySet


class Slot(Expression):
    """Stands for a value that `Statement.rows` is given by name."""

    def __init__(self, name: str, output_field: Field) -> None:
        super().__init__(output_field)
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return f"%s::{self.output_field.cast_db_type(connection)}", [self]


class Statement:
    """A compiled `values_list` query. Its rows are the driver's: no field converts them.

    A prepared statement is also planned only once on each connection. That suits a query whose
    best plan does not depend on its values, such as a look-up by key.
    """

    def __init__(self, rows: QuerySet[Any, Any], *, prepared: bool = False) -> None:
        self.prepared = prepared
        try:
            self.sql, self.parameters = rows.query.sql_with_params()
        except EmptyResultSet:
            self.sql, self.parameters = "", ()

    def rows(self, **slots: Any) -> list[tuple[Any, ...]]:
        if not self.sql:
            return []
        values = [slots[each.name] if isinstance(each, Slot) else each for each in self.parameters]
        if not self.prepared:
            with connection.cursor() as cursor:
                cursor.execute(self.sql, values)
                return list(cursor.fetchall())
        connection.close_if_health_check_failed()
        connection.ensure_connection()
        with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as prepared:
            return prepared.execute(self.sql, values, prepare=True, binary=True).fetchall()

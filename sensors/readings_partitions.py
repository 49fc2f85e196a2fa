"""Adds a month's partition when its first reading arrives."""

from contextlib import closing

import numpy as np
from django.db import DEFAULT_DB_ALIAS, connection, connections
from numpy.typing import NDArray

MISSING = """
    SELECT name FROM unnest(%s::name[]) AS name WHERE NOT EXISTS (
        SELECT FROM pg_class WHERE relname = name AND relnamespace = current_schema::regnamespace
    )
"""
# Makers of partitions take turns. Reading and writing do not conflict with this lock.
TAKE_TURN = "LOCK TABLE ONLY sensors_reading IN SHARE UPDATE EXCLUSIVE MODE"
# CREATE TABLE ... PARTITION OF would wait for every reader, and stop all who come after.
ADD = """
    CREATE TABLE {name} (LIKE sensors_reading);
    ALTER TABLE sensors_reading ATTACH PARTITION {name}
    FOR VALUES FROM ('{start}-01 00:00Z') TO ('{end}-01 00:00Z')
"""


def ensure_partitions(times_utc: NDArray[np.datetime64]) -> None:
    """On a connection of its own, so that no lock lasts as long as the caller's transaction."""
    months = {
        f"sensors_reading_{month}".replace("-", "_"): month
        for month in np.unique(times_utc.astype("datetime64[M]"))
    }
    with connection.cursor() as cursor:
        cursor.execute(MISSING, [list(months)])
        missing = [name for (name,) in cursor.fetchall()]
    if not missing:
        return
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as own, own.cursor() as cursor:
        for name in missing:
            with own.connection.transaction():
                cursor.execute(TAKE_TURN)
                cursor.execute(MISSING, [[name]])
                if cursor.fetchone():
                    cursor.execute(ADD.format(name=name, start=months[name], end=months[name] + 1))

"""Follows a table in which triggers note changes, each with its `transaction_id`."""

from typing import Any, NamedTuple

from core.bulk import fetch_binary

LAST_TRANSACTION = 2**63 - 1
# Transactions commit in any order, so a reader remembers those that were open when it last looked.
# A restored backup may bring ids that the server has yet to reach; only a first look lists them.
NEWS = """
    SELECT concat(pg_postmaster_start_time(), pg_relation_filenode('{table}')),
           next, array_remove(others || own, NULL),
           ARRAY(
               SELECT {column} FROM {table} WHERE {owner} = %(owner)s
                  AND transaction_id BETWEEN %(first_unseen)s AND greatest(next, own, %(last)s)
               UNION ALL
               SELECT {column} FROM {table} WHERE {owner} = %(owner)s
                  AND transaction_id = ANY(%(still_open)s::int8[]) AND %(still_open)s <> '{{}}'
           ), {facts}
    FROM (
        SELECT pg_snapshot_xmax(snapshot)::text::int8, pg_current_xact_id_if_assigned()::text::int8,
               ARRAY(SELECT pg_snapshot_xip(snapshot)::text::int8)
        FROM pg_current_snapshot() AS snapshot
    ) AS now (next, own, others)
"""


class Cursor(NamedTuple):
    """A new one stands before every change. It means nothing in another `log`."""

    log: str = ""  # differs once the database has been restored or restarted
    first_unseen: int = 0
    still_open: list[int] = []  # mostly none, and then their half of the query is never planned


class ChangeLog(NamedTuple):
    table: str
    owner: str  # the column that says whose change it is
    column: str
    facts: str  # SQL for more values to read at the same instant; it may use `%(owner)s`

    def since(self, cursor: Cursor, owner_id: int) -> tuple[Cursor, list[int], list[Any]]:
        """The next cursor, each change's `column` (uncommitted ones recur), and the `facts`."""
        last = 0 if cursor.first_unseen else LAST_TRANSACTION
        asked = cursor._asdict() | {"owner": owner_id, "last": last}
        [row] = fetch_binary(NEWS.format(**self._asdict()), asked)
        return Cursor(*row[:3]), row[3], list(row[4:])

"""Work must grow in line with the rows, whatever PostgreSQL's statistics say."""

import pytest
from django.db import connection, transaction

from alerts import episodes, feed
from alerts.kinds import Kind
from alerts.models import Alert
from core.actors import Role
from parcels.models import Parcel
from tests.harness.agency import Agency
from tests.harness.alerting import contact, finding, member, subscribe
from tests.harness.farmland import register

ROWS = 300
DISCARDED = ("Rows Removed by Filter", "Rows Removed by Join Filter")


def rows_handled(plan):
    own = plan["Actual Rows"] + sum(plan.get(name, 0) for name in DISCARDED)
    return own * plan["Actual Loops"] + sum(map(rows_handled, plan.get("Plans", [])))


class Meter(dict):
    """Rehearses each statement, and keeps the most rows that it handled."""

    def __call__(self, execute, sql, parameters, many, context):
        if "alerts_" in sql and sql.split()[0] in ("SELECT", "UPDATE", "WITH"):
            database = connection.connection
            with database.transaction(force_rollback=True), database.cursor() as cursor:
                cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}", parameters)
                [[[explained]]] = cursor.fetchall()
            self[sql] = max(self.get(sql, 0), rows_handled(explained["Plan"]))
        return execute(sql, parameters, many, context)


def report(agency, **given):
    findings = {str(n): finding(str(n), **given) for n in range(ROWS)}
    episodes.report(agency.organisation.pk, Kind.FROST, findings)


@pytest.fixture
def misjudged(transactional_db):
    """As when autovacuum has come by during the first load: pages, and no live row on them."""
    agency = Agency("agency")
    agency.load("parcels", register())
    with transaction.atomic():
        report(agency)
        transaction.set_rollback(True)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE alerts_alert, alerts_event")
    return agency


def test_no_statement_compares_every_pair_of_rows(misjudged, post):
    parcel = Parcel.objects.get(parcel_id="001").pk
    staff, farmer = misjudged.client(), misjudged.client(Role.FARMER, holding="North")
    subscribe(contact(misjudged, member(misjudged)))
    with connection.execute_wrapper(meter := Meter()):
        report(misjudged, parcel=parcel)
        report(misjudged, parcel=parcel, severity=3)
        feed.head()
        for client in staff, farmer:
            for path in "", "feed/", "cap/":
                query = {"kind": "frost", "bbox": "10,47,12,49", "page_size": 1000}
                assert client.get(f"/api/v1/alerts/{path}", query).status_code == 200
        [digest] = post.deliver()
        assert staff.post(digest.link, {"rest": "1"}, format="multipart").status_code == 302
        assert Alert.objects.filter(state="acknowledged").count() == ROWS
        cleared = dict.fromkeys(map(str, range(ROWS)))
        episodes.report(misjudged.organisation.pk, Kind.FROST, cleared)
        assert len(post.deliver()) == 1
    assert max(meter.values()) >= ROWS
    assert {sql: rows for sql, rows in meter.items() if rows > 20 * ROWS} == {}


def test_a_poll_reads_no_event_that_it_does_not_return(misjudged):
    report(misjudged)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE alerts_event")  # which finds that no event has a position
    client = misjudged.client()
    feed.head()
    with connection.execute_wrapper(meter := Meter()):
        for query in "cursor=now", "kind=rust", "severity=alarm", "bbox=0,0,1,1", "page_size=5":
            assert client.get(f"/api/v1/alerts/feed/?{query}").status_code == 200
    assert 5 <= max(meter.values()) < 30

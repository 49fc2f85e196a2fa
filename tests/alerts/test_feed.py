"""The feed against real writers, each on a connection of its own."""

import random
import re
import sqlite3
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import pytest
from django.db import connection, transaction
from django.db.models import F, Max

from alerts import feed
from alerts.episodes import report
from alerts.kinds import Kind
from alerts.models import Event
from alerts.routing import route
from tests.harness.agency import Agency
from tests.harness.alerting import finding
from tests.harness.service import TIMEOUT_S

FEED = "/api/v1/alerts/feed/"
KINDS = [Kind.FROST, Kind.RUST, Kind.SENSOR, Kind.SOIL_WATER]  # one kind's writers take turns


class CrashError(Exception):
    pass


@pytest.fixture
def live(transactional_db):
    return Agency("agency")


class Poller:
    """Keeps a page and its cursor together or, when it crashes in the middle, neither."""

    def __init__(self, client):
        self.client, self.random = client, random.Random(5)
        self.cursor, self.kept, self.crashes = "", [], 0

    def catch_up(self):
        while True:
            page = self.client.get(FEED, {"cursor": self.cursor, "page_size": 230}).json()
            if not page["results"]:
                self.cursor = page["cursor"]
                return
            if self.random.random() < 0.2:
                self.crashes += 1
                continue
            self.kept += [event["id"] for event in page["results"]]
            self.cursor = page["cursor"]


def race(agency, rounds, batch):
    """In each round all writers draw their ids and then commit, in a shuffled order."""
    poller, shuffler = Poller(agency.client()), random.Random(1)

    def write(kind, number, written, may_commit):
        with closing(connection), transaction.atomic():
            findings = {f"{number}:{n}": finding() for n in range(batch)}
            report(agency.organisation.pk, kind, findings)
            written.set()
            may_commit.wait()

    with ThreadPoolExecutor(len(KINDS) + 1) as pool, ExitStack() as at_the_end:
        for number in range(rounds):
            writers = []
            for kind in KINDS:
                written, may_commit = threading.Event(), threading.Event()
                at_the_end.callback(may_commit.set)
                writer = pool.submit(write, kind, number, written, may_commit)
                writer.add_done_callback(lambda _, written=written: written.set())  # if it fails
                writers.append((may_commit, writer))
                assert written.wait(TIMEOUT_S)
            shuffler.shuffle(writers)
            for may_commit, writer in writers:
                may_commit.set()
                rival = pool.submit(number_events)
                poller.catch_up()  # while the commit is under way
                writer.result(), rival.result()
                poller.catch_up()
    return poller


def number_events():
    """As another client's request does."""
    with closing(connection):
        feed.head()


def test_a_crashing_client_gets_each_of_10000_events_once(live):
    poller = race(live, rounds=5, batch=500)
    written = Counter(map(str, Event.objects.values_list("uuid", flat=True)))
    assert len(written) == 10_000
    assert Counter(poller.kept) == written
    assert poller.crashes > 5
    ids = list(Event.objects.order_by("position").values_list("pk", flat=True))
    assert ids != sorted(ids)


def test_a_feed_that_went_by_id_would_lose_events(live, monkeypatch):
    def last_id():
        with transaction.atomic():
            feed.hold_until_commit(feed.Space.FEED)
            Event.objects.filter(position=None).update(position=F("pk"))
            return Event.objects.aggregate(last=Max("position"))["last"] or 0

    monkeypatch.setattr(feed, "head", last_id)
    assert 0 < len(race(live, rounds=2, batch=5).kept) < Event.objects.count()


def test_routing_numbers_its_events_behind_those_that_a_client_has_passed(empty):
    other, poller = Agency("other"), Poller(empty.client())
    written = []
    for number in range(3):
        written += report(empty.organisation.pk, Kind.FROST, {f"a{number}": finding()})
        poller.catch_up()
        report(other.organisation.pk, Kind.FROST, {str(number): finding()})
        written += report(empty.organisation.pk, Kind.FROST, {f"b{number}": finding()})
        route(empty.organisation.pk)
        assert not Event.objects.visible_to(empty.actor).filter(position=None).exists()
    poller.catch_up()
    assert poller.kept == [str(event.uuid) for event in written]


def test_a_long_poll_ends_with_the_first_event_that_matches(live, monkeypatch):
    kinds = iter([Kind.RUST, Kind.FROST])
    monkeypatch.setattr(
        feed.time, "sleep", lambda _: report(live.organisation.pk, next(kinds), {"a": finding()})
    )
    page = live.client().get(f"{FEED}?cursor=now&wait=30&kind=frost").json()
    assert [event["alert"]["kind"] for event in page["results"]] == ["frost"]


def test_the_documented_client_survives_a_crash_in_mid_page(empty, monkeypatch, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "alerts.md").read_text()
    code = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    assert len(code.splitlines()) <= 10
    events = report(empty.organisation.pk, Kind.FROST, {str(n): finding() for n in range(150)})
    client, asked = empty.client(), []

    def get(url, **options):
        asked.append(url)
        page = client.get(url.replace("wait=25", "wait=0")).json()
        if not page["results"]:
            raise CrashError
        if len(asked) == 2:
            page["results"][20] = None  # the client falls over this
        return httpx.Response(200, json=page, request=httpx.Request("GET", url))

    monkeypatch.setattr(httpx, "get", get)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("URL", "http://testserver")
    monkeypatch.setenv("KEY", "the test client has its own")
    for ending in TypeError, CrashError:
        names = {}
        with pytest.raises(ending):
            exec(code, names)
        names["db"].close()
    with closing(sqlite3.connect("alerts.db")) as db:
        kept = [row[0] for row in db.execute("SELECT id FROM events ORDER BY rowid")]
    assert kept == [str(event.uuid) for event in events]

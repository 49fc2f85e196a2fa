"""Faults strike real processes while a job is held, by a lock, halfway through its transaction."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import environ
import httpx
import psycopg
import pytest
from celery import Celery

from benchmarks.synthetic_register import Landscape, synthetic_claims, write_files
from core.task_names import WORK_THROUGH_JOBS
from monitoring.embedded.postgres import Postgres
from monitoring.embedded.valkey import Valkey
from monitoring.locks import wait_until
from parcelwatch.claims.tiles import TILE_PARCELS
from tests.harness.farmland import PARCELS, WRONG, register, signals
from tests.harness.service import Installation, kill

TIMEOUT_S = 120
# The season's pointer is the last thing that a run writes, and claims come after their parcels.
HOLD_RUN = "SELECT FROM parcels_season FOR NO KEY UPDATE"
HOLD_IMPORT = "LOCK TABLE parcels_claimversion IN SHARE MODE"


class Site:
    def __init__(self, service, serving, slug="a"):
        self.service, self.serving = service, serving
        self.organisation_id, key = service.shell(
            "from core.actors import Actor; from core.keys import create_key\n"
            f"organisation = Organisation.objects.create(slug='{slug}', name='{slug}')\n"
            "print(organisation.pk, create_key(Actor.operator(organisation), 'admin')[1])"
        ).split()
        headers = {"Authorization": f"Bearer {key}"}
        self.api = httpx.Client(
            base_url=f"{service.url}/api/v1/", headers=headers, trust_env=False, timeout=TIMEOUT_S
        )

    def connect(self):
        given = environ.Env.db_url_config(Postgres(self.service.home).url)
        names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host"}
        return psycopg.connect(**{name: given[key] for key, name in names.items()})

    def sql(self, statement):
        with self.connect() as connection:
            cursor = connection.execute(statement)
            return cursor.fetchone()[0] if cursor.description else None

    @contextmanager
    def holding(self, lock):
        connection = self.connect()
        connection.execute(lock)
        yield
        connection.close()

    def wait_until_held(self):
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
        assert wait_until(lambda: self.sql(waiting), TIMEOUT_S)

    def upload(self, kind, name, text):
        response = self.api.post("imports/", data={"kind": kind}, files={"file": (name, text)})
        return response.raise_for_status().headers["Location"]

    def start_run(self, **options):
        return self.api.post("runs/", json=options).raise_for_status().headers["Location"]

    def outcome(self, job):
        """Delivers the task again and again meanwhile, which also saves waiting for the sweep."""

        def has_ended():
            with Celery(broker=Valkey(self.service.home).url, set_as_current=False) as app:
                app.send_task(WORK_THROUGH_JOBS, args=[int(self.organisation_id)], queue="heavy")
            return self.api.get(job).json().get("finished_at")

        assert wait_until(has_ended, TIMEOUT_S)
        return self.api.get(job).json()

    def claims(self):
        return self.api.get("claims/").raise_for_status().json()["results"]

    def runs_shown(self):
        return {claim["run"] for claim in self.claims()}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    service = Installation(tmp_path_factory.mktemp("job-faults") / "home")
    with service.serving() as serving:
        site = Site(service, serving)
        site.outcome(site.upload("parcels", "p.geojson", register().to_json()))
        site.outcome(site.upload("signals", "s.csv", signals().to_csv()))
        assert wait_until(lambda: None not in site.runs_shown(), TIMEOUT_S)
        yield site


def test_a_run_survives_its_worker_and_an_emptied_broker(site):
    before = site.runs_shown()
    with site.holding(HOLD_RUN):
        run = site.start_run()
        site.wait_until_held()
        kill(site.serving, "--queues=heavy")
        kill(site.serving, "valkey-server")
        assert site.runs_shown() == before
    # Nothing delivers the task again but the service's own sweep.
    assert wait_until(lambda: site.runs_shown() != before, TIMEOUT_S)
    assert site.runs_shown() == {site.api.get(run).json()["id"]}


def test_a_run_and_a_decision_survive_a_crash_of_postgresql(site):
    claim = next(claim for claim in site.claims() if claim["parcel_id"] == WRONG)
    decision = {"claim": claim["id"], "decision": "rejected", "reason": "Maize."}
    site.api.post("reviews/", json=decision).raise_for_status()
    with site.holding(HOLD_RUN):
        run = site.start_run()
        site.wait_until_held()
        kill(site.serving, "postgres")
    assert {site.outcome(run)["id"]} == site.runs_shown()
    assert site.api.get(f"claims/{claim['id']}/").json()["status"] == "rejected"


def test_two_runs_at_once_are_published_whole_and_in_order(site):
    with site.holding(HOLD_RUN):
        first = site.start_run(preset="paper")
        site.wait_until_held()
        # Asking locks the season's last run, which the first is writing, so it goes by thread.
        asking = ThreadPoolExecutor().submit(site.start_run)
    second = asking.result()
    outcomes = site.outcome(first), site.outcome(second)
    assert [outcome["state"] for outcome in outcomes] == ["done", "done"]
    assert outcomes[0]["finished_at"] <= outcomes[1]["started_at"]
    assert site.runs_shown() == {outcomes[1]["id"]}
    counted = f"SELECT count(*) FROM parcels_assessment WHERE run_id = {outcomes[1]['id']}"
    assert site.sql(counted) == PARCELS


@pytest.mark.parametrize(
    ("code", "cause"), [("disk_full", "may lack memory or disk"), ("data_exception", "internal")]
)
def test_a_run_that_always_fails_says_so_and_leaves_the_last_one(site, code, cause):
    """The database answers as it does when its disk is full, or when a write is wrong."""
    before = site.runs_shown()
    site.sql(
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql "
        f"AS $$ BEGIN RAISE {code}; END $$; CREATE TRIGGER refuse "
        "BEFORE UPDATE OF current_run_id ON parcels_season EXECUTE FUNCTION refuse()"
    )
    failed = site.outcome(site.start_run())
    site.sql("DROP FUNCTION refuse CASCADE")
    assert cause in failed["error"]
    assert site.runs_shown() == before
    assert site.outcome(site.start_run())["state"] == "done"


def test_an_import_survives_its_worker_and_is_stored_once(site):
    with site.holding(HOLD_IMPORT):
        upload = site.upload("parcels", "next.geojson", register(2025).to_json())
        site.wait_until_held()
        kill(site.serving, "--queues=heavy")
        assert site.sql("SELECT count(*) FROM parcels_parcel") == PARCELS
    assert site.outcome(upload)["counts"] == {"added": PARCELS, "changed": 0, "unchanged": 0}
    assert site.sql("SELECT count(*) FROM parcels_claimversion") == 2 * PARCELS


@pytest.mark.skipif(os.cpu_count() < 2, reason="`serve` starts a heavy process per core")
def test_two_workers_share_a_run_and_one_finishes_it_when_the_other_is_lost(site, tmp_path):
    site, count = Site(site.service, site.serving, "country"), TILE_PARCELS + 1
    parcels, signals = write_files(synthetic_claims(count, Landscape(crop_count=4)), tmp_path)
    site.outcome(site.upload("parcels", parcels.name, parcels.read_bytes()))
    site.outcome(site.upload("signals", signals.name, signals.read_bytes()))
    assert wait_until(lambda: None not in site.runs_shown(), TIMEOUT_S)
    (first,) = site.runs_shown()
    site.sql(
        "CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "PERFORM pg_advisory_xact_lock_shared(0); RETURN NULL; END $$; "
        "CREATE TRIGGER wait BEFORE INSERT ON parcels_assessment EXECUTE FUNCTION wait()"
    )
    with site.holding("SELECT pg_advisory_xact_lock(0)"):
        run = site.start_run()
        at_a_tile = "FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE 'COPY%'"
        assert wait_until(lambda: site.sql(f"SELECT count(*) {at_a_tile}") == 2, TIMEOUT_S)
        leader = "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted"
        assert site.sql(f"SELECT pg_terminate_backend(pid) {at_a_tile} AND pid NOT IN ({leader})")
        assert site.runs_shown() == {first}
    second = site.outcome(run)["id"]
    assert site.runs_shown() == {second}
    results = (
        "SELECT to_jsonb(found) - 'id' - 'run_id' FROM parcels_assessment found WHERE run_id = "
    )
    same = site.sql(
        f"SELECT count(*) FROM ({results}{first} INTERSECT {results}{second}) same"
    )
    assert same == count

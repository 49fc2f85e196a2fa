"""Faults strike real processes while a job is held, by a lock, halfway through its transaction."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest
from httpx import HTTPStatusError

from benchmarks.synthetic_register import Landscape, synthetic_claims, write_files
from monitoring.embedded.postgres import Postgres
from monitoring.locks import wait_until
from parcelwatch.claims.tiles import TILE_PARCELS
from tests.harness.farmland import PARCELS, WRONG, register, signals
from tests.harness.service import TIMEOUT_S, Installation, kill
from tests.harness.site import Site
from tests.harness.small_disk import filled, small_disk

# The season's pointer is the last thing that a run writes, and claims come after their parcels.
HOLD_RUN = "SELECT FROM parcels_season FOR NO KEY UPDATE"
HOLD_IMPORT = "LOCK TABLE parcels_claimversion IN SHARE MODE"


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


def attach(site, claim, size_bytes):
    content = b"%PDF-1.4 " + os.urandom(size_bytes) + b" %%EOF"
    answer = site.api.post(
        "attachments/", data={"claim": claim}, files={"file": ("a.pdf", content)}
    )
    return answer, content


@pytest.fixture
def database_disk(site):
    """Holds the tables of verdicts and attachments. It lies where PostgreSQL's user can reach."""
    tables = "parcels_assessment", "parcels_attachment"
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, small_disk(Path(folder)) as disk:
        Postgres(site.service.home).hand_over(disk)
        site.sql(f"CREATE TABLESPACE small LOCATION '{disk}'")
        try:
            for table in tables:
                site.sql(
                    f"ALTER TABLE {table} SET (autovacuum_enabled = off), SET TABLESPACE small"
                )
                site.sql(f"VACUUM FULL {table}")  # or new rows would fit in the gaps of old ones
            yield disk
        finally:
            for table in tables:
                site.sql(f"ALTER TABLE {table} SET TABLESPACE pg_default")
            site.sql("DROP TABLESPACE small")


def test_a_full_database_disk_refuses_visibly_and_loses_nothing(site, database_disk):
    before, claim = site.runs_shown(), site.claims()[0]["id"]
    kept, content = attach(site, claim, 50_000)
    with filled(database_disk):
        refused, _ = attach(site, claim, 50_000)
        assert (refused.status_code, "disk is full" in refused.text) == (507, True)
        assert "may lack memory or disk" in site.outcome(site.start_run())["error"]
        assert site.runs_shown() == before
    assert site.api.get(f"attachments/{kept.json()['id']}/file/").content == content
    assert attach(site, claim, 50_000)[0].status_code == 201
    assert len(site.api.get("attachments/", params={"claim": claim}).json()["results"]) == 2
    assert {site.outcome(site.start_run())["id"]} == site.runs_shown()


def test_a_full_upload_disk_refuses_visibly_and_keeps_what_it_took(site):
    table, folder = signals().to_csv(), site.service.home / "uploads" / "imports"
    with small_disk(folder):
        with site.holding("SELECT FROM core_organisation FOR NO KEY UPDATE"):
            taken = site.upload("signals", "taken.csv", table)
            with filled(folder, but_bytes=len(table) // 2):
                files = set(folder.iterdir())
                with pytest.raises(HTTPStatusError, match="507"):
                    site.upload("signals", "refused.csv", table)
                assert set(folder.iterdir()) == files
        assert site.outcome(taken)["state"] == "done"
        assert site.outcome(site.upload("signals", "again.csv", table))["state"] == "done"
    assert "refused.csv" not in site.api.get("imports/").text
    assert "No space left on device" in site.service.output


def test_a_backup_amid_writes_holds_one_moment(site, tmp_path):
    claims, acknowledged, stop = site.claims()[1:], [], Event()

    def keep_writing():
        while not stop.wait(0.05):
            answer, _ = attach(site, claims[len(acknowledged) % len(claims)]["id"], 100)
            acknowledged.append(answer.raise_for_status().json()["id"])

    with site.holding("SELECT FROM core_organisation FOR NO KEY UPDATE"):
        upload = site.upload("signals", "waiting.csv", signals().to_csv())
        writing = ThreadPoolExecutor().submit(keep_writing)
        assert wait_until(lambda: acknowledged or writing.done(), TIMEOUT_S)
        before = set(acknowledged)
        saved = site.service.cli("backup", tmp_path / "saved")
        stop.set()
        writing.result()
    assert saved.returncode == 0, saved.stderr
    assert site.outcome(upload)["state"] == "done"

    site.sql("CREATE DATABASE copy")
    url = Postgres(site.service.home).url.replace("/parcelwatch?", "/copy?")
    copy = Installation(tmp_path / "copy", settings={"DATABASE_URL": url})
    restored = copy.cli("restore", tmp_path / "saved")
    assert restored.returncode == 0, restored.stderr
    stored = site.sql("SELECT array_agg(id) FROM parcels_attachment", dbname="copy")
    audited = "SELECT array_agg((after -> 'attachment')::int) FROM core_auditentry"
    assert set(stored) == set(site.sql(f"{audited} WHERE after ? 'attachment'", dbname="copy"))
    assert before <= set(stored)
    assert before < set(acknowledged), "the backup must not hold writers up"
    waiting = site.sql("SELECT file FROM parcels_import ORDER BY job_ptr_id DESC", dbname="copy")
    assert (copy.home / "uploads" / waiting).read_text() == signals().to_csv()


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
    same = site.sql(f"SELECT count(*) FROM ({results}{first} INTERSECT {results}{second}) same")
    assert same == count

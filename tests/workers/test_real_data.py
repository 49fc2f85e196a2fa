"""Two real registers through the command line, real workers and HTTP."""

import httpx
import pandas as pd

from monitoring.locks import wait_until
from tests.harness.agency import rows
from tests.harness.comparison import assert_same_results
from tests.harness.service import TIMEOUT_S


def succeed(service, *arguments):
    done = service.cli(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_workers_score_two_organisations_as_check_does(running_service, shared_data, tmp_path):
    clients = {}
    for org in "fergana", "samarkand":
        folder = shared_data / "parcels" / f"cawa_{org}_2016"
        parcels, signals, out = folder / "parcels.gpkg", folder / "signals.csv", tmp_path / "o.csv"
        succeed(running_service, "import", "parcels", parcels, "--org", org)
        succeed(running_service, "import", "signals", signals, "--org", org)
        key = succeed(running_service, "key", "create", "--org", org)
        succeed(running_service, "check", parcels, signals, "-o", out)
        client = clients[org] = httpx.Client(
            base_url=running_service.url,
            headers={"Authorization": f"Bearer {key}"},
            timeout=TIMEOUT_S,
        )
        assert wait_until(lambda c=client: rows(c, "/api/v1/runs/")[0]["finished_at"], TIMEOUT_S)
        checked = pd.read_csv(out)
        assert_same_results(rows(client, "/api/v1/claims/?page_size=1000"), checked, 1e-3)
        queue = rows(client, "/api/v1/claims/?verdict=doubtful")
        doubtful = checked[checked.verdict == "doubtful"].set_index("parcel_id").wrong_probability
        assert {claim["parcel_id"] for claim in queue} == set(doubtful.index)
        assert doubtful[[claim["parcel_id"] for claim in queue]].is_monotonic_decreasing
    flagged = rows(clients["fergana"], "/api/v1/claims/?verdict=doubtful")[0]
    assert clients["samarkand"].get(f"/api/v1/claims/{flagged['id']}/").status_code == 404


def test_a_failed_first_import_creates_no_organisation(running_service, tmp_path):
    (tmp_path / "p.geojson").write_text('{"type": "FeatureCollection", "features": []}')
    failed = running_service.cli("import", "parcels", tmp_path / "p.geojson", "--org", "nobody")
    assert (failed.returncode, "p.geojson" in failed.stderr) == (2, True)
    assert running_service.cli("key", "create", "--org", "nobody").returncode == 2

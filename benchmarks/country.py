"""Imports, scores and queries a synthetic register of square parcels through the real service."""

import argparse
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import numpy as np
import psutil

from benchmarks.live import live_service, run, spread, wait_for
from benchmarks.pages import ZOOMS, tile_path
from benchmarks.synthetic_register import synthetic_claims, write_files

CLIENTS, REQUESTS = 8, 200


@contextmanager
def measured(stage: str) -> Iterator[None]:
    """Prints the time, and the most memory that any one of the service's processes held."""
    peaks, done, start = [0], threading.Event(), time.perf_counter()

    def watch() -> None:
        while not done.wait(0.25):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    peaks.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    yield
    done.set()
    print(f"{stage}: {time.perf_counter() - start:.0f} s, peak {max(peaks) / 1e9:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.country", description=__doc__)
    parser.add_argument("--parcels", type=int, default=1_000_000)
    count = parser.parse_args().parcels
    claims = synthetic_claims(count)
    with live_service() as service:
        from django.db import connection

        from core.models import Job, Pending

        parcels, signals = write_files(claims, service.home.parent)
        with measured("Importing parcels"):
            run(service, "import", "parcels", parcels, "--org", "a", "--season", 2024)
        with measured("Importing signals"):
            run(service, "import", "signals", signals, "--org", "a")
        with measured("Scoring and publishing"):
            wait_for(lambda: not Job.objects.unfinished().exists(), 0.5)
        if failed := Job.objects.exclude(error="").first():
            raise SystemExit(failed.error)
        with measured("Raising alerts"):
            wait_for(lambda: not Pending.objects.exists(), 0.5)
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_total_relation_size('parcels_signal')")
            print(f"Signals: {cursor.fetchone()[0] / len(claims.series.days):.1f} bytes each")

        headers = {"Authorization": f"Bearer {run(service, 'key', 'create', '--org', 'a')}"}
        client = httpx.Client(base_url=service.url, headers=headers, trust_env=False, timeout=60)
        rows = np.random.default_rng(0).choice(count, REQUESTS)
        requests = {
            "A parcel's series": [f"/api/v1/parcels/{row + 1}/signals/" for row in rows],
            "The queue": ["/api/v1/claims/?verdict=doubtful"] * REQUESTS,
            "The feed": ["/api/v1/alerts/feed/"] * REQUESTS,
        }
        for zoom in ZOOMS:
            places = zip(claims.longitude[rows], claims.latitude[rows], strict=True)
            requests[f"A tile at zoom {zoom}"] = [tile_path(zoom, *place) for place in places]
        with client, ThreadPoolExecutor(CLIENTS) as clients:
            for name, paths in requests.items():
                answers = [answer.raise_for_status() for answer in clients.map(client.get, paths)]
                print(f"{name}: {spread([answer.elapsed.total_seconds() for answer in answers])}")


if __name__ == "__main__":
    main()

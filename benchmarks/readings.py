"""How fast synthetic readings enter the real service: `python -m benchmarks.readings`."""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import httpx
import numpy as np
import pandas as pd
import typer

from benchmarks.live import live_service, run

STATION = {"name": "Mast", "longitude": 11.2, "latitude": 46.4, "altitude": 220, "timezone": "UTC"}
MEANS = {
    "air_temperature": 10,
    "relative_humidity": 70,
    "wind_speed": 5,
    "solar_radiation": 200,
    "precipitation": 5,
}
BATCH_ROWS = 10_000


def synthetic(count: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    times = pd.date_range(end="2024-01-01", periods=count, freq="5min").to_numpy("datetime64[s]")
    values = {name: random.normal(mean, 1, count).round(2) for name, mean in MEANS.items()}
    return pd.DataFrame({"time": np.datetime_as_string(times, timezone="UTC"), **values})


@contextmanager
def timed(what: str, count: int) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds = time.perf_counter() - start
    print(f"{what}: {count:,} readings in {seconds:.2f} s, {count / seconds:,.0f} a second")


def main(count: Annotated[int, typer.Option(help="Readings in the file.")] = 1_000_000) -> None:
    frame = synthetic(count)
    with tempfile.TemporaryDirectory() as folder, live_service() as service:
        from sensors.models import Device
        from sensors.readings import load_readings, store_readings

        file, station = Path(folder) / "readings.csv", Path(folder) / "station.json"
        frame.to_csv(file, index=False)
        station.write_text(json.dumps(STATION))
        for what in "`import readings`, from start to exit", "The same file again":
            with timed(what, count):
                print(run(service, "import", "readings", file, "--org", "b", "--station", station))

        key = run(service, "key", "create", "--org", "b", "--role", "admin")
        headers = {"Authorization": f"Bearer {key}"}
        with httpx.Client(base_url=service.url, headers=headers, timeout=60) as client:
            second = client.post("/api/v1/stations/", json=STATION | {"name": "Second"}).json()
            batch = frame[-BATCH_ROWS:].to_dict("records")
            with timed("One REST batch", len(batch)):
                answer = client.post(f"/api/v1/stations/{second['id']}/readings/", json=batch)
            answer.raise_for_status()

        first = Device.objects.get(name=STATION["name"]).pk
        with timed("Loading", count):
            stored = load_readings([first])[first]
        with timed("Storing alone", count):
            store_readings(Device.objects.get(pk=second["id"]), stored)


if __name__ == "__main__":
    typer.run(main)

"""Times the hourly forecast of many stations, and a live alarm, through the real service.

Every station repeats Kaltern's readings, moved to the present, and has the model trained on them.
"""

import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pandas as pd

from benchmarks.live import live_service, run, spread, wait_for
from benchmarks.synthetic_register import synthetic_claims, write_files
from parcelwatch.readers.loggers import read_readings
from tests.harness.receiver import Receiver

READINGS = Path("../shared/data/weather/kaltern/readings.csv.gz")
STATIONS, PARCELS, ALARMS = 1_000, 100_000, 10
RECENT = timedelta(days=16)
WARMED_BY_C = 12  # so that nothing rings until a cold reading is sent


def main() -> None:
    with live_service() as service, Receiver() as receiver:
        from django.contrib.gis.geos import Point
        from django.db import transaction

        from alerts.watches.frost import watch_stations
        from core import pending
        from core.models import Organisation, Pending
        from sensors.frost.training import train_stations
        from sensors.models import Device, FrostForecast, FrostModel, Risk
        from sensors.readings import store_readings
        from sensors.topics import STATION_DUE

        claims = synthetic_claims(PARCELS)
        run(service, "import", "parcels", write_files(claims, service.home.parent)[0], "--org", "a")
        wait_for(lambda: not Pending.objects.exists())
        now, history = datetime.now(UTC), read_readings(READINGS).frame
        history["time"] += pd.Timestamp(now).floor("30min") - history["time"].max()
        history["air_temperature"] += WARMED_BY_C
        recent = history[history["time"] > now - RECENT]
        with transaction.atomic():
            stations = [
                Device.objects.create(
                    organisation=Organisation.objects.get(),
                    kind="station",
                    name=f"Station {row}",
                    location=Point(claims.longitude[row], claims.latitude[row]),
                    timezone="Europe/Rome",
                )
                for row in range(STATIONS)
            ]
            for station in stations:
                store_readings(station, history if station is stations[0] else recent)
            start = time.perf_counter()
            train_stations([stations[0].pk])
            print(f"Training on three years: {time.perf_counter() - start:.1f} s")
            model = FrostModel.objects.get()
            for station in stations[1:]:
                model.station = station
                model.save()
            Device.objects.update(changed_from=None)
            watch_stations([station.pk for station in stations])
            Pending.objects.all().delete()
        wait_for(lambda: not Pending.objects.exists())

        FrostForecast.objects.all().delete()
        start = time.perf_counter()
        with transaction.atomic():
            Device.objects.update(assessed_at=now - timedelta(hours=1))
            pending.note(STATION_DUE, [station.pk for station in stations])
        wait_for(lambda: not Pending.objects.exists())
        took_s, risks = time.perf_counter() - start, Risk.objects.current().count()
        print(f"{FrostForecast.objects.count():,} forecasts and {risks:,} risks: {took_s:.1f} s")

        headers = {"Authorization": f"Bearer {run(service, 'key', 'create', '--org', 'a')}"}
        api = httpx.Client(base_url=f"{service.url}/api/v1/", headers=headers, trust_env=False)
        hook = {"channel": "webhook", "address": receiver.url, "kinds": ["frost"]}
        api.post("subscriptions/", json=hook).raise_for_status()
        took = []
        for station in stations[:ALARMS]:
            wait_for(lambda: not Pending.objects.exists())
            time.sleep(1)
            receiver.requests.clear()
            last, sent_at = datetime.now(UTC), time.time()
            cold = [
                {"time": (last - timedelta(seconds=ago)).isoformat(), "air_temperature": 1.5}
                for ago in (1, 0)
            ]
            api.post(f"stations/{station.pk}/readings/", json=cold).raise_for_status()
            took.append(receiver.wait_for(1, 60)[0].arrived_at - sent_at)
        print(f"From a cold reading to the first webhook: {spread(took)}")


if __name__ == "__main__":
    main()

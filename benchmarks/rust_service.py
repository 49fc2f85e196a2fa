"""Times the daily rust assessment through the real service, with its database and alerts.

The register, the site values and the hourly weather are synthetic. Give a parcel count to run less.
"""

import sys
import time
from datetime import UTC, datetime

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from benchmarks.live import live_service, run, wait_for

PARCELS, PARCELS_A_STATION, DAYS = 100_000, 200, 105
STATIONS_A_ROW, SPACING_DEGREES = 25, 0.08


def synthetic_weather(rng: np.random.Generator) -> pd.DataFrame:
    """Each station has a climate of its own, from dry to very wet."""
    times = pd.date_range(end=pd.Timestamp.now(UTC).floor("h"), periods=24 * DAYS, freq="h")
    swing, wet = np.cos((times.hour.to_numpy() - 20) / 24 * 2 * np.pi), rng.random()
    noise = rng.normal(0, 0.3, (2, len(times)))
    showers = rng.random(len(times)) < 0.1 * wet
    return pd.DataFrame(
        {
            "time": times,
            "air_temperature": 21 + 4 * swing + noise[0],
            "relative_humidity": 70 + 20 * wet - 8 * swing + noise[1],
            "precipitation": (showers * rng.exponential(3, len(times))).round(1),
        }
    )


def main(count: int) -> None:
    rng = np.random.default_rng(0)
    grid = np.divmod(np.arange(count // PARCELS_A_STATION), STATIONS_A_ROW)
    places = np.transpose(grid) * SPACING_DEGREES + (-85, 9)
    centres = places.repeat(PARCELS_A_STATION, axis=0)
    centres += rng.uniform(-0.5, 0.5, centres.shape) * SPACING_DEGREES
    names = [f"synthetic-{row:07}" for row in range(len(centres))]
    outlines = shapely.box(*centres.T, *centres.T + 0.0005)
    register = gpd.GeoDataFrame({"parcel_id": names, "crop": "fallow"}, geometry=outlines, crs=4326)
    with live_service() as service:
        from django.contrib.gis.geos import Point
        from django.db import transaction

        from alerts.models import Alert
        from core import bulk, pending
        from core.models import Organisation, Pending
        from parcels.models import Claim
        from sensors.models import Device, Reading, Risk, Site
        from sensors.readings import store_readings
        from sensors.topics import RUST_DUE

        # Imported as another crop, so that the first timed round finds no risks or alerts.
        register.to_file(file := service.home.parent / "parcels.gpkg")
        run(service, "import", "parcels", file, "--org", "a")
        wait_for(lambda: not Pending.objects.exists())
        organisation = Organisation.objects.get()
        plots = rng.normal((5500, 30, 5.6), (1500, 12, 0.5), (len(names), 3)).round(1).clip(0)
        with transaction.atomic():
            Claim.objects.update(crop="coffee")
            sites = (
                Site(
                    organisation=organisation,
                    parcel_id=name,
                    rust_values={"density": round(density, -2), "shade": shade, "ph": ph},
                )
                for name, (density, shade, ph) in zip(names, plots.tolist(), strict=True)
            )
            Site.objects.bulk_create(sites, 5_000)
            for number, place in enumerate(places.tolist()):
                station = Device.objects.create(
                    organisation=organisation,
                    kind="station",
                    name=f"Station {number}",
                    location=Point(*place),
                    timezone="America/Costa_Rica",
                    assessed_at=datetime(3000, 1, 1, tzinfo=UTC),  # frost stays out
                )
                store_readings(station, synthetic_weather(rng))
            Pending.objects.all().delete()
        bulk.refresh_statistics(Claim, Device, Reading, Site)
        for title in "First round, raising every alert", "Second round, on the same day":
            start = time.perf_counter()
            pending.note(RUST_DUE, [organisation.pk])
            wait_for(lambda: not Pending.objects.filter(topic=RUST_DUE).exists(), 0.2)
            took_s, risks = time.perf_counter() - start, Risk.objects.filter(kind="rust").count()
            alerts = Alert.objects.filter(kind="rust").count()
            print(
                f"{title}: {risks:,} risks on {len(places)} stations, "
                f"{alerts:,} alerts, {took_s:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else PARCELS)

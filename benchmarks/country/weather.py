"""A grid of stations with synthetic readings, from which the service rates every parcel's frost."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
from django.contrib.gis.geos import Point
from django.db import transaction
from django.db.models import Max, Min

from core.models import Organisation, Pending
from parcels.models import Parcel
from sensors.frost.training import train_stations
from sensors.models import Device
from sensors.readings import store_readings
from sensors.topics import STATION_CHANGED

SPACING_DEGREES = 0.17, 0.11  # about 12 km, so that every parcel is within reach of a station
HISTORY = timedelta(days=3)
NOT_DUE = datetime(3000, 1, 1, tzinfo=UTC)
FRESH_FOR = timedelta(minutes=90)
# Stations take these in turn: a tenth have cold nights, and a few have frost all day.
MEANS_C = [-4, 14, 15, 5, 16, 17, 7, *np.linspace(13, 19, 23)]


def add_stations() -> None:
    organisation, axes = Organisation.objects.get(), []
    for name, step in zip(("longitude", "latitude"), SPACING_DEGREES, strict=True):
        low, high = Parcel.objects.aggregate(low=Min(name), high=Max(name)).values()
        axes.append(np.arange(low, high + step / 2, step).tolist())
    Device.objects.bulk_create(
        Device(
            organisation=organisation,
            kind=Device.Kind.STATION,
            name=f"Synthetic station {column}-{row}",
            location=Point(longitude, latitude),
            timezone="Europe/Berlin",
            assessed_at=NOT_DUE,
        )
        for column, longitude in enumerate(axes[0])
        for row, latitude in enumerate(axes[1])
    )


def is_fresh() -> bool:
    return Device.objects.filter(last_reading_at__gt=datetime.now(UTC) - FRESH_FOR).exists()


@transaction.atomic
def send_readings() -> None:
    """Models are trained at once, so that the workers rate each parcel only one time."""
    now = pd.Timestamp.now(UTC).floor("10min")
    times = pd.date_range(now - HISTORY, now, freq="10min")
    swing = np.cos((times.hour + times.minute / 60 - 14).to_numpy() / 24 * 2 * np.pi)
    rng = np.random.default_rng(0)
    stations = Device.objects.order_by("pk").in_bulk()
    for number, station in enumerate(stations.values()):
        noise = rng.normal(0, 0.15, (2, len(times)))
        readings = {
            "time": times,
            "air_temperature": MEANS_C[number % len(MEANS_C)] + 4 * swing + noise[0],
            "relative_humidity": 75 - 12 * swing + noise[1],
        }
        store_readings(station, pd.DataFrame(readings))
    Pending.objects.filter(topic=STATION_CHANGED).delete()  # training notes them again
    train_stations(list(stations))


def hold_hourly_round() -> None:
    """Or else figures would depend on the minute of the hour at which they are taken."""
    Device.objects.update(assessed_at=NOT_DUE)

"""The hours of weather that stand for a coffee parcel."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import pandas as pd
from django.db.models import Q, QuerySet
from django.utils import timezone

from parcels.models import Parcel
from parcelwatch.weather.hourly import hourly
from sensors.coverage import Link, link_stations, stations_of
from sensors.models import Device, Reading
from sensors.readings import load_readings
from sensors.rust.days import zone_at
from sensors.rust.weather_cells import cell_of, stored_hours

STATION, OPEN_METEO = "station", "open_meteo"
# Today's readings do not count towards today's rating, so they make no station fit.
FIT_FROM, FIT_TO = timedelta(days=3), timedelta(days=1)


def link_parcels(organisation_id: int, parcels: QuerySet[Parcel]) -> Iterator[Link]:
    now = timezone.now()
    recent = Reading.objects.filter(
        Q(precipitation__isnull=False) | Q(relative_humidity__isnull=False),
        device__in=list(stations_of(organisation_id).values_list("pk", flat=True)),
        time__range=(now - FIT_FROM, now - FIT_TO),
    )
    fit = set(recent.values_list("device", flat=True).distinct())
    return link_stations(organisation_id, parcels, lambda station: station.pk in fit)


def link_of(parcel: Parcel) -> Link:
    return next(link_parcels(parcel.season.organisation_id, Parcel.objects.filter(pk=parcel.pk)))


def zone_of(link: Link) -> str:
    return link.station.timezone if link.station else zone_at(link.longitude)


def station_hours(
    station: Device, start: datetime | None, end: datetime | None = None
) -> pd.DataFrame | None:
    readings = load_readings([station.pk], start=start, end=end)[station.pk]
    return None if readings.empty else hourly(readings)


def hours_by_origin(
    organisation_id: int, link: Link, start: datetime | None
) -> dict[str, pd.DataFrame]:
    """The better origin comes first."""
    found = {STATION: link.station and station_hours(link.station, start)}
    if cell := cell_of(link):
        found[OPEN_METEO] = stored_hours(organisation_id, cell)
    return {origin: hours for origin, hours in found.items() if hours is not None}

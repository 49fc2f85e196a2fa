"""Open-Meteo's forecast for the stations that ask for it. No alarm waits for it."""

import io
import logging
from datetime import timedelta

import pandas as pd
from django.conf import settings
from django.utils import timezone

from parcelwatch.weather.open_meteo import OpenMeteoError, fetch_outlook
from sensors.devices import as_station
from sensors.models import Device, Outlook

logger = logging.getLogger(__name__)

USABLE_FOR = timedelta(hours=6)


def refresh_outlooks(station_ids: list[int]) -> None:
    for station in Device.objects.filter(pk__in=station_ids, uses_open_meteo=True):
        now = timezone.now()
        outlook, _ = Outlook.objects.update_or_create(station=station, defaults={"asked_at": now})
        try:
            frame = fetch_outlook(
                as_station(station), url=settings.OPEN_METEO_URL, api_key=settings.OPEN_METEO_KEY
            )
        except OpenMeteoError as error:
            logger.warning("Station %s goes without Open-Meteo: %s", station.pk, error)
            continue
        outlook.fetched_at, outlook.hours = now, frame.to_parquet()
        outlook.save()


def stored_outlooks(stations: list[Device]) -> dict[int, pd.DataFrame]:
    asking = [station for station in stations if station.uses_open_meteo]
    fresh = Outlook.objects.filter(station__in=asking, fetched_at__gt=timezone.now() - USABLE_FOR)
    return {outlook.pk: pd.read_parquet(io.BytesIO(outlook.hours)) for outlook in fresh}

"""Trains each station's model again as its history grows."""

from datetime import timedelta

from django.utils import timezone

from core import pending
from parcelwatch.frost.model import train
from parcelwatch.frost.paper import condensed_model
from parcelwatch.weather.hourly import hourly
from parcelwatch.weather.variables import TEMPERATURE
from sensors.devices import as_station
from sensors.models import Device, FrostModel
from sensors.readings import load_readings
from sensors.topics import STATION_CHANGED

HISTORY = timedelta(days=5 * 365)


def train_stations(station_ids: list[int]) -> None:
    now = timezone.now()
    for station in Device.objects.filter(pk__in=station_ids):
        readings = load_readings([station.pk], start=now - HISTORY, end=now)[station.pk]
        if readings.empty:
            continue
        hours = hourly(readings)
        model = train(hours, as_station(station))
        FrostModel(
            station=station,
            parameters=model.to_bytes(),
            condensed=condensed_model(hours),
            track_record=model.track_record,
            hours=hours[TEMPERATURE].count(),
            trained_at=now,
        ).save()
    pending.note(STATION_CHANGED, station_ids)

"""The demo's weather stations, in a cold spell that lasts for as long as the demo runs."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd
from django.contrib.gis.db.models.functions import Distance
from django.contrib.gis.geos import Point
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.actors import Actor
from monitoring.demo.district import operator
from monitoring.demo.weather import Climate, weather
from parcels.models import Parcel
from parcelwatch.weather.station import Station
from parcelwatch.weather.variables import TEMPERATURE
from sensors.devices import create_device
from sensors.models import Device, Site
from sensors.readings import store_readings
from sensors.sites import describe_site

HISTORY = timedelta(days=75)
SPELL_SO_FAR, SPELL_SETS_IN = timedelta(days=5), timedelta(days=1)
SILENT_FOR = timedelta(hours=7)
SPIKE_AGO, GAP_AGO, GAP = timedelta(hours=21), timedelta(hours=40), timedelta(hours=4)
ZONE = "Europe/Berlin"
SPRING = Climate(
    "spring in a valley",
    sea_level_c=11,
    swing_c=2.5,
    day_heating_c=9,
    night_cooling_c=5,
    cloudiness=0.42,
    dryness_c=8,
    wind_m_s=2.2,
    rain_mm_h=1.5,
    spell_c=-0.5,
)


class Spot(NamedTuple):
    name: str
    longitude: float
    latitude: float
    altitude_m: float
    every_minutes: int
    pooling_c: float = 0
    is_silent: bool = False
    zone: str = ZONE

    @property
    def place(self) -> Station:
        return Station(self.name, self.latitude, self.longitude, self.altitude_m, self.zone)


Measure = Callable[[Spot, datetime | None, datetime], pd.DataFrame | None]

HOLLOW = Spot("River hollow (synthetic)", 12.662, 48.698, 411, 10, 6.5)
SPOTS = [
    HOLLOW,
    Spot("North slope (synthetic)", 12.6, 48.716, 463, 20, -0.5),
    Spot("West terrace (synthetic)", 12.54, 48.692, 445, 30, 0.8),
    Spot("South farm (synthetic)", 12.6, 48.678, 460, 30, 1.5, is_silent=True),
]
# For the parcels nearest to the hollow's station: crop, stage and offset.
ORCHARDS = [
    ("apple", "full bloom", -1),
    ("sweet_cherry", "first bloom", 0),
    ("grape", "bud burst", 0),
    ("pear", "first white", 0),
    ("apple", "silver tip", 0),
]


def top_up_stations() -> None:
    top_up(operator(), SPOTS, readings_since)


@transaction.atomic
def top_up(actor: Actor, spots: Iterable[Spot], measure: Measure) -> None:
    """Store what each station has measured since its last reading."""
    now = timezone.now()
    for spot in spots:
        station = _station_at(actor, spot)
        readings = measure(spot, station.last_reading_at, now)
        if station.active and readings is not None:
            store_readings(station, readings)


def _station_at(actor: Actor, spot: Spot) -> Device:
    return Device.objects.visible_to(actor).filter(name=spot.name).first() or create_device(
        actor,
        Device.Kind.STATION,
        name=spot.name,
        longitude=spot.longitude,
        latitude=spot.latitude,
        altitude_m=spot.altitude_m,
        timezone=spot.zone,
    )


def times_due(
    spot: Spot, last_at: datetime | None, now: datetime, history: timedelta
) -> pd.DatetimeIndex:
    step = pd.Timedelta(minutes=spot.every_minutes)
    start = pd.Timestamp(max(last_at or now - history, now - history)).floor(step) + step
    return pd.date_range(start, now - SILENT_FOR * spot.is_silent, freq=step)


def readings_since(spot: Spot, last_at: datetime | None, now: datetime) -> pd.DataFrame | None:
    if spot.is_silent and last_at:
        return None
    times = times_due(spot, last_at, now, HISTORY)
    if times.empty:
        return None

    def spell(grid: pd.DatetimeIndex) -> np.ndarray:
        """The last run's spell fades from where it stopped, so that a restart makes no jump."""
        strength = (grid - (now - SPELL_SO_FAR)) / SPELL_SETS_IN
        if last_at:
            strength = np.maximum(strength, 1 - (grid - last_at) / SPELL_SETS_IN)
        return np.clip(np.asarray(strength), 0, 1)

    frame = weather(spot.place, SPRING, times, pooling_c=spot.pooling_c, spell=spell)
    if spot == HOLLOW and last_at is None:
        frame.loc[frame["time"].searchsorted(now - SPIKE_AGO), TEMPERATURE] += 14
        frame = frame[~frame["time"].between(now - GAP_AGO, now - GAP_AGO + GAP)]
    return frame


@transaction.atomic
def plant_orchards() -> None:
    """Once the parcels are there, and unless somebody has described one."""
    actor = operator()
    if Site.objects.filter(organisation=actor.organisation).exists():
        return
    nearest = parcels_by_distance(actor, HOLLOW)
    for parcel, (crop, stage, offset_c) in zip(nearest[: len(ORCHARDS)], ORCHARDS, strict=False):
        describe_site(actor, parcel, frost_crop=crop, stage=stage, frost_offset_c=offset_c)


def parcels_by_distance(actor: Actor, spot: Spot) -> QuerySet[Parcel]:
    place = Point(spot.longitude, spot.latitude, srid=4326)
    return Parcel.objects.visible_to(actor).order_by(Distance("geometry", place))

"""The demo's soil probes: one in a parcel beside each station, whose gauge catches its rain."""

from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd
from django.db import transaction
from django.utils import timezone

from core.actors import Actor
from monitoring.demo.district import operator
from monitoring.demo.stations import SPOTS, ZONE, Spot, parcels_by_distance
from parcelwatch.soil.synthetic import simulate_probe
from sensors.devices import create_device
from sensors.models import Device
from sensors.readings import load_readings, store_readings

HISTORY, STUCK_AFTER = timedelta(days=40), timedelta(days=36)
STEP_MINUTES = 30
STEP, HOUR, DAY = timedelta(minutes=STEP_MINUTES), timedelta(hours=1), timedelta(days=1)


class Plot(NamedTuple):
    name: str
    style: str
    seed: int
    has_faults: bool = False
    sticks: bool = False


# In the order of SPOTS. The seeds give the scenes of docs/fields.md at the end of HISTORY.
PLOTS = [
    Plot("Hollow sprinklers (synthetic)", "sprinkler", 0),
    Plot("North slope drip (synthetic)", "drip", 6),
    Plot("West terrace pivot (synthetic)", "pivot", 23, has_faults=True),
    Plot("South farm sprinklers (synthetic)", "sprinkler", 3, sticks=True),
]


@transaction.atomic
def top_up_probes() -> None:
    """Store what each probe has measured since its last reading. Needs stations and parcels."""
    actor, now = operator(), timezone.now()
    devices = Device.objects.visible_to(actor)
    for plot, spot in zip(PLOTS, SPOTS, strict=True):
        probe = devices.filter(name=plot.name).first() or _bury(actor, plot, spot)
        if not probe.active or (probe.last_reading_at and now - probe.last_reading_at < STEP):
            continue
        start = pd.Timestamp(probe.created_at - HISTORY).tz_convert(ZONE).normalize()
        frame, rain = simulate(plot, start, now)
        since = max(probe.last_reading_at or start, now - HISTORY - DAY)
        for station in devices.filter(name=spot.name, active=True):
            _gauge(station, rain, since)
        store_readings(probe, frame[frame["time"] > since])


def simulate(plot: Plot, start: datetime, now: datetime) -> tuple[pd.DataFrame, pd.Series]:
    """The readings up to `now`, and the rain up to the end of its hour."""
    frame, rain, *_ = simulate_probe(
        plot.seed,
        start=start,
        days=(now + HOUR - start) / DAY,
        step_minutes=STEP_MINUTES,
        style=plot.style,
        faults=plot.has_faults,
    )
    if plot.sticks:
        working = frame["moisture"].where(frame["time"] < start + STUCK_AFTER)
        frame["moisture"] = working.groupby(frame["depth_cm"]).ffill()
    return frame[frame["time"] <= now], rain


def _bury(actor: Actor, plot: Plot, spot: Spot) -> Device:
    parcel = parcels_by_distance(actor, spot)[0]
    longitude, latitude = parcel.geometry.point_on_surface.coords
    return create_device(
        actor,
        Device.Kind.PROBE,
        name=plot.name,
        longitude=longitude,
        latitude=latitude,
        timezone=ZONE,
        parcel_id=parcel.pk,
    )


def _gauge(station: Device, rain: pd.Series, since: datetime) -> None:
    """Replaces the rain in the station's readings by that which wetted the probe."""
    times = pd.DatetimeIndex(load_readings([station.pk], start=since - HOUR)[station.pk]["time"])
    fallen_mm = np.interp((times - since) / HOUR, (rain.index - since) / HOUR, rain.cumsum())
    store_readings(
        station, pd.DataFrame({"time": times[1:], "precipitation": np.diff(fallen_mm.round(1))})
    )

"""Which rain gauge stands for a probe, and what it measured."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from parcelwatch.weather import quality
from parcelwatch.weather.coverage import distances_m
from sensors.coverage import REACH_M, stations_of
from sensors.models import Device
from sensors.readings import load_readings

RAIN = "precipitation"
WORKED_WITHIN = timedelta(days=30)
LEAD = timedelta(days=2)  # rain soaks in for a while before a probe feels it


def within_reach(device: Device, others: list[Device]) -> list[Device]:
    """Nearest first."""
    if not others:
        return []
    places = np.array([other.location.coords for other in others]).T
    apart_m = distances_m(*device.location.coords, *places)
    return [others[at] for at in np.argsort(apart_m, kind="stable") if apart_m[at] <= REACH_M]


def gauge_of(probe: Device, *, look_far_back: bool) -> int | None:
    """The nearest that has worked of late, or else at any time of the probe's life."""
    first, last = probe.first_reading_at, probe.last_reading_at
    if first is None or last is None:
        return None
    stations = stations_of(probe.organisation_id).filter(active=True).only("location")
    near = within_reach(probe, list(stations.order_by("pk")))
    for since in [last - WORKED_WITHIN, first][: 1 + look_far_back]:
        for station in near:
            if station.readings.filter(time__range=(since, last)).exclude(**{RAIN: None}).exists():
                return station.pk
    return None


def rain_at(gauge_id: int | None, start: datetime, end: datetime | None = None) -> pd.Series | None:
    """A flagged value is unknown."""
    if gauge_id is None:
        return None
    frame = load_readings([gauge_id], start=start - LEAD, end=end)[gauge_id]
    frame = frame.reindex(columns=["time", RAIN]).dropna().set_index("time", drop=False)
    return frame[RAIN].where(quality.faults(frame)[RAIN] == quality.Fault.NONE)

"""A device's past, a page at a time. Quality is judged on reading, so late data mends it."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

import pandas as pd
from django.db.models import QuerySet

from parcelwatch.weather import quality
from parcelwatch.weather.hourly import hourly
from sensors.models import Device
from sensors.readings import QUANTITIES, load_readings

HOUR = timedelta(hours=1)
HOURLY_DECIMALS = 3


class Page(NamedTuple):
    rows: list[dict[str, Any]]
    next_since: datetime | None = None


def readings_page(device: Device, since: datetime, until: datetime, size: int) -> Page:
    """`size` counts times, so that a probe's depths stay together."""
    times = list(_times(device).filter(time__range=(since, until)).distinct()[: size + 1])
    if not times:
        return Page([])
    frame = _load(device, times[0] - quality.LOOK_BACK, times[:size][-1])
    shown = (frame["time"] >= times[0]).to_numpy()
    if device.kind == Device.Kind.PROBE:
        rows = _records(frame[shown], ["depth_cm", *QUANTITIES[device.kind]])
    else:
        rows = _records(frame[shown], QUANTITIES[device.kind])
        for row, faults in zip(rows, quality.faults(frame)[shown].to_dict("records"), strict=True):
            row["quality"] = {
                name: quality.Fault(fault).name.lower() for name, fault in faults.items() if fault
            }
    return Page(rows, times[size] if len(times) > size else None)


def hours_page(device: Device, since: datetime, until: datetime, size: int) -> Page:
    """Hour H covers (H - 1 h, H]. Hours without a usable value are left out."""
    first_hour, last_hour = _hour(since).ceil("h"), _hour(until).floor("h")
    within = _times(device).filter(time__gt=first_hour - HOUR, time__lte=last_hour)
    if (first := within.first()) is None:
        return Page([])
    start = _hour(first).ceil("h")
    end = min(start + (size - 1) * HOUR, last_hour)
    frame = _load(device, start - HOUR - quality.LOOK_BACK, end)
    if device.kind == Device.Kind.PROBE:
        names = ["depth_cm", *QUANTITIES[device.kind]]
        by_hour = frame.assign(time=frame["time"].dt.ceil("h"))
        hours = by_hour.groupby(["time", "depth_cm"], dropna=False).mean()
    else:
        names = QUANTITIES[device.kind]
        hours = hourly(frame).rename_axis("time")
    table = hours.dropna(how="all").round(HOURLY_DECIMALS).reset_index()
    rows = _records(table[table["time"] >= start], names)
    return Page(rows, end + HOUR if within.filter(time__gt=end).exists() else None)


def gaps_between(device: Device, since: datetime, until: datetime) -> list[dict[str, datetime]]:
    """Those that reach over either end are given whole."""
    times = _times(device)
    start = times.filter(time__lte=since).last() or since
    end = times.filter(time__gte=until).first() or until
    found = quality.gaps(_load(device, start, end)["time"].drop_duplicates())
    return [{"start": start, "end": end} for start, end in found]


def _hour(moment: datetime) -> pd.Timestamp:
    return pd.Timestamp(moment).tz_convert("UTC")


def _times(device: Device) -> QuerySet[Any, datetime]:
    return device.readings.order_by("time").values_list("time", flat=True)


def _load(device: Device, start: datetime, end: datetime) -> pd.DataFrame:
    return load_readings([device.pk], start=start, end=end)[device.pk]


def _records(frame: pd.DataFrame, names: list[str]) -> list[Any]:
    table = frame.reindex(columns=["time", *names])
    return table.astype(object).where(table.notna(), None).to_dict("records")

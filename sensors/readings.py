"""Stores and loads readings. One is known by its device, its time and its depth."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
from django.db import transaction
from django.db.models.functions import Greatest, Least
from django.utils import timezone
from numpy.typing import NDArray

from core import bulk, pending
from parcelwatch.weather.variables import VARIABLES
from sensors.devices import TOPICS
from sensors.models import Device, Reading, RustRound
from sensors.readings_partitions import ensure_partitions
from sensors.rust.days import missed_its_round
from sensors.topics import RAIN_LATE, WEATHER_LATE

# A clock that has lost its setting starts again in 1970 or 1980.
EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)
MAX_AHEAD = timedelta(minutes=10)
# Fresher rain bears only on cycles that are still open, and their next update reads it.
RAIN_LATE_AFTER = timedelta(hours=2)
LARGEST = float(np.finfo(np.float32).max)
DIGITS = 6  # as many as a float4 is sure to keep

QUANTITIES: dict[str, list[str]] = {
    Device.Kind.STATION: list(VARIABLES),
    Device.Kind.PROBE: ["moisture", "soil_temperature"],
}

# Rows leave PostgreSQL packed in its binary format, which NumPy reads without a loop.
EPOCH = np.datetime64("2000-01-01", "us")
VALUES = ["moisture", *VARIABLES]
KEY = [("time", ">i8"), ("depth_cm", ">f4")]
ROW = np.dtype([*KEY, *((name, ">f4") for name in VALUES)])
PACKED_KEY = "timestamptz_send(time) || float4send(depth_cm)"
PACKED_VALUES = " || ".join(f"float4send(coalesce({name}, 'NaN'))" for name in VALUES)
LOAD = f"""
    SELECT id, kind, (
        SELECT string_agg({PACKED_KEY} || {PACKED_VALUES}, '') FROM sensors_reading
        WHERE device_id = device.id AND time BETWEEN %s AND %s
    ) FROM sensors_device AS device WHERE id = ANY(%s::bigint[])
"""
WRITE = """
    WITH written AS (
        INSERT INTO sensors_reading AS stored (device_id, time, depth_cm, {names})
        SELECT %s, timestamptz '2000-01-01 00:00Z' + time * interval '1 microsecond', depth_cm,
            {values}
        FROM unnest(%b::bigint[], %b::real[], {arrays}) AS given (time, depth_cm, {names})
        ON CONFLICT (device_id, time, depth_cm) DO {action}
        RETURNING time, depth_cm
    )
    SELECT string_agg({key}, '') FROM written
"""


class Result(IntEnum):
    ADDED = 0
    CHANGED = 1
    UNCHANGED = 2
    REFUSED = 3


class Stored(NamedTuple):
    added: int
    changed: int
    unchanged: int
    refused: int = 0

    @classmethod
    def counted(cls, results: NDArray[np.integer]) -> "Stored":
        return cls(*np.bincount(results, minlength=len(Result)).tolist())


def refusals(device: Device, frame: pd.DataFrame) -> dict[str, NDArray[np.bool_]]:
    """The rows that will not be stored, by cause."""
    times, values = frame["time"], frame.filter(QUANTITIES[device.kind]).to_numpy(float)
    ahead = times > timezone.now() + MAX_AHEAD
    return {
        "the time is in the future; check the clock and its time zone": ahead.to_numpy(),
        f"the time is before {EARLIEST.year}; check the clock": ~(times >= EARLIEST).to_numpy(),
        "a value is too large to be a measurement": (abs(values) > LARGEST).any(axis=1),
        "there is no value": np.isnan(values).all(axis=1),
    }


def store_readings(device: Device, frame: pd.DataFrame) -> Stored:
    """A new value replaces the old one, and an unknown one erases nothing. See `refusals`."""
    return Stored.counted(store_rows(device, frame))


@transaction.atomic
def store_rows(device: Device, frame: pd.DataFrame) -> NDArray[np.int64]:
    """As `store_readings`, with each row's `Result`. Of two rows with one key, the later wins."""
    results = np.full(len(frame), Result.REFUSED.value)
    if frame.empty:
        return results
    usable = ~np.any(list(refusals(device, frame).values()), axis=0)
    if not usable.any():
        return results
    frame = frame[usable]
    given = frame.filter(QUANTITIES[device.kind]).astype(np.float32).dropna(axis=1, how="all")
    keys, first, key_at = np.unique(_keys(device, frame), return_index=True, return_inverse=True)
    values = given.groupby(key_at).last()
    times = EPOCH + keys.view(KEY)["time"]
    ensure_partitions(times)

    outcomes = np.full(len(keys), Result.UNCHANGED.value)
    added = np.isin(keys, _write(device, keys, values, "NOTHING"))
    outcomes[added] = Result.ADDED
    if not added.all():
        changed = _write(device, keys[~added], values[~added], _merging(list(values)))
        outcomes[np.isin(keys, changed)] = Result.CHANGED
    if len(news := times[outcomes != Result.UNCHANGED]):
        _note_news(device, news, has_rain="precipitation" in given)

    by_row = outcomes[key_at]
    if len(keys) < len(frame):
        is_repeat = (np.arange(len(frame)) != first[key_at]) & (by_row != Result.UNCHANGED)
        is_copy = given.assign(key=key_at).duplicated().to_numpy()
        by_row[is_repeat] = np.where(is_copy, Result.UNCHANGED, Result.CHANGED)[is_repeat]
    results[usable] = by_row
    return results


def load_readings(
    device_ids: Iterable[int], *, start: datetime | None = None, end: datetime | None = None
) -> dict[int, pd.DataFrame]:
    """A frame for each device, empty if it has no readings. Both ends are included."""
    span = [start or EARLIEST, end or datetime.max.replace(tzinfo=UTC)]
    rows = bulk.fetch_binary(LOAD, [*span, list(device_ids)], keep_plan=True)
    return {pk: _frame(kind, packed or b"") for pk, kind, packed in rows}


def rounded(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Gives back the 0.1 that a float4 keeps as 0.100000001."""
    wide = values.astype(float)
    scale = 10 ** (DIGITS - 1 - np.floor(np.log10(np.maximum(abs(wide), 1e-9))))
    return np.round(wide * scale) / scale


def _keys(device: Device, frame: pd.DataFrame) -> NDArray[np.bytes_]:
    keys = np.empty(len(frame), KEY)
    keys["time"] = frame["time"].dt.tz_convert(None).to_numpy("datetime64[us]") - EPOCH
    keys["depth_cm"] = Reading.NO_DEPTH
    if device.kind == Device.Kind.PROBE:
        depths = np.asarray(frame.get("depth_cm", np.nan), float)
        # Keys are compared as bytes, so there must be one NaN and one zero.
        keys["depth_cm"] = np.where(np.isnan(depths), np.nan, depths + 0.0)
    return keys.view(f"S{keys.itemsize}")


def _merging(names: list[str]) -> str:
    old = ", ".join(f"stored.{name}" for name in names)
    new = ", ".join(f"coalesce(excluded.{name}, stored.{name})" for name in names)
    return f"UPDATE SET ({', '.join(names)}) = ROW({new}) WHERE ({old}) IS DISTINCT FROM ({new})"


def _write(
    device: Device, keys: NDArray[np.bytes_], values: pd.DataFrame, action: str
) -> NDArray[np.bytes_]:
    """Returns the keys written. All writers go in the order of keys, so none deadlocks."""
    statement = WRITE.format(
        names=", ".join(values),
        values=", ".join(f"nullif({name}, 'NaN')" for name in values),
        arrays=", ".join("%b::real[]" for _ in values),
        action=action,
        key=PACKED_KEY,
    )
    columns = [keys.view(KEY)["time"], keys.view(KEY)["depth_cm"], *values.to_numpy().T]
    written = []
    for start in range(0, len(keys), bulk.BATCH_ROWS):
        batch = [column[start : start + bulk.BATCH_ROWS].tolist() for column in columns]
        [[packed]] = bulk.fetch_binary(statement, [device.pk, *batch], keep_plan=True)
        written.append(packed or b"")
    return np.frombuffer(b"".join(written), keys.dtype)


def _note_news(device: Device, times_utc: NDArray[np.datetime64], *, has_rain: bool) -> None:
    """Last of all, because the worker that raises alarms waits for the device's row."""
    first, last = (end.item().replace(tzinfo=UTC) for end in (times_utc.min(), times_utc.max()))
    marks = {
        "first_reading_at": Least("first_reading_at", first),
        "last_reading_at": Greatest("last_reading_at", last),
        "changed_from": Least("changed_from", first),
    }
    Device.objects.filter(pk=device.pk).update(**marks)
    device.refresh_from_db(fields=list(marks))
    pending.note(TOPICS[device.kind], [device.pk])
    if has_rain and timezone.now() - first > RAIN_LATE_AFTER:
        pending.note(RAIN_LATE, [device.pk])
    if (
        device.kind == Device.Kind.STATION
        and missed_its_round(first, timezone.now(), device.timezone)
        and RustRound.objects.filter(organisation=device.organisation_id).exists()
    ):
        pending.note(WEATHER_LATE, [device.pk])


def _frame(kind: str, packed: bytes) -> pd.DataFrame:
    rows = np.frombuffer(packed, ROW)
    rows = rows[np.lexsort((rows["depth_cm"], rows["time"]))]
    always = ["depth_cm", "moisture"] if kind == Device.Kind.PROBE else []
    measured = [name for name in VARIABLES if not np.isnan(rows[name]).all()]
    times = pd.DatetimeIndex(EPOCH + rows["time"], tz=UTC)
    return pd.DataFrame({"time": times} | {name: rounded(rows[name]) for name in always + measured})

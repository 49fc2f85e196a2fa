"""Stores a batch of JSON readings, and answers for each row apart."""

from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from parcelwatch.readers.report import quoted
from sensors.models import Device
from sensors.readings import LARGEST, QUANTITIES, Result, Stored, refusals, store_rows

MAX_ROWS = 10_000
LISTED_NAMES = 20


def store_batch(device: Device, rows: list[Any]) -> dict[str, Any]:
    names = QUANTITIES[device.kind] + (["depth_cm"] if device.kind == Device.Kind.PROBE else [])
    parsed, causes = {}, {}
    for at, row in enumerate(rows):
        try:
            parsed[at] = [_time(row), *(_number(name, row.get(name)) for name in names)]
        except ValueError as error:
            causes[at] = str(error)
    results = np.full(len(rows), Result.REFUSED.value)
    if parsed:
        frame = pd.DataFrame(list(parsed.values()), list(parsed), ["time", *names])
        frame["time"] = pd.DatetimeIndex([row[0] for row in parsed.values()], dtype="M8[us, UTC]")
        results[frame.index] = store_rows(device, frame)
        for cause, marked in refusals(device, frame).items():
            causes = dict.fromkeys(frame.index[marked].tolist(), cause) | causes
    ignored = {name for at in parsed for name in rows[at]} - {"time", *names}
    return Stored.counted(results)._asdict() | {
        "ignored_fields": sorted(ignored)[:LISTED_NAMES],
        "results": [
            {"index": at, "status": Result(result).name.lower(), "cause": causes.get(at)}
            for at, result in enumerate(results.tolist())
        ],
    }


def _time(row: Any) -> datetime:
    if not isinstance(row, dict) or "time" not in row:
        raise ValueError("a reading is an object with a `time`")
    try:
        moment = datetime.fromisoformat(row["time"])
        if moment.tzinfo:
            return moment.astimezone(UTC)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"the time {quoted(row['time'])} is not in ISO 8601") from None
    raise ValueError("the time needs an offset, such as Z or +01:00")


def _number(name: str, value: Any) -> float:
    if value is None:
        return np.nan
    if type(value) not in (int, float) or not abs(value) <= LARGEST:
        raise ValueError(f"{name} is {quoted(value)}; give a number, or null if it is unknown")
    return float(value)

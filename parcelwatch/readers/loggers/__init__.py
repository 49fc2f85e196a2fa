"""Reads weather stations' and soil probes' files."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from parcelwatch.errors import InputError, Problem
from parcelwatch.weather.variables import VARIABLES


@dataclass(frozen=True)
class ReadingTable:
    name: str
    warnings: list[Problem]
    kind: str
    frame: pd.DataFrame


def read_readings(path, *, name=None, timezone=None, units=None, kind=None) -> ReadingTable:
    """The clean form only."""
    name = name or str(path)
    frame = pd.read_csv(Path(path), dtype={"probe_id": str})
    if frame["time"].str.contains(r"(?:Z|[+-]\d\d:\d\d)$").all():
        frame["time"] = pd.to_datetime(frame["time"], utc=True)
    elif timezone:
        frame["time"] = pd.to_datetime(frame["time"]).dt.tz_localize(timezone).dt.tz_convert("UTC")
    else:
        raise InputError(name, "the times have no offset; give --timezone")
    if "moisture" in frame:
        frame = frame.astype({"depth_cm": float}).sort_values(["probe_id", "time", "depth_cm"])
        return ReadingTable(name, [], "probe", frame.reset_index(drop=True))
    measured = {column: float for column in VARIABLES if column in frame}
    frame = frame[["time", *measured]].astype(measured).drop_duplicates("time")
    return ReadingTable(name, [], "station", frame.sort_values("time", ignore_index=True))

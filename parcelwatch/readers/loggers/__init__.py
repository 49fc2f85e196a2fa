"""Reads weather stations' and soil probes' files, as loggers, portals and people write them."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from parcelwatch.errors import Problem
from parcelwatch.readers.cells import identifiers, label_faults, matches
from parcelwatch.readers.loggers.frames import (
    SOIL,
    probe_frame,
    station_frame,
    warn_of_blank_probes,
)
from parcelwatch.readers.loggers.grid import Grid, read_grid
from parcelwatch.readers.loggers.layout import Field, Layout, find_layout
from parcelwatch.readers.loggers.stamps import Seconds, joined, read_stamps
from parcelwatch.readers.loggers.values import LISTED_ROWS, field_numbers, in_clean_units
from parcelwatch.readers.loggers.vocabulary import LABELS, TIMES
from parcelwatch.readers.loggers.zones import ASK, to_utc, zone_named
from parcelwatch.readers.report import Report, Rows, quoted
from parcelwatch.weather.units import MOISTURE
from parcelwatch.weather.variables import VARIABLES

Kind = Literal["station", "probe"]


@dataclass(frozen=True)
class ReadingTable:
    name: str
    warnings: list[Problem]
    kind: Kind
    frame: pd.DataFrame
    unread_columns: tuple[str, ...] = ()


def read_readings(
    path: str | PathLike[str],
    *,
    name: str | None = None,
    timezone: str | None = None,
    units: Mapping[str, str] | None = None,
    kind: Kind | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
) -> ReadingTable:
    """The clean form, with times in UTC. `timezone` applies only to times without an offset.

    Without `kind`, a file of both soil and weather gives probes, with the weather beside them.
    Bad input raises `InputError`.
    """
    report = Report(name or str(path))
    grid = read_grid(Path(path), report)
    layout = find_layout(grid.head, units or {}, columns or {}, report)
    rows = _reading_rows(grid, layout, report)
    unwanted = {"station": [MOISTURE], "probe": [v for v in VARIABLES if v != SOIL], None: []}[kind]
    cells = {f: grid.column(f.position, rows) for f in layout.fields if f.variable not in unwanted}
    given = {
        field: field_numbers(field, column, rows, report)
        for field, column in cells.items()
        if field.variable not in (*TIMES, "probe_id")
    }
    base = pd.DataFrame(index=rows)
    base["probe_id"] = _probe_ids(cells, rows, report)
    depth = next((field for field in given if field.variable == "depth_cm"), None)
    base["depth_cm"] = given[depth] if depth else np.nan
    seconds = _utc_seconds(cells, base, timezone, date_order, report)
    timed = ~np.isnan(seconds)
    steps = np.diff(np.unique(seconds[timed]))
    step_s = float(np.median(steps)) if len(steps) else None
    given = {field: column[timed] for field, column in given.items()}
    values = in_clean_units(given, step_s, report, is_davis=layout.is_davis)
    base = base[timed].assign(depth_cm=values[depth] if depth else np.nan)
    base.insert(
        1, "time", pd.to_datetime(seconds[timed].astype("int64") * 10**6, unit="us", utc=True)
    )

    variables = {field.variable for field in values}
    found: Kind = kind or ("probe" if MOISTURE in variables else "station")
    frame = (probe_frame if found == "probe" else station_frame)(base, values, report)
    if found == "probe" and variables - {MOISTURE, SOIL, *LABELS}:
        weather = {field: column for field, column in values.items() if field.variable != SOIL}
        frame = frame.merge(
            station_frame(base.assign(probe_id=""), weather, report), "left", "time"
        )
    if frame.drop(columns=["time", *LABELS], errors="ignore").isna().all(axis=None):
        raise report.refuse("every measured value is missing")
    return ReadingTable(report.name, report.warnings, found, frame, tuple(layout.unread))


def _reading_rows(grid: Grid, layout: Layout, report: Report) -> Rows:
    """Without empty rows, rows of a logger's events, and rows whose cells have shifted."""
    rows = np.arange(layout.first_row, len(grid.widths) + 1)
    filled = np.zeros(len(rows), bool)
    for field in layout.fields:
        if field.variable not in (*TIMES, *LABELS):
            unsure = np.flatnonzero(~filled)
            filled[unsure] = matches(grid.column(field.position, rows[unsure]), "[^-]|^-{1,3}$")
    named = next((field for field in layout.fields if field.variable == "probe_id"), None)
    if named and not filled.all():
        ids = pd.Series(pd.array(identifiers(grid.column(named.position, rows)), "str"), rows)
        clocks = [grid.column(f.position, rows) for f in layout.fields if f.variable in TIMES]
        timed = np.any([matches(clock, r"\d") for clock in clocks], axis=0)  # unlike a footer
        own = timed & (ids != "").to_numpy()
        warn_of_blank_probes(ids[own], filled[own], report)
    rows = rows[filled]
    shifted = matches(grid.column(layout.width, rows), r"^-?[\d.]+$")
    if grid.aligned:
        shifted |= grid.widths[rows - 1] != layout.width
    cause = "the row's cells do not match the header; a value with a comma needs quotes"
    if shifted.sum() > len(rows) / 10:  # the rows that fit may then do so by chance
        report.errors(rows, shifted, cause)
        report.raise_errors()
    report.warn_rows(rows, shifted, f"{cause}; the row is left out")
    if not len(rows):
        raise report.refuse("the file holds no readings")
    return rows[~shifted]


def _probe_ids(cells: dict[Field, pa.Array], rows: Rows, report: Report) -> pd.Series:
    """A file that names no probe is named after it."""
    column = next((cells[field] for field in cells if field.variable == "probe_id"), None)
    if column is None:
        return pd.Series(Path(report.name.removesuffix(".gz")).stem, rows, dtype="str")
    encoded = column.dictionary_encode()
    ids = identifiers(encoded.dictionary).take(encoded.indices)
    for marked, cause in label_faults(ids, "probe id"):
        report.errors(rows, marked, cause)
    if any(field.variable == MOISTURE for field in cells):
        report.errors(rows, matches(ids, "^$"), "the probe id is empty")
    return pd.Series(pd.array(ids, dtype="str"), rows)


def _utc_seconds(
    cells: dict[Field, pa.Array],
    base: pd.DataFrame,
    timezone: str | None,
    date_order: str | None,
    report: Report,
) -> Seconds:
    rows = base.index.to_numpy()
    dates, times = ([f for f in cells if f.variable == variable] for variable in ("date", "time"))
    # Of several columns of time, one that states its zone is the safest.
    fields = dates[:1] + sorted(times, key=lambda field: not field.unit)[:1]
    stamps = cells[fields[-1]]
    if len(fields) == 2 and not matches(stamps, r"\d[-/.]\w+[-/.]\d+[ T]\d").any():
        stamps = joined(cells[fields[0]], stamps)
    clock, offset = read_stamps(stamps, rows, date_order, report)
    damaged = np.isnan(clock)

    def cause(at: int) -> str:
        return f"the time {quoted(stamps[at])} is unreadable, or out of line with the other rows"

    if damaged.mean() > 0.5:
        report.errors(rows, damaged, cause)
        report.raise_errors()
    report.warn_some_rows(
        rows,
        damaged,
        lambda at: f"{cause(at)}; the row is left out",
        listed=LISTED_ROWS,
        summary="rows are left out for their time",
    )
    seconds, local = clock - offset, ~damaged & np.isnan(offset)
    asked = zone_named(timezone, report) if timezone else None
    if local.any():
        stated = next((field.unit for field in fields if field.unit), None)
        zone = zone_named(stated, report) if stated else asked
        if zone is None:
            raise report.refuse(f"the time has no time zone; {ASK}", int(rows[local][0]))
        series = base[local].groupby(list(LABELS), dropna=False).ngroup().to_numpy()
        seconds[local] = to_utc(clock[local], series, rows[local], zone, report)
    if np.isnan(seconds).all():
        raise report.refuse("no time in the file exists exactly once in this time zone")
    return seconds

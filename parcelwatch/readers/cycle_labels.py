"""Reads a user's verdicts on wetting cycles, as they are typed into a table."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from parcelwatch.errors import Problem
from parcelwatch.readers.cells import identifiers, is_no_value, matches
from parcelwatch.readers.columns import Column
from parcelwatch.readers.loggers.stamps import Seconds, joined, read_typed_stamps
from parcelwatch.readers.loggers.zones import typed_to_utc
from parcelwatch.readers.report import Mask, Report, Rows, quoted
from parcelwatch.readers.tables import read_filled
from parcelwatch.soil.confusion import Label
from parcelwatch.weather.times import DAY_S, HOUR_S

MAX_LABELS = 1_000_000
MOMENTS = ("time", "timestamp", "datetime", "time_utc", "peak")
STARTS = ("start", "start_time", "cycle_start", "start_utc", "start_date")
COLUMNS = (
    Column("probe_id", ("probe_id", "probe", "sensor_id", "sensor", "device_id"), required=False),
    Column("when", (*MOMENTS, *STARTS, "date"), advice="Give a time in each cycle, or its start"),
    Column("moment", MOMENTS, required=False),
    Column("start", STARTS, required=False),
    Column("date", ("date",), required=False),
    Column("verdict", ("verdict", "valid", "is_valid", "label", "validity")),
)
VALID = r"(?i)^(valid|v[aá]lid[oa]|true|t|yes|y|s[ií]|ja|oui|ok|good|1([.,]0+)?)\.?$"
INVALID = r"(?i)^((in|not |no )v[aá]lid[oa]?|false|f|no|n|nein|non|bad|(0|-1)([.,]0+)?)\.?$"
# A typed start may come a little before the valley that a method finds, in the cycle before.
START_MARGIN_S = 2 * HOUR_S


@dataclass(frozen=True)
class LabelTable:
    name: str
    warnings: list[Problem]
    frame: pd.DataFrame  # by row: time (UTC, within the cycle), is_valid and, if given, probe_id

    def for_probe(self, probe_id: str) -> list[Label]:
        """A table that names no probes applies to any."""
        own = self.frame
        if "probe_id" in own:
            own = own[own.probe_id == probe_id]
        return list(zip(own.time.dt.to_pydatetime(), own.is_valid.tolist(), strict=True))


def read_labels(
    path: str | PathLike[str],
    *,
    name: str | None = None,
    timezone: str | None = None,
    date_order: str | None = None,
) -> LabelTable:
    """`timezone` applies only to times without an offset. Bad input raises `InputError`."""
    report = Report(name or str(path))
    rows, cells = read_filled(Path(path), COLUMNS, report, MAX_LABELS)
    judged = _judged(cells, rows, report)
    rows, cells = rows[judged], {key: text.filter(judged) for key, text in cells.items()}

    seconds = _utc_seconds(cells, rows, timezone, date_order, report)
    frame = pd.DataFrame({"is_valid": matches(cells["verdict"], VALID)}, rows)
    frame.insert(0, "time", pd.to_datetime(seconds, unit="s", utc=True).as_unit("us"))
    if "probe_id" in cells and matches(cells["probe_id"], ".").any():
        report.errors(rows, matches(cells["probe_id"], "^$"), "the probe id is empty")
        frame["probe_id"] = identifiers(cells["probe_id"]).to_pylist()
    contradicts = frame.duplicated(frame.columns.drop("is_valid")) & ~frame.duplicated()
    report.errors(rows, contradicts.to_numpy(), "an earlier row gives this time the other verdict")
    report.raise_errors()
    frame = frame.drop_duplicates().sort_values("time", kind="stable")
    return LabelTable(report.name, report.warnings, frame)


def _judged(cells: dict[str, pa.Array], rows: Rows, report: Report) -> Mask:
    words = cells["verdict"]
    judged = matches(words, VALID) | matches(words, INVALID)
    undecided = is_no_value(words) | matches(words, "(?i)^unknown$")
    is_open = matches(words, "(?i)^open$")  # as in a corrected copy of our own output
    report.errors(
        rows,
        ~(judged | undecided | is_open),
        lambda at: f"the verdict {quoted(words[at])} is unclear; write valid or invalid",
    )
    report.raise_errors()
    report.warn_rows(rows, undecided, "there is no verdict; the row is left out")
    if not judged.any():
        raise report.refuse("no row has the verdict valid or invalid")
    return judged


def _utc_seconds(
    cells: dict[str, pa.Array],
    rows: Rows,
    timezone: str | None,
    date_order: str | None,
    report: Report,
) -> Seconds:
    stamps = cells["when"]
    if "date" in cells and not matches(stamps, r"\d[-/. ]\w+[-/. ]\d").any():
        stamps = joined(cells["date"], stamps) if stamps != cells["date"] else stamps
    clock, offset = read_typed_stamps(stamps, rows, date_order, report)
    are_starts = "start" in cells and "moment" not in cells
    # A date alone means the cycle that runs as that day ends. Spreadsheets add a midnight to it.
    midnight = np.isnan(offset) & (clock % DAY_S == 0)
    whole_day = midnight & (midnight.all() | matches(stamps, r"^\d{4}-\d\d-\d\d$"))
    clock = clock + np.where(whole_day, DAY_S - 1, START_MARGIN_S * are_starts)
    return typed_to_utc(clock, offset, rows, timezone, report)

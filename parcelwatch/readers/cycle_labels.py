"""Reads a user's verdicts on wetting cycles, as they are typed into a table."""

from dataclasses import dataclass
from functools import reduce
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from parcelwatch.errors import Problem
from parcelwatch.readers.cells import identifiers, is_no_value, matches, texts
from parcelwatch.readers.columns import Column
from parcelwatch.readers.loggers.stamps import DAY_S, Seconds, joined, read_stamps
from parcelwatch.readers.loggers.zones import ASK, HOUR_S, to_utc, zone_named
from parcelwatch.readers.report import Mask, Report, Rows, quoted, require_count
from parcelwatch.readers.tables import read_batches
from parcelwatch.soil.confusion import Label

MAX_LABELS = 1_000_000
MOMENTS = ("time", "timestamp", "datetime", "time_utc", "peak")
STARTS = ("start", "start_time", "cycle_start", "start_utc", "start_date")
COLUMNS = (
    Column("probe_id", ("probe_id", "probe", "sensor_id", "sensor", "device_id"), required=False),
    Column("when", (*MOMENTS, *STARTS, "date"), advice="Give a time in each cycle, or its start"),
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
    frame: pd.DataFrame  # time (UTC, within the cycle), is_valid and, if given, probe_id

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
    batches, count = [], 0
    for batch in read_batches(Path(path), COLUMNS, report):
        batches.append(batch)
        count += len(batch.rows)
        require_count(count, MAX_LABELS, "labels", report)
    report.raise_errors()
    if not count:
        raise report.refuse("the file holds no labels")
    rows = np.concatenate([batch.rows for batch in batches])
    cells = {k: pa.concat_arrays([texts(b.cells[k]) for b in batches]) for k in batches[0].cells}
    judged = _judged(cells, rows, report)
    rows, cells = rows[judged], {key: text.filter(judged) for key, text in cells.items()}

    titles = batches[0].header.titles
    are_starts = not Column("", MOMENTS).positions(titles) and Column("", STARTS).positions(titles)
    seconds = _utc_seconds(cells, rows, bool(are_starts), timezone, date_order, report)
    frame = pd.DataFrame({"is_valid": matches(cells["verdict"], VALID)})
    frame.insert(0, "time", pd.to_datetime(seconds, unit="s", utc=True).as_unit("us"))
    if "probe_id" in cells and matches(cells["probe_id"], ".").any():
        report.errors(rows, matches(cells["probe_id"], "^$"), "the probe id is empty")
        frame["probe_id"] = identifiers(cells["probe_id"]).to_pylist()
    contradicts = frame.duplicated(frame.columns.drop("is_valid")) & ~frame.duplicated()
    report.errors(rows, contradicts.to_numpy(), "an earlier row gives this time the other verdict")
    report.raise_errors()
    frame = frame.drop_duplicates().sort_values("time", kind="stable", ignore_index=True)
    return LabelTable(report.name, report.warnings, frame)


def _judged(cells: dict[str, pa.Array], rows: Rows, report: Report) -> Mask:
    words = cells["verdict"]
    filled = reduce(np.logical_or, (~matches(text, "^$") for text in cells.values()))
    judged = matches(words, VALID) | matches(words, INVALID)
    undecided = is_no_value(words) | matches(words, "(?i)^(open|unknown)$")
    report.errors(
        rows,
        ~judged & ~undecided,
        lambda at: f"the verdict {quoted(words[at])} is unclear; write valid or invalid",
    )
    report.raise_errors()
    report.warn_rows(rows, undecided & filled, "there is no verdict; the row is left out")
    if not judged.any():
        raise report.refuse("the file holds no labels")
    return judged


def _utc_seconds(
    cells: dict[str, pa.Array],
    rows: Rows,
    are_starts: bool,
    timezone: str | None,
    date_order: str | None,
    report: Report,
) -> Seconds:
    stamps = cells["when"]
    if "date" in cells and not matches(stamps, r"\d[-/. ]\w+[-/. ]\d").any():
        stamps = joined(cells["date"], stamps) if stamps != cells["date"] else stamps
    clock, offset = read_stamps(stamps, rows, date_order, report)
    report.errors(
        rows,
        np.isnan(clock),
        lambda at: f"the time {quoted(stamps[at])} is unreadable, or out of line with the others",
    )
    report.raise_errors()
    local = np.isnan(offset)
    # A date alone means the cycle that runs as that day ends. Spreadsheets add a midnight to it.
    midnight = local & (clock % DAY_S == 0)
    whole_day = midnight & (midnight.all() | matches(stamps, r"^\d{4}-\d\d-\d\d$"))
    clock = clock + np.where(whole_day, DAY_S - 1, START_MARGIN_S * are_starts)
    seconds = clock - offset
    if local.any():
        if not timezone:
            raise report.refuse(f"the time has no time zone; {ASK}", int(rows[local][0]))
        zone = zone_named(timezone, report)
        seconds[local] = to_utc(clock[local], rows[local], rows[local], zone, report)
        cause = f"the time does not occur exactly once in {zone}; write it with its offset"
        report.errors(rows, np.isnan(seconds), cause)
    return seconds

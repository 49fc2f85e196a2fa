"""Reads what people know about a probe's cycles: irrigation logs and labels."""

import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from parcelwatch.readers.cells import identifiers, matches
from parcelwatch.readers.columns import Column
from parcelwatch.readers.loggers.stamps import read_stamps
from parcelwatch.readers.loggers.zones import ASK, to_utc, zone_named
from parcelwatch.readers.report import Report, Rows, quoted
from parcelwatch.readers.tables import read_filled

PROBE = Column("probe_id", ("probe_id", "probe"), required=False)
LOG = [PROBE, Column("start", ("start", "from")), Column("end", ("end", "to", "stop"))]
LABELS = [
    PROBE,
    Column("time", ("time", "peak")),
    Column("verdict", ("verdict", "label", "valid", "is_valid")),
]
VALID, INVALID = "(?i)^(valid|true|yes|1)$", "(?i)^(invalid|false|no|0)$"
UNJUDGED = "(?i)^(open)?$"


@dataclass(frozen=True)
class Records:
    """Rows come back by probe. Without a column of probes, every row applies to each."""

    probes: Collection[str]
    timezone: str | None = None
    date_order: str | None = None
    warn: Callable[[str], None] = warnings.warn

    def irrigations(self, path: Path) -> dict[str, list[tuple[datetime, datetime]]]:
        report = Report(str(path))
        rows, cells = read_filled(path, LOG, report)
        starts, ends = (self._times(cells[key], rows, report) for key in ("start", "end"))
        report.errors(rows, ends < starts, "the irrigation ends before it starts")
        return {
            probe: sorted(zip(starts[own], ends[own], strict=True))
            for probe, own in self._by_probe(cells, rows, report).items()
        }

    def labels(self, path: Path) -> dict[str, list[tuple[datetime, bool]]]:
        report = Report(str(path))
        rows, cells = read_filled(path, LABELS, report)
        times, words = self._times(cells["time"], rows, report), cells["verdict"]
        valid = matches(words, VALID)
        judged = valid | matches(words, INVALID)
        if matches(words, UNJUDGED).all():
            raise report.refuse("no row has the verdict valid or invalid")
        report.errors(
            rows,
            ~judged & ~matches(words, UNJUDGED),
            lambda at: f"the verdict {quoted(words[at])} is neither valid nor invalid",
        )
        return {
            probe: sorted(zip(times[own & judged], valid[own & judged].tolist(), strict=True))
            for probe, own in self._by_probe(cells, rows, report).items()
        }

    def _by_probe(
        self, cells: dict[str, pa.Array], rows: Rows, report: Report
    ) -> dict[str, np.ndarray]:
        report.raise_errors()
        if PROBE.key not in cells:
            return dict.fromkeys(self.probes, np.ones(len(rows), bool))
        ids = identifiers(cells[PROBE.key]).to_numpy(zero_copy_only=False)
        report.errors(rows, ids == "", "the probe id is empty")
        report.raise_errors()
        if not (shared := set(ids).intersection(self.probes)):
            raise report.refuse(f"no probe here, such as {quoted(ids[0])}, is in the readings")
        if (strange := ~np.isin(ids, list(shared))).any():
            self.warn(
                f"{report.name}, row {rows[strange][0]}: {quoted(ids[strange][0])} is not in the "
                f"readings; rows of such probes are left out ({strange.sum():,})"
            )
        return {probe: ids == probe for probe in shared}

    def _times(self, cells: pa.Array, rows: Rows, report: Report) -> pd.DatetimeIndex:
        clock, offset = read_stamps(cells, rows, self.date_order, report)
        seconds, local = clock - offset, ~np.isnan(clock) & np.isnan(offset)
        if local.any():
            if self.timezone is None:
                raise report.refuse(f"the time has no time zone; {ASK}", int(rows[local][0]))
            zone = zone_named(self.timezone, report)
            seconds[local] = to_utc(clock[local], rows[local], rows[local], zone, report)
        report.errors(
            rows,
            np.isnan(seconds),
            lambda at: f"the time {quoted(cells[at])} is unreadable, ambiguous or out of line",
        )
        report.raise_errors()
        return pd.to_datetime(seconds.astype("int64"), unit="s", utc=True)

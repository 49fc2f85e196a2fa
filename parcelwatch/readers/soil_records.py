"""Reads what people know about a probe's cycles: irrigation logs and labels."""

import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from parcelwatch.readers.cells import identifiers
from parcelwatch.readers.columns import Column
from parcelwatch.readers.cycle_labels import read_labels
from parcelwatch.readers.loggers.stamps import read_typed_stamps
from parcelwatch.readers.loggers.zones import typed_to_utc
from parcelwatch.readers.report import Report, Rows, quoted
from parcelwatch.readers.tables import read_filled
from parcelwatch.soil.confusion import Label

PROBE = Column("probe_id", ("probe_id", "probe"), required=False)
LOG = [PROBE, Column("start", ("start", "from")), Column("end", ("end", "to", "stop"))]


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
        log = pd.DataFrame({"start": starts, "end": ends}, rows)
        if PROBE.key in cells:
            log[PROBE.key] = identifiers(cells[PROBE.key]).to_pylist()
            report.errors(rows, log[PROBE.key].eq("").to_numpy(), "the probe id is empty")
        report.raise_errors()
        return self._by_probe(log, report)

    def labels(self, path: Path) -> dict[str, list[Label]]:
        table = read_labels(path, timezone=self.timezone, date_order=self.date_order)
        for warning in table.warnings:
            self.warn(warning.describe(table.name))
        return self._by_probe(table.frame, Report(table.name))

    def _by_probe(self, table: pd.DataFrame, report: Report) -> dict[str, list[Any]]:
        """The other columns, as sorted tuples. The index holds the file's rows."""
        if PROBE.key not in table:
            return dict.fromkeys(self.probes, _tuples(table))
        known = table[PROBE.key].isin(list(self.probes))
        strange = table.loc[~known, PROBE.key].sort_index()
        if not known.any():
            first = quoted(strange.iloc[0])
            raise report.refuse(f"no probe here, such as {first}, is in the readings")
        if len(strange):
            self.warn(
                f"{report.name}, row {strange.index[0]}: {quoted(strange.iloc[0])} is not in the "
                f"readings; rows of such probes are left out ({len(strange):,})"
            )
        groups = table[known].groupby(PROBE.key)
        return {str(probe): _tuples(own.drop(columns=PROBE.key)) for probe, own in groups}

    def _times(self, cells: pa.Array, rows: Rows, report: Report) -> pd.DatetimeIndex:
        clock, offset = read_typed_stamps(cells, rows, self.date_order, report)
        seconds = typed_to_utc(clock, offset, rows, self.timezone, report)
        return pd.to_datetime(seconds.astype("int64"), unit="s", utc=True)


def _tuples(table: pd.DataFrame) -> list[Any]:
    return sorted(table.itertuples(index=False, name=None))

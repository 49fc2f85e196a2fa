"""Reads NDVI observations: one row per parcel and date."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parcelwatch.errors import Problem
from parcelwatch.readers import cells
from parcelwatch.readers.columns import Column
from parcelwatch.readers.dates import NO_DAY, days_since_1970
from parcelwatch.readers.report import Mask, Report, Rows, quoted
from parcelwatch.readers.tables import read_batches

SECONDS_PER_DAY = 86_400
# Values that agree to half of the fourth decimal are the same observation.
SAME_NDVI = 0.00005


@dataclass(frozen=True)
class SignalTable:
    """`frame` has row, parcel_id (categorical), date and ndvi (float32), in the file's order.

    It has ndvi_std (NaN where unknown) if the file does.
    """

    name: str
    warnings: list[Problem]
    frame: pd.DataFrame

    def require_known(self, parcel_ids: Iterable[str]) -> None:
        """Raise an `InputError` that lists the rows naming any other parcel."""
        known = pd.Index(list(parcel_ids), dtype=object)
        ids = self.frame["parcel_id"].array
        unknown = ~ids.categories.astype(object).isin(known)
        if not unknown.any():
            return
        lookalikes = {_loosely(parcel_id): parcel_id for parcel_id in known}

        def cause(at: int) -> str:
            lookalike = lookalikes.get(_loosely(ids[at]))
            hint = f"; is it {quoted(lookalike)}? Ids must match exactly" if lookalike else ""
            return f"the parcel {quoted(ids[at])} is unknown{hint}"

        report = Report(self.name)
        report.errors(self.frame["row"].to_numpy(), unknown[ids.codes], cause)
        report.raise_errors()


def read_signals(
    path: Path | pd.DataFrame, *, name: str | None = None, id_column: str | None = None
) -> SignalTable:
    """Read CSV, Parquet or a table in memory. Rows without an NDVI value are gaps, and left out.

    `id_column` is looked for before `parcel_id`, so one name serves a register and its signals.
    """
    report = Report(name or ("signals" if isinstance(path, pd.DataFrame) else str(path)))
    id_names = (id_column, "parcel_id") if id_column else ("parcel_id",)
    wanted = [
        Column("parcel_id", id_names, advice="Name the id column with --id-column"),
        Column("date", ("date",)),
        Column("ndvi", ("ndvi",)),
        Column("ndvi_std", ("ndvi_std",), required=False),
    ]
    ids, dates = cells.Distinct(), cells.Distinct()
    # These grow in place, where joining batches would need the memory twice.
    row_store, ndvi_store, std_store = array("i"), array("f"), array("f")
    for batch in read_batches(path, wanted, report):
        values = cells.numbers(batch.cells["ndvi"], batch.rows, report, what="NDVI", within=(-1, 1))
        seen = ~np.isnan(values)
        ids.add(batch.cells["parcel_id"].filter(seen))
        dates.add(batch.cells["date"].filter(seen))
        row_store.frombytes(batch.rows[seen].tobytes())
        ndvi_store.frombytes(values[seen].astype(np.float32).tobytes())
        if "ndvi_std" in batch.cells:
            std = cells.numbers(
                batch.cells["ndvi_std"], batch.rows, report, what="ndvi_std", within=(0, 1)
            )
            std_store.frombytes(std[seen].astype(np.float32).tobytes())
    if not row_store:
        report.raise_errors()
        raise report.refuse("the table holds no NDVI values")

    rows, ndvi = np.frombuffer(row_store, np.int32), np.frombuffer(ndvi_store, np.float32)
    del row_store, ndvi_store
    parcel = _parcel_ids(*ids.finish(), rows, report)
    days = days_since_1970(*dates.finish(), rows, report)
    pa.default_memory_pool().release_unused()
    repeated = _repeated(parcel, days, ndvi, rows, report)
    report.raise_errors()
    if repeated is not None:
        rows = rows[~repeated]
        ndvi = ndvi[~repeated]
        days = days[~repeated]
        parcel = parcel[~repeated]
    seconds = np.multiply(days, SECONDS_PER_DAY, dtype=np.int64).view("datetime64[s]")
    columns = {"row": rows, "parcel_id": parcel, "date": seconds, "ndvi": ndvi}
    if std_store:
        std = np.frombuffer(std_store, np.float32)
        columns["ndvi_std"] = std if repeated is None else std[~repeated]
    return SignalTable(report.name, report.warnings, pd.DataFrame(columns, copy=False))


def _parcel_ids(
    distinct: pa.Array, codes: NDArray[np.int32], rows: Rows, report: Report
) -> pd.Categorical:
    ids = cells.identifiers(distinct)
    for marked, cause in cells.id_faults(ids):
        if marked.any():
            report.errors(rows, marked[codes], cause)
    merged = pc.dictionary_encode(ids)
    if len(merged.dictionary) < len(ids):
        codes = merged.indices.to_numpy()[codes]
    return pd.Categorical.from_codes(codes, pd.Index(merged.dictionary.to_pandas()))


def _repeated(
    parcel: pd.Categorical,
    days: NDArray[np.int32],
    ndvi: NDArray[np.float32],
    rows: Rows,
    report: Report,
) -> Mask | None:
    """Marks rows that repeat an earlier observation, and reports those that contradict one."""
    span = int(days.max()) - int(days.min()) + 1
    # Narrow keys halve the time and memory of the sort.
    narrow = len(parcel.categories) * span + int(days.max()) < np.iinfo(np.int32).max

    def keys() -> NDArray[np.integer]:
        key = np.multiply(parcel.codes, span, dtype=np.int32 if narrow else np.int64)
        key += days
        return key

    ordered = keys()
    ordered.sort()
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    del ordered
    if not len(twice):
        return None
    key = keys()
    already_reported = (days == NO_DAY) | (parcel == "")
    involved = np.flatnonzero(pd.Series(key, copy=False).isin(twice) & ~already_reported)
    _, first, group = np.unique(key[involved], return_index=True, return_inverse=True)
    original = involved[first][group]
    conflict = np.abs(ndvi[involved] - ndvi[original]) > SAME_NDVI

    def cause(at: int) -> str:
        here, there = involved[at], original[at]
        return (
            f"the parcel {quoted(parcel[here])} has NDVI {ndvi[here]:g} on "
            f"{days[here].astype('datetime64[D]')}, but {ndvi[there]:g} in row {rows[there]}; "
            "keep one value per parcel and date"
        )

    report.errors(rows[involved], conflict, cause)
    repeated = np.zeros(len(rows), bool)
    repeated[involved[involved != original]] = True
    if repeated.any():
        report.warn(
            f"rows that repeat an earlier one are counted once ({repeated.sum():,} in all)",
            int(rows[repeated.argmax()]),
        )
    return repeated


def _loosely(parcel_id: str) -> str:
    """An id without what spreadsheets and typists change: leading zeros and letter case."""
    return parcel_id.casefold().lstrip("0")

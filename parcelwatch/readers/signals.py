"""Reads NDVI observations: long or wide, as one row per parcel and date."""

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
from parcelwatch.readers.dates import NO_DAY, days_since_1970
from parcelwatch.readers.headers import Batch
from parcelwatch.readers.ndvi_scale import stored_values, unscale
from parcelwatch.readers.report import Mask, Report, Rows, quoted, require_count
from parcelwatch.readers.signal_layouts import long_batches
from parcelwatch.readers.tables import MAX_ROWS
from parcelwatch.weather.times import DAY_S

# Values that agree to half of the fourth decimal are the same observation.
SAME_NDVI = 0.00005


@dataclass(frozen=True)
class SignalTable:
    """`frame` has row, parcel_id (categorical), date and ndvi (float32), in the file's order.

    It has ndvi_std (NaN where unknown) if the file does. `too_small` holds the ids whose only
    rows have no NDVI and 0 pixels.
    """

    name: str
    warnings: list[Problem]
    frame: pd.DataFrame
    too_small: frozenset[str] = frozenset()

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
    """Read CSV, Excel, Parquet or a table in memory. Gaps are left out.

    `id_column` is looked for before `parcel_id`, so one name serves a register and its signals.
    """
    report = Report(name or ("signals" if isinstance(path, pd.DataFrame) else str(path)))
    without_pixels: set[str] = set()
    ids, dates = cells.Distinct(), cells.Distinct()
    # These grow in place, where joining batches would need the memory twice.
    row_store, ndvi_store, std_store = array("i"), array("f"), array("f")
    for batch in long_batches(path, id_column, report):
        values = stored_values(batch.cells["ndvi"], batch.rows, report, "NDVI")
        seen = ~np.isnan(values)
        ids.add(batch.cells["parcel_id"].filter(seen))
        dates.add(batch.cells["date"].filter(seen))
        row_store.frombytes(batch.rows[seen].tobytes())
        ndvi_store.frombytes(values[seen].tobytes())
        require_count(len(ndvi_store), MAX_ROWS, "observations", report)
        if "ndvi_std" in batch.cells:
            std = stored_values(batch.cells["ndvi_std"], batch.rows, report, "ndvi_std")
            std_store.frombytes(std[seen].tobytes())
        if "pixels" in batch.cells and not seen.all():
            without_pixels.update(_without_pixels(batch, ~seen, report))
    if not row_store:
        report.raise_errors()
        raise report.refuse("the table holds no NDVI values")

    rows, ndvi = np.frombuffer(row_store, np.int32), np.frombuffer(ndvi_store, np.float32)
    del row_store, ndvi_store
    spread = np.frombuffer(std_store, np.float32) if std_store else None
    unscale(ndvi, spread, rows, report)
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
    seconds = np.multiply(days, DAY_S, dtype=np.int64).view("datetime64[s]")
    columns = {"row": rows, "parcel_id": parcel, "date": seconds, "ndvi": ndvi}
    if spread is not None:
        columns["ndvi_std"] = spread if repeated is None else spread[~repeated]
    too_small = frozenset(without_pixels.difference(parcel.categories) if without_pixels else ())
    return SignalTable(report.name, report.warnings, pd.DataFrame(columns, copy=False), too_small)


def _without_pixels(batch: Batch, gaps: Mask, report: Report) -> list[str]:
    pixels = stored_values(batch.cells["pixels"].filter(gaps), batch.rows[gaps], report, "pixels")
    ids = cells.identifiers(batch.cells["parcel_id"].filter(gaps).filter(pixels == 0))
    return [parcel_id for parcel_id in ids.to_pylist() if parcel_id]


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

"""Streams the wanted columns of a table, from CSV, Parquet or memory.

Cells come as they are stored; `cells` and `dates` give them their meaning.
"""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from parcelwatch.readers.cells import from_pandas, stored_cells
from parcelwatch.readers.columns import Column, locate
from parcelwatch.readers.delimited import SAMPLE_BYTES, csv_batches
from parcelwatch.readers.report import Report, first_bytes, library_words, require_count

MAX_TABLE_BYTES = 10_000_000_000
MAX_ROWS = 200_000_000
BATCH_ROWS = 1 << 18
PARQUET_MAGIC = b"PAR1"
OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive or an Excel workbook",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "a gzip archive",
    b"SQLite format 3": "a GeoPackage or another database",
}


@dataclass(frozen=True)
class Batch:
    rows: NDArray[np.int32]  # as the user's own program counts them
    cells: dict[str, pa.Array]  # by `Column.key`


def read_batches(
    source: Path | pd.DataFrame, wanted: Sequence[Column], report: Report
) -> Iterator[Batch]:
    if isinstance(source, pd.DataFrame):
        cells = frame_cells(source, wanted, report)
        yield Batch(np.arange(1, len(source) + 1, dtype=np.int32), cells)
        return
    head = first_bytes(source, report, count=SAMPLE_BYTES, max_bytes=MAX_TABLE_BYTES)
    for magic, kind in OTHER_FORMATS.items():
        if head.startswith(magic):
            raise report.refuse(f"this is {kind}; save the table as CSV or Parquet")
    try:
        if head.startswith(PARQUET_MAGIC):
            yield from _parquet_batches(source, wanted, report)
        else:
            count = 0
            for rows, cells in csv_batches(source, head, wanted, report):
                count += len(rows)
                require_count(count, MAX_ROWS, "rows", report)
                yield Batch(rows, cells)
    except (pa.ArrowException, OSError, UnicodeError, csv.Error) as error:
        detail = library_words(error)
        raise report.refuse(
            f"the file cannot be read ({detail}); save it again as Parquet or as CSV in UTF-8"
        ) from None


def frame_cells(
    frame: pd.DataFrame, wanted: Sequence[Column], report: Report
) -> dict[str, pa.Array]:
    """The wanted columns of a table in memory, where a named index counts as a column."""
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    located = locate(wanted, [str(title) for title in frame.columns], report)
    return {key: from_pandas(frame.iloc[:, position]) for key, position in located.items()}


def parquet_columns(
    file: pq.ParquetFile, wanted: Sequence[Column], report: Report
) -> dict[str, str]:
    """The stored name of each wanted column."""
    schema = file.schema_arrow
    names = {key: schema.names[at] for key, at in locate(wanted, schema.names, report).items()}
    for name in names.values():
        if pa.types.is_nested(schema.field(name).type):
            raise report.refuse(f"the column {name!r} holds lists or records, not single values")
    return names


def _parquet_batches(path: Path, wanted: Sequence[Column], report: Report) -> Iterator[Batch]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        require_count(file.metadata.num_rows, MAX_ROWS, "rows", report)
        names = parquet_columns(file, wanted, report)
        first = 1
        for batch in file.iter_batches(BATCH_ROWS, columns=list(set(names.values()))):
            rows = np.arange(first, first + len(batch), dtype=np.int32)
            yield Batch(rows, {key: stored_cells(batch[name]) for key, name in names.items()})
            first += len(batch)

"""Streams the wanted columns of a table, from CSV, Excel, Parquet or memory.

Cells come as they are stored; `cells` and `dates` give them their meaning.
"""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from parcelwatch.readers.cells import from_pandas, matches, stored_cells, texts
from parcelwatch.readers.columns import locate
from parcelwatch.readers.delimited import SAMPLE_BYTES, csv_batches
from parcelwatch.readers.headers import Batch, Header, Wanted, columns_for
from parcelwatch.readers.report import Report, Rows, first_bytes, library_words, require_count
from parcelwatch.readers.workbooks import XLS_MAGIC, XLSX_MAGIC, workbook_batches

MAX_TABLE_BYTES = 10_000_000_000
MAX_ROWS = 200_000_000
BATCH_ROWS = 1 << 18
PARQUET_MAGIC = b"PAR1"
OTHER_FORMATS = {
    b"\x1f\x8b": "a gzip archive",
    b"SQLite format 3": "a GeoPackage or another database",
}


def read_batches(source: Path | pd.DataFrame, wanted: Wanted, report: Report) -> Iterator[Batch]:
    if isinstance(source, pd.DataFrame):
        cells = frame_cells(source, wanted, report)
        yield Batch(
            np.arange(1, len(source) + 1, dtype=np.int32),
            cells,
            Header(_titles(with_index_columns(source))),
        )
        return
    head = first_bytes(source, report, count=SAMPLE_BYTES, max_bytes=MAX_TABLE_BYTES)
    for magic, kind in OTHER_FORMATS.items():
        if head.startswith(magic):
            raise report.refuse(f"this is {kind}; save the table as CSV, Excel or Parquet")
    try:
        if head.startswith(PARQUET_MAGIC):
            yield from _parquet_batches(source, wanted, report)
        elif head.startswith((XLSX_MAGIC, XLS_MAGIC)):
            yield from workbook_batches(source, wanted, report)
        else:
            count = 0
            for batch in csv_batches(source, head, wanted, report):
                count += len(batch.rows)
                require_count(count, MAX_ROWS, "rows", report)
                yield batch
    except (pa.ArrowException, OSError, UnicodeError, csv.Error) as error:
        detail = library_words(error)
        raise report.refuse(
            f"the file cannot be read ({detail}); save it again as Parquet or as CSV in UTF-8"
        ) from None


def read_filled(
    path: Path, wanted: Wanted, report: Report, max_rows: int = MAX_ROWS
) -> tuple[Rows, dict[str, pa.Array]]:
    """A small table at once, as texts, without its empty rows."""
    rows, parts, count = [], [], 0
    for batch in read_batches(path, wanted, report):
        count += len(batch.rows)
        require_count(count, max_rows, "rows", report)
        cells = {key: texts(column) for key, column in batch.cells.items()}
        filled = np.any([matches(column, ".") for column in cells.values()], axis=0)
        if filled.any():
            rows.append(batch.rows[filled])
            parts.append({key: column.filter(filled) for key, column in cells.items()})
    if not rows:
        report.raise_errors()
        raise report.refuse("the file holds no rows")
    columns = {key: pa.concat_arrays([part[key] for part in parts]) for key in parts[0]}
    return np.concatenate(rows), columns


def frame_cells(frame: pd.DataFrame, wanted: Wanted, report: Report) -> dict[str, pa.Array]:
    """The wanted columns of a table in memory, where a named index counts as a column."""
    frame = with_index_columns(frame)
    located = locate(columns_for(wanted, _titles(frame)), _titles(frame), report)
    return {key: from_pandas(frame.iloc[:, position]) for key, position in located.items()}


def with_index_columns(frame: pd.DataFrame) -> pd.DataFrame:
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def _titles(frame: pd.DataFrame) -> list[str]:
    return [str(title) for title in frame.columns]


def parquet_columns(file: pq.ParquetFile, wanted: Wanted, report: Report) -> dict[str, str]:
    """The stored name of each wanted column."""
    schema = file.schema_arrow
    titles = schema.names
    names = {
        key: titles[at] for key, at in locate(columns_for(wanted, titles), titles, report).items()
    }
    for name in names.values():
        if pa.types.is_nested(schema.field(name).type):
            raise report.refuse(f"the column {name!r} holds lists or records, not single values")
    return names


def _parquet_batches(path: Path, wanted: Wanted, report: Report) -> Iterator[Batch]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        require_count(file.metadata.num_rows, MAX_ROWS, "rows", report)
        names = parquet_columns(file, wanted, report)
        first, header = 1, Header(file.schema_arrow.names)
        for batch in file.iter_batches(BATCH_ROWS, columns=list(set(names.values()))):
            rows = np.arange(first, first + len(batch), dtype=np.int32)
            yield Batch(
                rows, {key: stored_cells(batch[name]) for key, name in names.items()}, header
            )
            first += len(batch)

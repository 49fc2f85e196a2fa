"""Streams the wanted columns of a table, from CSV as people save it, Parquet or memory.

Cells come as they are stored; `cells` and `dates` give them their meaning.
"""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq
from numpy.typing import NDArray

from parcelwatch.readers.cells import from_pandas
from parcelwatch.readers.columns import Column, locate
from parcelwatch.readers.report import Report, first_bytes, require_count

MAX_TABLE_BYTES = 10_000_000_000
MAX_ROWS = 200_000_000
MAX_COLUMNS = 2_000
HEADER_WITHIN_LINES = 100
SAMPLE_BYTES = 1 << 20
BLOCK_BYTES = 1 << 21
BATCH_ROWS = 1 << 18
SEPARATORS = ",;\t| "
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


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    titles: list[str]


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
            yield from _csv_batches(source, head, wanted, report)
    except (pa.ArrowException, OSError, UnicodeError, csv.Error) as error:
        detail = str(error).partition("\n")[0]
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
            yield Batch(rows, {key: batch[name] for key, name in names.items()})
            first += len(batch)


def _csv_batches(
    path: Path, head: bytes, wanted: Sequence[Column], report: Report
) -> Iterator[Batch]:
    while len(head) > SAMPLE_BYTES // 2 and len(head) % 2 == 0 and head[-1] >= 0x80:
        head = head[:-2]  # the sample must end between characters, in UTF-8 and UTF-16 alike
    # A table of ids looks like noise in any encoding, so its looks must not overrule valid UTF-8.
    readings = charset_normalizer.from_bytes(head, threshold=math.inf, cp_exclusion=["ascii"])
    text = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if text is None or "\x00\x00" in str(text):
        raise report.refuse("the file is not text; save the table as CSV or Parquet")
    header = _find_header(str(text), wanted, report)
    located = locate(wanted, header.titles, report, header.line)
    skipped: list[int] = []

    def on_uneven_row(row: arrow_csv.InvalidRow) -> str:
        skipped.append(row.number)
        if row.text.strip(SEPARATORS + "\x1a") and not row.text.startswith("#"):
            cause = f"the row has {row.actual_columns} cells and the header {row.expected_columns}"
            if header.separator == "," and row.actual_columns > row.expected_columns:
                cause += "; a value with a comma needs quotes"
            report.error(cause, row.number)
        return "skip"

    names = [str(position) for position in range(len(header.titles))]
    reader = arrow_csv.open_csv(
        pa.input_stream(path, compression=None),
        arrow_csv.ReadOptions(
            use_threads=False,  # threads lose the numbers of uneven rows
            block_size=BLOCK_BYTES,
            skip_rows=header.line - 1,
            column_names=names,
            encoding="utf8" if text.encoding == "utf_8" else text.encoding,
        ),
        arrow_csv.ParseOptions(
            delimiter=header.separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_uneven_row,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=[names[position] for position in set(located.values())],
            strings_can_be_null=True,
            null_values=[""],
        ),
    )
    first = header.line
    with reader:
        for batch in reader:
            if not len(batch):
                continue
            span = np.arange(first, first + len(batch) + len(skipped), dtype=np.int32)
            rows = span[~np.isin(span, skipped)][: len(batch)]
            if first == header.line:
                rows, batch = rows[1:], batch.slice(1)
            first = int(rows[-1] if len(rows) else first) + 1
            skipped[:] = [number for number in skipped if number >= first]
            require_count(first - header.line - 1, MAX_ROWS, "rows", report)
            yield Batch(rows, {key: batch[names[at]] for key, at in located.items()})


def _find_header(text: str, wanted: Sequence[Column], report: Report) -> _Header:
    """The first line that names the most wanted columns, under the separator that shows them."""
    lines = re.split(r"\r\n|\r|\n", text, maxsplit=HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES]
    candidates = [
        _Header(number, separator, titles)
        for number, line in enumerate(lines, 1)
        if line.strip()
        for separator in SEPARATORS
        if len(titles := next(csv.reader([line], delimiter=separator))) <= MAX_COLUMNS
    ]
    if not candidates:
        raise report.refuse(f"the file has no header in its first {HEADER_WITHIN_LINES} lines")

    def merit(header: _Header) -> tuple[int, int]:
        found = sum(bool(column.positions(header.titles)) for column in wanted)
        if header.separator == " ":  # a title in words may well mention some of the columns
            return (found if found == len(wanted) else 0), 0
        return found, sum(map(bool, header.titles))

    return max(candidates, key=merit)

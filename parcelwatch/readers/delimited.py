"""Streams CSV as people save it: any separator or encoding, empty rows, a title on top."""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from parcelwatch.readers.cells import matches
from parcelwatch.readers.columns import locate
from parcelwatch.readers.headers import (
    HEADER_WITHIN_LINES,
    MAX_TABLE_COLUMNS,
    Batch,
    Header,
    Wanted,
    columns_for,
    fit,
)
from parcelwatch.readers.report import Report

MAX_COLUMNS = 2_000
SAMPLE_BYTES = 1 << 20
BLOCK_BYTES = 1 << 21
SEPARATORS = ",;\t| "


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    titles: list[str]


def decoded_sample(head: bytes, report: Report) -> charset_normalizer.CharsetMatch:
    while len(head) > SAMPLE_BYTES // 2 and len(head) % 2 == 0 and head[-1] >= 0x80:
        head = head[:-2]  # the sample must end between characters, in UTF-8 and UTF-16 alike
    # A table of ids looks like noise in any encoding, so its looks must not overrule valid UTF-8.
    readings = charset_normalizer.from_bytes(head, threshold=math.inf, cp_exclusion=["ascii"])
    text = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if text is None or "\x00\x00" in str(text):
        raise report.refuse("the file is not text; save the table as CSV or Parquet")
    return text


def csv_batches(path: Path, head: bytes, wanted: Wanted, report: Report) -> Iterator[Batch]:
    """Row numbers and wanted cells. `head` is the first `SAMPLE_BYTES` of the file."""
    text = decoded_sample(head, report)
    header = _find_header(str(text), wanted, report)
    located = locate(columns_for(wanted, header.titles), header.titles, report, header.line)
    read = set(located.values())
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
            column_types={
                name: pa.string() if at in read else pa.binary() for at, name in enumerate(names)
            },
            strings_can_be_null=True,
            null_values=[""],
        ),
    )
    # A stray quote in a column that nobody reads would otherwise hide rows without a trace.
    separator = rf"\x{ord(header.separator):02x}"
    whole_row = rf"[\r\n]([^\r\n{separator}]*{separator}){{{min(len(names) - 1, 100)}}}"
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
            for at in set(range(len(names))) - read:
                swallowed = matches(batch[names[at]].fill_null(b""), whole_row)
                report.errors(rows, swallowed, "a quote opens here and takes in the rows below it")
            cells = {key: batch.column(at) for key, at in located.items()}
            yield Batch(rows, cells, Header(header.titles, header.line))


def _find_header(text: str, wanted: Wanted, report: Report) -> _Header:
    """The first line that names the most wanted columns, under the separator that shows them."""
    lines = re.split(r"\r\n|\r|\n", text, maxsplit=HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES]
    candidates = [
        _Header(number, separator, next(csv.reader([line], delimiter=separator)))
        for number, line in enumerate(lines, 1)
        if line.strip()
        for separator in [mark for mark in SEPARATORS if mark in line] or SEPARATORS[0]
    ]
    if any(len(header.titles) > MAX_TABLE_COLUMNS for header in candidates):
        raise report.refuse(f"there are more than {MAX_TABLE_COLUMNS:,} columns")
    if not candidates:
        raise report.refuse(f"the file has no header in its first {HEADER_WITHIN_LINES} lines")

    def merit(header: _Header) -> tuple[int, int]:
        complete, found, titled = fit(wanted, header.titles)
        if header.separator == " ":  # a title in words may well mention some of the columns
            return (found if complete else 0), 0
        return found, titled

    return max(candidates, key=merit)

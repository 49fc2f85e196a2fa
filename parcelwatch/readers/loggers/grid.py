"""A logger's file as rows of text. They may differ in length, and may have no header."""

import csv
import gzip
import io
import re
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from parcelwatch.readers.cells import matches
from parcelwatch.readers.delimited import SAMPLE_BYTES, decoded_sample
from parcelwatch.readers.headers import HEADER_WITHIN_LINES, ColumnAt
from parcelwatch.readers.loggers.stamps import is_stamp
from parcelwatch.readers.loggers.vocabulary import meaning_of
from parcelwatch.readers.report import Report, Rows, first_bytes, library_words, require_size
from parcelwatch.readers.tables import PARQUET_MAGIC
from parcelwatch.readers.workbooks import XLS_MAGIC, XLSX_MAGIC, cell_text, open_sheet

MAX_BYTES = 250_000_000
MAX_ROWS = 5_000_000
MAX_CELLS = 50_000_000
MAX_COLUMNS = 1_000
BATCH_ROWS = 2_000
SAMPLE_LINES = 2 * HEADER_WITHIN_LINES
GZIP_MAGIC = b"\x1f\x8b"
SEPARATORS = "\t;|,"
WORD = re.compile(r"\d[\d:]+ [ap]m?\b|\S+", re.IGNORECASE)
ROWS_OF_TEXT = pa.list_(pa.string())


class Grid:
    """`aligned` says that spaces part the cells, so that a missing cell shifts the others."""

    def __init__(
        self, lines: Iterable[Sequence[str]], report: Report, *, aligned: bool = False
    ) -> None:
        lines, batches, rows, cells = iter(lines), [], 0, 0
        while batch := list(islice(lines, BATCH_ROWS)):
            batches.append(pa.array(batch, ROWS_OF_TEXT))
            rows, cells = rows + len(batch), cells + len(batches[-1].values)
            _require_limits(rows, max(map(len, batch)), cells, report)
        table = pa.chunked_array(batches, ROWS_OF_TEXT).combine_chunks()
        self.aligned = aligned
        self.head = [[cell.strip() for cell in row] for row in table[:SAMPLE_LINES].to_pylist()]
        self._cells, self._starts = table.values, table.offsets.to_numpy()
        self.widths = np.diff(self._starts)
        swallowing = np.flatnonzero(matches(self._cells, r"[\r\n].*\d:\d\d"))
        if len(swallowing):
            row = int(np.searchsorted(self._starts, swallowing[0], "right"))
            raise report.refuse("a quote opens here and takes in the rows below it", row)

    def column(self, position: int, rows: Rows) -> pa.Array:
        """Trimmed cells, empty where a row is too short. Rows count from 1."""
        places = pa.array(self._starts[rows - 1] + position, mask=self.widths[rows - 1] <= position)
        return pc.utf8_trim(self._cells.take(places).fill_null(""), " \t\xa0\x1a\ufeff")


def read_grid(path: Path, report: Report) -> Grid:
    head = first_bytes(path, report, count=8, max_bytes=MAX_BYTES)
    try:
        if head.startswith((XLSX_MAGIC, XLS_MAGIC)):
            sheet, _ = open_sheet(path, _known_columns, report)
            return Grid((list(map(cell_text, row)) for row in sheet.iter_rows()), report)
        if head.startswith(PARQUET_MAGIC):
            return Grid(_parquet_rows(path, report), report)
        with gzip.open(path) if head.startswith(GZIP_MAGIC) else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        require_size(len(content), MAX_BYTES, report, "the start of the unzipped file")
        return _text_grid(content, report)
    except (pa.ArrowException, OSError, EOFError, zlib.error, UnicodeError, csv.Error) as error:
        raise report.refuse(
            f"the file cannot be read ({library_words(error)}); save it again as CSV in UTF-8"
        ) from None


def _require_limits(rows: int, columns: int, cells: int, report: Report) -> None:
    sizes = (rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns"), (cells, MAX_CELLS, "cells")
    for count, limit, things in sizes:
        if count > limit:
            raise report.refuse(f"there are more than {limit:,} {things}; split the file")


def _known_columns(titles: Sequence[str]) -> list[ColumnAt]:
    """What marks the sheet of readings: a time, with a measurement."""
    known = {at: meaning_of(title) for at, title in enumerate(titles[:MAX_COLUMNS])}
    found = [ColumnAt(str(at), (), position=at) for at, meaning in known.items() if meaning]
    return found if len(found) > 1 else []


def _parquet_rows(path: Path, report: Report) -> Iterator[Sequence[str]]:
    with pq.ParquetFile(path) as file:
        rows, columns = file.metadata.num_rows, file.metadata.num_columns
        _require_limits(rows, columns, rows * columns, report)
        yield file.schema_arrow.names
        for batch in file.iter_batches():
            yield from zip(*(c.cast(pa.string()).to_pylist() for c in batch.columns), strict=True)


def _text_grid(content: bytes, report: Report) -> Grid:
    sample = decoded_sample(content[:SAMPLE_BYTES], report)
    encoding = sample.encoding
    if encoding == "utf_8":
        encoding = "utf_8_sig"
    elif not encoding.startswith("utf"):
        encoding = "cp1252"  # a few signs such as ° among numbers are too little to tell pages by
    text = io.TextIOWrapper(io.BytesIO(content), encoding, "replace", newline="")
    lines = list(islice(text, SAMPLE_LINES))
    text.seek(0)

    def merit(separator: str) -> tuple[int, int]:
        rows = [next(csv.reader([line], delimiter=separator), []) for line in lines]
        dated = sum(len(row) > 1 and any(map(is_stamp, row[:20])) for row in rows)
        return dated, sum(len(row) > 1 for row in rows)

    separator = max(SEPARATORS, key=merit)
    dated = [at for at, line in enumerate(lines) if any(map(is_stamp, line.split()[:3]))]
    by_spaces = len(dated) > 2 * merit(separator)[0]
    if by_spaces and not any(mark in lines[dated[-1]] for mark in SEPARATORS):
        first = next(at for at in dated if re.match(r"\s*\d", lines[at]) or at == dated[-1])
        return Grid(_aligned_rows(text, lines[first], first), report, aligned=True)
    return Grid(csv.reader(text, delimiter=separator, skipinitialspace=True), report)


def _aligned_rows(lines: Iterator[str], model: str, first: int) -> Iterator[list[str]]:
    """Each word of the header belongs to the column of `model` that ends beneath it."""
    ends = [word.end() + 1 for word in WORD.finditer(model)]
    for line in islice(lines, first):
        titles = [""] * len(ends)
        for word in WORD.finditer(line):
            titles[min(bisect_left(ends, word.end()), len(ends) - 1)] += f" {word[0]}"
        yield line.split() if len(line.split()) == len(ends) else titles
    yield from map(WORD.findall, lines)

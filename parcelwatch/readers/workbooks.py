"""Reads the one sheet of an Excel workbook that has the wanted columns. Cells come as text."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from parcelwatch.readers.columns import locate
from parcelwatch.readers.headers import HEADER_WITHIN_LINES, Batch, Header, Wanted, columns_for, fit
from parcelwatch.readers.report import Report, library_words, quoted, require_count, require_size

XLSX_MAGIC, XLS_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_WORKBOOK_BYTES = 100_000_000
MAX_UNZIPPED_BYTES = 500_000_000
MAX_SHEET_CELLS = 20_000_000
BATCH_CELLS = 1 << 19
SCAN_BYTES = 1 << 22
EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits
COLUMN_LETTERS = re.compile(rb"""r=["']([A-Z]{1,7})\d""")
ROW_NUMBER = re.compile(rb"""r=["'][A-Z]*(\d{1,10})""")


def open_sheet(path: Path, wanted: Wanted, report: Report) -> tuple[CalamineSheet, Header]:
    require_size(path.stat().st_size, MAX_WORKBOOK_BYTES, report, "the workbook")
    try:
        if zipfile.is_zipfile(path):
            _require_limits(path, report)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet, header = _choose_sheet(workbook, wanted, report)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise report.refuse(
            f"the file cannot be read as an Excel workbook ({library_words(error)}); "
            "save it again as .xlsx without a password, or as CSV"
        ) from None
    return sheet, header


def workbook_batches(path: Path, wanted: Wanted, report: Report) -> Iterator[Batch]:
    sheet, header = open_sheet(path, wanted, report)
    located = locate(columns_for(wanted, header.titles), header.titles, report, header.row)
    lines = islice(sheet.iter_rows(), header.row, None)
    first = (header.row or 0) + 1
    while block := list(islice(lines, BATCH_CELLS // len(header.titles) + 1)):
        cells = {
            key: pa.array([cell_text(line[at]) or None for line in block], pa.string())
            for key, at in located.items()
        }
        yield Batch(np.arange(first, first + len(block), dtype=np.int32), cells, header)
        first += len(block)


def _require_limits(path: Path, report: Report) -> None:
    """A sheet is loaded as a full rectangle, so one far cell in a small file can fill memory."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise report.refuse(
                "this is a zip archive but no Excel workbook; save the table as .xlsx or CSV"
            )
        unzipped = sum(member.file_size for member in archive.infolist())
        require_size(unzipped, MAX_UNZIPPED_BYTES, report, "the unzipped workbook")
        for member in archive.infolist():
            height, width, text = 0, 0, b""
            with archive.open(member) as part:
                while chunk := part.read(SCAN_BYTES):
                    text = text[-32:] + chunk
                    height = max([height, *map(int, set(ROW_NUMBER.findall(text)))])
                    width = max([width, *map(_column_number, set(COLUMN_LETTERS.findall(text)))])
                    require_count(height * width, MAX_SHEET_CELLS, "cells in a sheet", report)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _choose_sheet(
    workbook: CalamineWorkbook, wanted: Wanted, report: Report
) -> tuple[CalamineSheet, Header]:
    """Without a complete sheet, the nearest one, so that its missing columns get named."""
    best: tuple[tuple[bool, int, int], CalamineSheet, Header] | None = None
    for about in workbook.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        if not sheet.height:
            continue
        lines = enumerate(islice(sheet.iter_rows(), HEADER_WITHIN_LINES), 1)
        headers = (Header([cell_text(cell) for cell in line], row) for row, line in lines)
        header = max(headers, key=lambda header: fit(wanted, header.titles))
        merit = fit(wanted, header.titles)
        if best and best[0][0] and merit[0]:
            raise report.refuse(
                f"the sheets {quoted(best[1].name)} and {quoted(sheet.name)} both have the "
                "columns; join them, or hide or delete one"
            )
        if not best or merit > best[0]:
            best = merit, sheet, header
    if not best:
        raise report.refuse("the workbook has no visible sheet with anything in it")
    return best[1], best[2]


def cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        # A long id that became a number keeps the spelling by which `id_faults` knows it.
        return str(int(cell)) if abs(cell) < EXACT_BELOW else f"{cell:.14E}"
    return str(cell)

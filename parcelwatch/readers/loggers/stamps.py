"""Reads the time that a logger's clock showed, and any offset written with it."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parcelwatch.readers.cells import matches
from parcelwatch.readers.dates import DAY_NUMBER_OF_EPOCH, DAY_NUMBERS, NO_DAY, days_by_order
from parcelwatch.readers.loggers.day_order import days_in_order, strayed
from parcelwatch.readers.report import Report, Rows, quoted
from parcelwatch.weather.times import DAY_S

Seconds = NDArray[np.float64]  # NaN where unknown

STAMP = (
    r"^(?P<date>.*?\d\.?)(?:(?:t|,?\s+(?:at )?)(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)"
    r"(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?\s*(?P<half>[ap])?|\s*(?P<whole>[ap]))(?:\.?m\.?)?"
    r"\s*(?P<utc>z|utc|gmt)?\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?)?$"
)
CLEAN = r"^(19|20)\d\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)$"
COMPACT = r"^((?:19|20)\d{6})t?(\d\d):?(\d\d)?(\d\d)?(z|[+-].*)?$"
SPELLED_AS_AMOUNT = r"^([12])[ ,.]?(\d{3})[ ,.]?(\d{3})[ ,.]?(\d{3})(?:[.,]0+)?$"
UNIX_TIME = r"^1[0-8]\d{8}(\d{3})?$"
DAY_FRACTION = r"^\d{5}[.,]\d+$"
MAX_STAMP_CHARACTERS = 60


def is_stamp(cell: str) -> bool:
    text = cell.strip().lower()
    if not 5 <= len(text) <= MAX_STAMP_CHARACTERS:
        return False
    found = re.match(STAMP, text)
    is_number = re.match(COMPACT, text) or re.match(UNIX_TIME, text)
    return bool(is_number or (found and max(days_by_order(found["date"])) != NO_DAY))


def joined(dates: pa.Array, clocks: pa.Array) -> pa.Array:
    """One stamp from two columns. Spreadsheets add a midnight to one and trim the other."""
    dates = pc.replace_substring_regex(dates, r"[ T]0?0:00(:00)?$", "")
    for pattern, replacement in (
        (r"^1 day, 0:", "24:"),
        (r"^(\d\d?)(\d\d)([ \x{a0}]?[A-Za-z]*)$", r"\1:\2\3"),
        (r"^(\d\d?)$", r"\1:00" if not matches(clocks, r"^\d{3,4}$").any() else r"0:0\1"),
        (r"^0:0(\d\d)$", r"0:\1"),
        (r"^$", "?"),
    ):
        clocks = pc.replace_substring_regex(clocks, pattern, replacement)
    return pc.binary_join_element_wise(dates, clocks, " ")


def read_typed_stamps(
    cells: pa.Array, rows: Rows, date_order: str | None, report: Report
) -> tuple[Seconds, Seconds]:
    """As `read_stamps`, for a table that people keep, from which no row may be left out."""
    clock, offset = read_stamps(cells, rows, date_order, report)
    report.errors(
        rows,
        np.isnan(clock),
        lambda at: f"the time {quoted(cells[at])} is unreadable, or out of line with the others",
    )
    report.raise_errors()
    return clock, offset


def read_stamps(
    cells: pa.Array, rows: Rows, date_order: str | None, report: Report
) -> tuple[Seconds, Seconds]:
    """Each row's clock since 1970, and its offset from UTC."""
    if matches(cells, CLEAN).all():
        with suppress(pa.ArrowInvalid):  # such as 24:00 or 30 February, which are seen to below
            utc = cells.cast(pa.timestamp("s", "UTC")).cast(pa.int64()).to_numpy().astype(float)
            days = utc // DAY_S
            return np.where(strayed(days) | (days < 0), np.nan, utc), np.zeros(len(utc))
    encoded = pc.dictionary_encode(cells)
    text, codes = pc.utf8_lower(encoded.dictionary), encoded.indices.to_numpy()
    text = pc.utf8_normalize(text, "NFKC")
    text = pc.replace_substring_regex(text, SPELLED_AS_AMOUNT, r"\1\2\3\4")
    if matches(text, COMPACT).any():
        text = pc.replace_substring_regex(text, COMPACT, r"\1 \2:\3:\4\5")
        text = pc.replace_substring_regex(
            pc.replace_substring(text, "::", ":00:"), r":(\D|$)", r"\1"
        )
    parts = pc.extract_regex(text, STAMP)

    def part(name: str) -> pa.Array:
        return pc.struct_field(parts, name).fill_null("")

    def number(text: pa.Array) -> Seconds:
        digits = pc.if_else(pc.equal(text, ""), "0", pc.replace_substring(text, ",", "."))
        return digits.cast(pa.float64()).to_numpy()

    hour, minute, second = (number(part(name)) for name in ("hour", "minute", "second"))
    half = pc.binary_join_element_wise(part("half"), part("whole"), "")
    twelve = matches(half, ".") & (hour <= 12)
    hour = np.where(twelve, hour % 12 + 12 * matches(half, "p"), hour)
    clock = hour * 3600 + minute * 60 + np.rint(second)
    clock[(minute > 59) | (second > 60) | (clock > DAY_S)] = np.nan
    offset = number(part("hours")) * 3600 + number(part("minutes")) * 60
    clock[offset > 14 * 3600] = np.nan
    offset *= np.where(matches(part("sign"), "-"), -1, 1)
    offset[~matches(part("sign"), ".") & ~matches(part("utc"), ".")] = np.nan

    dates = pc.dictionary_encode(part("date"))
    days = days_in_order(
        dates.dictionary, dates.indices.to_numpy()[codes], rows, date_order, report
    )
    seconds = days * DAY_S + clock[codes]
    if (unix := matches(text, UNIX_TIME)).any():
        count = number(pc.if_else(unix, pc.utf8_slice_codeunits(text, 0, 10), ""))
        seconds, offset[unix] = np.where(unix[codes], count[codes], seconds), 0
    if (serial := matches(text, DAY_FRACTION)).any():  # a spreadsheet's date, shown as a number
        count = number(pc.if_else(serial, text, ""))
        serial &= (count >= DAY_NUMBERS.start) & (count < DAY_NUMBERS.stop)
        count = np.rint((count - DAY_NUMBER_OF_EPOCH) * DAY_S)
        seconds = np.where(serial[codes], count[codes], seconds)
    return seconds, offset[codes]

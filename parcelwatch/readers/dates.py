"""Reads calendar dates however they are spelled, and never guesses day against month."""

import re
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parcelwatch.readers.cells import is_no_value, matches, texts
from parcelwatch.readers.report import Report, Rows, quoted, require_count

FIRST_YEAR, LAST_YEAR = 1970, 2100
MAX_DISTINCT_DATES = 100_000
NO_DAY = -1
EPOCH = date(1970, 1, 1)
ORDERS = ("dmy", "mdy", "ymd")
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
TIME_OF_DAY = (
    r"(?i)(T|,?\s+)(\d{1,2}:\d\d(:\d\d([.,]\d+)?)?|\d{6})"
    r"\s*([ap]\.?m\.?)?\s*(Z|UTC|GMT)?\s*([+-]\d\d(:?\d\d)?)?$"
)
WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
PART = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
PARTS = re.compile(r"[\s,./-]+".join([PART] * 3) + r"\.?", re.ASCII)
COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)|(\d\d?)([a-z]{3})(\d{4})", re.ASCII)
ADVICE = "write dates as YYYY-MM-DD"


def days_since_1970(
    distinct: pa.Array, codes: NDArray[np.int32], rows: Rows, report: Report
) -> NDArray[np.int32]:
    """The day of each row, whose cell is `distinct[code]`. `NO_DAY` marks a reported one.

    A timestamp counts for the date it shows, in its own time zone.
    """
    if pa.types.is_timestamp(distinct.type):
        distinct = distinct.cast(pa.date32())
    encoded = pc.dictionary_encode(pc.replace_substring_regex(texts(distinct), TIME_OF_DAY, ""))
    spellings, spelling_of = encoded.dictionary, encoded.indices.to_numpy()
    require_count(len(spellings), MAX_DISTINCT_DATES, "different dates", report)

    readings = np.array([_readings(text) for text in spellings.to_pylist()], np.int32)
    understood = (readings != NO_DAY).sum(axis=0)
    best, *rivals = np.flatnonzero(understood == understood.max())
    day_of = readings[:, best]
    for rival in rivals:
        clash = (day_of != readings[:, rival]) & (readings[:, [best, rival]] != NO_DAY).all(axis=1)
        if clash.any():
            at = int(np.argmax(clash[spelling_of][codes]))
            spelling = spelling_of[codes[at]]
            one, other = readings[spelling, [best, rival]].astype("datetime64[D]")
            raise report.refuse(
                f"the date {quoted(spellings[spelling])} is ambiguous: it may be {one} or {other}, "
                f"and the other dates do not settle the order; {ADVICE}",
                int(rows[at]),
            )

    days = day_of[spelling_of][codes]
    if (day_of == NO_DAY).any():
        empty, serial = is_no_value(spellings), matches(spellings, r"^\d{5}([.,]\d+)?$")

        def cause(at: int) -> str:
            spelling = spelling_of[codes[at]]
            shown = quoted(spellings[spelling])
            if empty[spelling]:
                return "the date is empty"
            if serial[spelling]:
                return f"the date {shown} looks like a spreadsheet's day number; {ADVICE}"
            if (readings[spelling] != NO_DAY).any():
                return f"the date {shown} orders day and month unlike the other rows; {ADVICE}"
            return f"{shown} is not a date from {FIRST_YEAR} to {LAST_YEAR}; {ADVICE}"

        report.errors(rows, days == NO_DAY, cause)
    return days


def _readings(text: str) -> list[int]:
    """The day that a text means in a file of each of the `ORDERS`."""
    text = WEEKDAY.sub("", text.lower())
    found = PARTS.fullmatch(text) or COMPACT.fullmatch(text)
    if not found:
        return [NO_DAY] * len(ORDERS)
    parts = [part for part in found.groups() if part]
    if parts[0].isalpha():
        own_order = "mdy"
    elif len(parts[0]) == 4:
        own_order = "ymd"
    elif parts[1].isalpha() or "." in text:  # nobody writes the month first with points
        own_order = "dmy"
    else:
        own_order = None
    return [_day(dict(zip(own_order or order, parts, strict=True))) for order in ORDERS]


def _day(parts: dict[str, str]) -> int:
    named = [number for number, name in enumerate(MONTHS, 1) if name.startswith(parts["m"])]
    try:
        year = int(parts["y"])
        if len(parts["y"]) == 2:
            # A short year is never in the future, which rules out most year-first readings.
            year += 2000 if 2000 + year <= date.today().year else 1900
        day = date(year, named[0] if named else int(parts["m"]), int(parts["d"]))
    except ValueError:
        return NO_DAY
    return (day - EPOCH).days if FIRST_YEAR <= year <= LAST_YEAR else NO_DAY

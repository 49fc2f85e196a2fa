"""Reads calendar dates however they are spelled, and never guesses day against month."""

import re
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parcelwatch.readers.cells import is_no_value, matches, texts
from parcelwatch.readers.report import Mask, Report, Rows, quoted, require_count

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
DAY_NUMBER = re.compile(r"(\d{5})([.,]\d+)?", re.ASCII)
# From 2000 to 2064: other numbers of five digits are more likely YYDDD or a nodata code.
DAY_NUMBERS = range(36_526, 60_000)
DAY_NUMBER_OF_EPOCH = 25_569
YEAR_FIRST_OR_NUMBER = r"^\d{4}"
DATE_SHAPE = re.compile(r"\d[\d\s,./-]{3,}|\d\d?\W*[^\W\d]{3,10}\W*\d*|\d{4}-\d\d-\d\d.*")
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

    readings = np.array([days_by_order(text) for text in spellings.to_pylist()], np.int32)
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

    if _half_converted(matches(spellings, YEAR_FIRST_OR_NUMBER), day_of):
        raise report.refuse(
            "dates are ambiguous: only those after the 12th are written with day and month first, "
            "so a spreadsheet may have swapped day and month in the others; "
            f"go back to the original file and {ADVICE}"
        )
    days = day_of[spelling_of][codes]
    if (day_of == NO_DAY).any():
        empty = is_no_value(spellings)

        def cause(at: int) -> str:
            spelling = spelling_of[codes[at]]
            shown = quoted(spellings[spelling])
            if empty[spelling]:
                return "the date is empty"
            if (readings[spelling] != NO_DAY).any():
                return f"the date {shown} orders day and month unlike the other rows; {ADVICE}"
            return f"{shown} is not a date from {FIRST_YEAR} to {LAST_YEAR}; {ADVICE}"

        report.errors(rows, days == NO_DAY, cause)
    return days


def looks_like_date(title: str) -> bool:
    """Also true of a faulty date, so that its column is reported and not passed over."""
    text = re.sub(TIME_OF_DAY, "", title)
    return bool(DATE_SHAPE.fullmatch(text)) or max(days_by_order(text)) != NO_DAY


def _half_converted(year_first: Mask, days: NDArray[np.int32]) -> bool:
    """A spreadsheet set to the other order swaps the dates it can, and leaves the rest."""
    known = days != NO_DAY
    converted = year_first[known]
    dates = days[known].astype("datetime64[D]")
    could_be_month = (dates - dates.astype("datetime64[M]")).astype(int) < len(MONTHS)
    return bool(converted.sum() > 1 and not converted.all() and (converted == could_be_month).all())


def days_by_order(text: str) -> list[int]:
    """The day that a text means in a file of each of the `ORDERS`."""
    if (number := DAY_NUMBER.fullmatch(text)) and int(number[1]) in DAY_NUMBERS:
        return [int(number[1]) - DAY_NUMBER_OF_EPOCH] * len(ORDERS)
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

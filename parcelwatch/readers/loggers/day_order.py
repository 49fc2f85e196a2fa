"""Settles day against month by how a logger's days follow each other, and finds damaged dates."""

import re

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from parcelwatch.readers.dates import MAX_DISTINCT_DATES, NO_DAY, ORDERS, days_by_order
from parcelwatch.readers.report import Mask, Report, Rows, quoted

SHORT_WITH_POINTS = re.compile(r"\d\d\.\d\d\.\d\d")
RIVAL_SHARE = 0.9  # one mistyped date must not decide the order
SWAP_JUMP_DAYS = 20  # swapping day and month moves a date further than this
STRAY_JUMP_DAYS = 300
MAX_SWAPPED_DAYS = 12

Days = NDArray[np.float64]  # since 1970; NaN where unknown


def days_in_order(
    spellings: pa.Array, codes: Rows, rows: Rows, date_order: str | None, report: Report
) -> Days:
    """The day of each row, whose date is `spellings[code]`; NaN if unreadable or out of line."""
    if date_order not in (None, *ORDERS):
        raise report.refuse(f"the date order {quoted(date_order)} is none of {', '.join(ORDERS)}")
    # Dates with a fraction are numbers, which the caller reads.
    texts = [re.sub(r"^(\d{5})[.,]\d+$|^\d{10,13}$", r"\1", text) for text in spellings.to_pylist()]
    if len(distinct := set(texts)) > MAX_DISTINCT_DATES:
        raise report.refuse(f"there are more than {MAX_DISTINCT_DATES:,} different dates")
    known = {text: _readings(text, date_order) for text in distinct}
    readings = np.array([known[text] for text in texts], float)
    readings[readings == NO_DAY] = np.nan
    order = ORDERS.index(date_order) if date_order else _order(readings, texts, codes, rows, report)
    days = readings[codes, order]
    shapes = np.array([re.sub(r"\d\d?", "9", re.sub(r"[^\W\d]+", "a", text)) for text in texts])
    shape_names, shape_of = np.unique(shapes, return_inverse=True)
    dated = np.flatnonzero(~np.isnan(days))
    if len(dated):
        shape = shape_of[codes[dated]]
        # A spreadsheet rewrites the dates that it thinks it understands, mostly with a long year.
        counts = np.bincount(shape, minlength=len(shape_names))
        as_logged = ~np.char.startswith(shape_names, "99") & (counts > 1)
        trusted = shape == np.lexsort((counts, as_logged))[-1]
        days[dated[_rewritten(days[dated], trusted) | strayed(days[dated])]] = np.nan
    return days


def _readings(text: str, date_order: str | None) -> list[int]:
    slashed = text.replace(".", "/")
    if date_order and re.fullmatch(r"[\d/]{6,}", slashed) and slashed.count("/") == 2:
        return days_by_order(slashed)
    if SHORT_WITH_POINTS.fullmatch(text):  # HOBOware offers yy.mm.dd
        day_first, _, year_first = days_by_order(slashed)
        return [day_first, NO_DAY, year_first]
    return days_by_order(text)


def _order(readings: Days, texts: list[str], codes: Rows, rows: Rows, report: Report) -> int:
    understood = (~np.isnan(readings)).sum(axis=0)
    next_days = (abs(np.diff(np.sort(readings, axis=0), axis=0)) == 1).sum(axis=0)
    # Days in a row settle nothing unless most of the file's days come so.
    next_days[2 * next_days < understood - 1] = 0
    merits = [
        (count >= RIVAL_SHARE * understood.max(), run, count)
        for run, count in zip(next_days, understood, strict=True)
    ]
    best, *rivals = (order for order, merit in enumerate(merits) if merit == max(merits))
    for rival in rivals:
        if (clash := abs(readings[:, best] - readings[:, rival]) > 0).any():
            at = int(np.argmax(clash[codes]))
            one, other = readings[codes[at], [best, rival]].astype(int).astype("datetime64[D]")
            raise report.refuse(
                f"the date {quoted(texts[codes[at]])} may be {one} or {other}, and the other dates "
                f"do not settle it; give --date-order {ORDERS[best]} or {ORDERS[rival]}",
                int(rows[at]),
            )
    return best


def _rewritten(days: Days, trusted: Mask) -> Mask:
    """Short stretches that are spelled unlike the rest and do not join up with it."""
    new_day = np.diff(days, prepend=days[0] - 1)
    stretch = np.cumsum(abs(new_day) > SWAP_JUMP_DAYS)
    is_short = np.bincount(stretch, new_day != 0) <= MAX_SWAPPED_DAYS
    return (is_short & (np.bincount(stretch, trusted) == 0))[stretch]


def strayed(days: Days) -> Mask:
    """A day far from all others, between rows that follow each other: a slip or a clock's reset."""
    starts = np.flatnonzero(np.diff(days, prepend=days[0] - 1))
    runs, stray = days[starts], np.zeros(len(starts), bool)
    alone = np.diff(np.searchsorted(np.sort(runs), [runs - 2, runs + 2.5]), axis=0)[0] == 1
    stray[1:-1] = (abs(runs[1:-1] - runs[:-2]) > STRAY_JUMP_DAYS) & (abs(runs[2:] - runs[:-2]) <= 2)
    return np.repeat(stray & alone, np.diff(starts, append=len(days)))

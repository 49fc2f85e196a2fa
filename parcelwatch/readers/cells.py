"""Turns columns of cells, typed or as people spell them, into texts and numbers."""

from array import array

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parcelwatch.readers.report import Mask, Report, Rows, quoted

MAX_LABEL_CHARACTERS = 200
NO_VALUE = (
    r"(?i)^(|-+|[\x{2013}\x{2014}.?]|\\N|#?n/?a|n\.a\.|<na>|-?nan|nat|null|none"
    r"|no ?data|missing|#div/0!)$"
)
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
THOUSANDS_OR_DECIMALS = r"^[+-]?[1-9]\d{0,2},\d{3}$"
# Distinct values of recent batches wait until there are this many, so merging stays linear.
MERGE_AFTER_VALUES = 2_000_000


def from_pandas(values: pd.Series | np.ndarray) -> pa.Array:
    """Cells of a column in memory. A column of mixed kinds is read as text."""
    series = pd.Series(values)
    if series.dtype == object:
        series = series.map(_without_zero_fraction, na_action="ignore").astype("string")
    cells = pa.array(series, from_pandas=True)
    return stored_cells(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)


def stored_cells(cells: pa.Array) -> pa.Array:
    """Cells in a plain type. Raises `ArrowException` for what is neither text, number nor time."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_timestamp(cells.type):
        return pc.local_timestamp(cells)  # the time on the clock in its own zone
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    if pa.types.is_decimal(cells.type) or pa.types.is_date(cells.type):
        return cells
    text = cells.cast(pa.string())
    text.validate(full=True)
    return text


def texts(cells: pa.Array) -> pa.Array:
    """Trimmed text in one Unicode form, empty for null. A code stored as 12.0 gives '12'."""
    if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        return texts(from_pandas(cells.to_numpy(zero_copy_only=False).astype(object)))
    text = pc.utf8_trim_whitespace(cells.cast(pa.string()).fill_null(""))
    if pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        return text
    # Arrow's own NFC leaves decomposed letters apart.
    return pa.array(text.to_pandas().astype(object).str.normalize("NFC"), pa.string())


def identifiers(cells: pa.Array) -> pa.Array:
    """Texts without the marks that other programs leave on numeric ids: ="007" and 7.0."""
    ids = pc.replace_substring_regex(texts(cells), r'^="(.*)"$', r"\1")
    if matches(ids, r"^(\d+[.,]0+)?$").all():
        return pc.replace_substring_regex(ids, r"[.,]0+$", "")
    return ids


def matches(text: pa.Array, pattern: str) -> Mask:
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


def is_no_value(text: pa.Array) -> Mask:
    return matches(text, NO_VALUE)


def label_faults(text: pa.Array, what: str) -> list[tuple[Mask, str]]:
    """What keeps a name or an id from being stored, with the texts that each cause marks."""
    too_long = pc.utf8_length(text).to_numpy() > MAX_LABEL_CHARACTERS
    return [
        (too_long, f"the {what} is longer than {MAX_LABEL_CHARACTERS} characters"),
        (matches(text, r"\x00"), f"the {what} holds a NUL character"),
    ]


def id_faults(ids: pa.Array) -> list[tuple[Mask, str]]:
    rounded = "the parcel id is a number that has lost digits; store ids as text"
    return [
        (matches(ids, "^$"), "the parcel id is empty"),
        (matches(ids, r"^\d[.,]\d+[eE]\+\d\d$"), rounded),
        *label_faults(ids, "parcel id"),
    ]


def numbers(
    cells: pa.Array,
    rows: Rows,
    report: Report,
    *,
    what: str,
    within: tuple[float, float],
    advice: str = "",
) -> NDArray[np.float64]:
    """Numbers with a point or a decimal comma. NaN stands for no value, or a reported one."""
    low, high = within
    values = any_numbers(cells, rows, report, what=what, may_have_thousands=high >= 1_000)
    outside = (values < low) | (values > high)
    report.errors(
        rows,
        outside,
        lambda at: f"{what} {values[at]:.10g} is outside {low:g} to {high:g}{advice}",
    )
    return np.where(outside, np.nan, values)


def any_numbers(
    cells: pa.Array, rows: Rows, report: Report, *, what: str, may_have_thousands: bool = False
) -> NDArray[np.float64]:
    """As `numbers`, for a caller that learns their range only from the whole file."""
    try:
        return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowException:
        return _spelled_numbers(cells, rows, report, what, may_have_thousands=may_have_thousands)


def _spelled_numbers(
    cells: pa.Array, rows: Rows, report: Report, what: str, *, may_have_thousands: bool
) -> NDArray[np.float64]:
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    text, codes = texts(encoded.dictionary), encoded.indices.to_numpy()
    plain = pc.replace_substring(pc.replace_substring(text, ",", "."), "\u2212", "-")
    readable = matches(plain, NUMBER)
    report.errors(
        rows,
        (~readable & ~is_no_value(text))[codes],
        lambda at: f"{what} {quoted(text[codes[at]])} is not a number",
    )
    if may_have_thousands:
        report.errors(
            rows,
            matches(text, THOUSANDS_OR_DECIMALS)[codes],
            lambda at: (
                f"the comma in {what} {quoted(text[codes[at]])} may mark thousands or decimals; "
                "leave it out or write a point"
            ),
        )
    return pc.if_else(readable, plain, "nan").cast(pa.float64()).to_numpy()[codes]


def _without_zero_fraction(value: object) -> str:
    text = str(value)
    if isinstance(value, str) or "." not in text or "e" in text.lower():
        return text
    whole, _, fraction = text.rpartition(".")
    return text if fraction.strip("0") else whole


class Distinct:
    """Collects a long column that repeats few values, as those values and a code per row.

    Each distinct value is then cleaned or parsed once, however many rows hold it.
    """

    def __init__(self) -> None:
        self._values: list[pa.Array] = []  # the first is merged; the rest are waiting
        self._waiting: list[NDArray[np.int32]] = []
        self._count = 0
        self._codes = array("i")

    def add(self, cells: pa.Array) -> None:
        encoded = pc.dictionary_encode(cells, null_encoding="encode")
        self._waiting.append(encoded.indices.to_numpy() + np.int32(self._count))
        self._values.append(encoded.dictionary)
        self._count += len(encoded.dictionary)
        waiting_rows = sum(map(len, self._waiting))
        if waiting_rows > max(MERGE_AFTER_VALUES, 2 * len(self._values[0])):
            self._merge()

    def finish(self) -> tuple[pa.Array, NDArray[np.int32]]:
        """The distinct values, and each row's position among them. Empties the collector."""
        self._merge()
        codes, self._codes = self._codes, array("i")
        return self._values.pop(), np.frombuffer(codes, np.int32)

    def _merge(self) -> None:
        # Encoding numbers values by first appearance, so the codes given so far stay true.
        merged = pc.dictionary_encode(pa.concat_arrays(self._values), null_encoding="encode")
        renumbered = merged.indices.to_numpy()
        for codes in self._waiting:
            self._codes.frombytes(renumbered[codes].tobytes())
        self._values, self._waiting = [merged.dictionary], []
        self._count = len(merged.dictionary)

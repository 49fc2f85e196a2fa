"""Recognises the header among the first rows of a table, below any title."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from parcelwatch.readers.columns import Column

HEADER_WITHIN_LINES = 100
MAX_TABLE_COLUMNS = 16_384  # as many as a spreadsheet has

# A function serves tables whose header decides what to read, such as a column per date.
Wanted = Sequence[Column] | Callable[[Sequence[str]], Sequence[Column]]


@dataclass(frozen=True)
class ColumnAt(Column):
    """One of a series of columns, known by its place."""

    position: int = field(kw_only=True)

    def positions(self, header: Sequence[str]) -> list[int]:
        return [self.position]


@dataclass(frozen=True)
class Header:
    titles: Sequence[str]
    row: int | None = None


@dataclass(frozen=True)
class Batch:
    rows: NDArray[np.int32]  # as the user's own program counts them
    cells: dict[str, pa.Array]  # by `Column.key`
    header: Header


def columns_for(wanted: Wanted, titles: Sequence[str]) -> Sequence[Column]:
    return wanted(titles) if callable(wanted) else wanted


def fit(wanted: Wanted, titles: Sequence[str]) -> tuple[bool, int, int]:
    """Whether all required columns are there, how many wanted ones, and how many titles.

    A series counts as one column, or a long title row could outweigh the real header.
    """
    columns = columns_for(wanted, titles)
    named = [column for column in columns if not isinstance(column, ColumnAt)]
    present = [column for column in named if column.positions(titles)]
    complete = all(column in present for column in named if column.required)
    return complete, len(present) + (len(named) < len(columns)), sum(map(bool, titles))

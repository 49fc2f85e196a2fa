"""Columns that leave PostgreSQL packed in its binary format, which NumPy reads without a loop."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]
Layout = dict[str, tuple[str, str]]  # each column's PostgreSQL type and SQL, which is never null

# A box arrives as four numbers (east, north, west, south), and texts as their bytes, end to end.
NUMPY_TYPES = {"bool": "u1", "int2": "i2", "int4": "i4", "int8": "i8"}
NUMPY_TYPES |= {"float4": "f4", "float8": "f8", "box": "f8", "text": "u1"}


def packing(layout: Layout) -> str:
    """SQL for an aggregate of each column."""
    return ", ".join(
        f"string_agg({'box_' if kind == 'box' else kind}send(({sql})::{kind}), '')"
        for kind, sql in layout.values()
    )


def unpacked(layout: Layout, groups: Sequence[Sequence[Any]]) -> Columns:
    """Joins the rows of a query that begins with the `packing`."""
    columns = {}
    for at, (name, (kind, _sql)) in enumerate(layout.items()):
        packed = b"".join(group[at] or b"" for group in groups)
        columns[name] = np.frombuffer(packed, f">{NUMPY_TYPES[kind]}").astype(NUMPY_TYPES[kind])
    return columns

"""Columns that leave PostgreSQL packed in its binary format, which NumPy reads without a loop."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]
Layout = dict[str, tuple[str, str]]  # each column's NumPy type, and its SQL, which is never null

TYPES = {"i2": "int2", "i8": "int8", "f4": "float4", "f8": "float8"}


def packing(layout: Layout) -> str:
    """SQL for an aggregate of all rows."""
    sends = (f"{TYPES[kind]}send(({sql})::{TYPES[kind]})" for kind, sql in layout.values())
    return f"coalesce(string_agg({' || '.join(sends)}, ''), '')"


def unpacked(layout: Layout, packed: bytes) -> Columns:
    rows = np.frombuffer(packed, [(name, f">{kind}") for name, (kind, _sql) in layout.items()])
    return {name: rows[name].astype(kind) for name, (kind, _sql) in layout.items()}

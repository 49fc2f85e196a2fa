"""Changes a register's geometries a few at a time, so that only one full copy is ever held."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from parcelwatch.readers.report import Mask

BATCH_SIZE = 5_000

Objects = NDArray[np.object_]


def batches(marked: Mask) -> Iterator[NDArray[np.intp]]:
    """The marked positions."""
    positions = np.flatnonzero(marked)
    for start in range(0, len(positions), BATCH_SIZE):
        yield positions[start : start + BATCH_SIZE]


def replace(values: Objects, marked: Mask, change: Callable[[Objects], Objects]) -> None:
    """The former values are freed on the way, unless another array still holds them."""
    for batch in batches(marked):
        values[batch] = change(values[batch])

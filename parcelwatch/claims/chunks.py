"""Runs kernels that release the GIL on all cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

# Fixed, so that no result depends on the number of threads.
CHUNK_PARCELS = 2048

Progress = Callable[[float], None]
Result = TypeVar("Result")


def for_each_chunk(
    work: Callable[[NDArray[np.int64]], object], rows: NDArray[np.int64], *, chunk_size: int = 0
) -> None:
    """Call `work` on consecutive runs of `rows`."""
    on_all_cores(work, chunks_of(rows, chunk_size))


def chunks_of(rows: NDArray[np.int64], size: int = 0) -> list[NDArray[np.int64]]:
    size = size or CHUNK_PARCELS
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def on_all_cores(
    work: Callable[[NDArray[np.int64]], Result],
    parts: Sequence[NDArray[np.int64]],
    progress: Progress | None = None,
) -> list[Result]:
    """`progress` is called in the caller's thread.

    No thread outlives the call, so the process may be forked before or after it.
    """
    threads = min(numba.config.NUMBA_NUM_THREADS, len(parts))  # type: ignore[attr-defined]
    results = []
    with ThreadPoolExecutor(max(threads, 1)) as pool:
        for result in (pool.map if threads > 1 else map)(work, parts):
            results.append(result)
            if progress:
                progress(len(results) / len(parts))
    return results

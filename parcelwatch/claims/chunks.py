"""Runs kernels that release the GIL on all cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import NDArray

# Fixed, so that no result depends on the number of threads.
CHUNK_PARCELS = 2048

Progress = Callable[[float], None]


def for_each_chunk(
    work: Callable[[NDArray[np.int64]], object],
    rows: NDArray[np.int64],
    progress: Progress | None = None,
    *,
    chunk_size: int = CHUNK_PARCELS,
) -> None:
    """Call `work` on consecutive runs of `rows`, and `progress` in the caller's thread.

    No thread outlives the call, so the process may be forked before or after it.
    """
    chunks = [rows[start : start + chunk_size] for start in range(0, len(rows), chunk_size)]
    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        for done, _ in enumerate(pool.map(work, chunks), start=1):
            if progress:
                progress(done / len(chunks))

"""File locks as signs of life.

The kernel drops a lock when its holders end, however they end, so none is ever stale.
"""

import fcntl
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO

POLL_S = 0.02


def locked(path: Path, mode: int = fcntl.LOCK_EX) -> IO[str]:
    """Wait for the lock. It is held until the file is closed, by child processes too."""
    file = path.open("a+")
    fcntl.flock(file, mode)
    return file


def try_lock(file: IO[str], mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_held(path: Path) -> bool:
    """Whether any process holds the lock exclusively."""
    with path.open("a+") as file:
        return not try_lock(file, fcntl.LOCK_SH)


def wait_until(condition: Callable[[], bool], timeout_s: float) -> bool:
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_S)
    return True

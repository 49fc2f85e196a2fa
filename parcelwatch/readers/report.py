"""Gathers the findings about one file, so that a user can mend them all in one go."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parcelwatch.errors import InputError, Problem

MAX_LISTED_PROBLEMS = 1_000
QUOTED_CHARACTERS = 60
LIBRARY_CHARACTERS = 200

Rows = NDArray[np.integer]
Mask = NDArray[np.bool_]
Cause = str | Callable[[int], str]


class Report:
    """A cause is a text, or a function of the position in `rows` that words one."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._errors: list[Problem] = []
        self._error_count = 0
        self._warnings: list[Problem] = []
        self._warning_count = 0

    def refuse(self, cause: str, row: int | None = None) -> InputError:
        """The error to raise when reading cannot go on."""
        return InputError(self.name, [Problem(cause, row)])

    def error(self, cause: str, row: int | None = None) -> None:
        self._error_count += 1
        if len(self._errors) < MAX_LISTED_PROBLEMS:
            self._errors.append(Problem(cause, row))

    def errors(self, rows: Rows, marked: Mask, cause: Cause) -> None:
        positions = np.flatnonzero(marked)
        self._error_count += len(positions)
        if len(positions):
            found = [Problem(_worded(cause, at), int(rows[at])) for at in _listed(positions)]
            self._errors = _earliest(self._errors + found)

    def warn(self, cause: str, row: int | None = None) -> None:
        self._warning_count += 1
        self._warnings = _earliest([*self._warnings, Problem(cause, row, "warning")])

    def warn_rows(self, rows: Rows, marked: Mask, cause: Cause) -> None:
        positions = np.flatnonzero(marked)
        self._warning_count += len(positions)
        found = [Problem(_worded(cause, at), int(rows[at]), "warning") for at in _listed(positions)]
        self._warnings = _earliest(self._warnings + found)

    def warn_some_rows(
        self, rows: Rows, marked: Mask, cause: Cause, *, listed: int, summary: str
    ) -> None:
        """Name the first rows and count the rest, so that one finding cannot drown the others."""
        self.warn_rows(rows, marked & (np.cumsum(marked) <= listed), cause)
        if (count := int(marked.sum())) > listed:
            self.warn(f"{count:,} {summary}; the first {listed} are listed")

    def raise_errors(self) -> None:
        if self._errors:
            raise InputError(self.name, _earliest(self._errors), self._error_count)

    @property
    def warnings(self) -> list[Problem]:
        unlisted = self._warning_count - len(self._warnings)
        rest = [Problem(f"{unlisted:,} more warnings are not listed", None, "warning")]
        return self._warnings + (rest if unlisted else [])


def quoted(value: object) -> str:
    """A user's value for a message: short, and with control characters spelled out."""
    text = str(value)
    return repr(text if len(text) <= QUOTED_CHARACTERS else text[:QUOTED_CHARACTERS] + "...")


def library_words(error: Exception) -> str:
    """A library's complaint as one short line; it may quote the file's raw bytes."""
    return "".join(filter(str.isprintable, str(error).partition("\n")[0][:LIBRARY_CHARACTERS]))


def first_bytes(path: Path, report: Report, *, count: int, max_bytes: int) -> bytes:
    """The start of a file, once it is known to exist and to be of a size that can be read."""
    try:
        if path.is_dir():
            raise report.refuse("this is a folder; name a file")
        if path.exists() and not path.is_file():
            raise report.refuse("this is a pipe or a device; save the data as a file")
        require_size(path.stat().st_size, max_bytes, report)
        with path.open("rb") as file:
            head = file.read(count)
    except FileNotFoundError:
        raise report.refuse("there is no such file") from None
    except OSError as error:
        raise report.refuse(f"the file cannot be opened: {error.strerror}") from None
    if not head:
        raise report.refuse("the file is empty")
    return head


def require_size(size: int, max_bytes: int, report: Report, what: str = "the file") -> None:
    if size > max_bytes:
        raise report.refuse(
            f"{what} takes {size / 1e6:,.0f} MB; the limit is {max_bytes / 1e6:,.0f} MB"
        )


def require_count(count: int, limit: int, things: str, report: Report) -> None:
    if count > limit:
        raise report.refuse(f"there are more than {limit:,} {things}; split the file by region")


def _listed(positions: Rows) -> list[int]:
    return positions[:MAX_LISTED_PROBLEMS].tolist()


def _worded(cause: Cause, position: int) -> str:
    return cause if isinstance(cause, str) else cause(position)


def _earliest(problems: list[Problem]) -> list[Problem]:
    return sorted(problems, key=lambda problem: problem.row or 0)[:MAX_LISTED_PROBLEMS]

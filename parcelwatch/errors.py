"""How bad input is reported: always with the file, the row and the cause."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

PROBLEMS_IN_MESSAGE = 10


@dataclass(frozen=True)
class Problem:
    """One finding about a file. An error stops the work; a warning does not.

    `row` counts as the user's own program does: the line of a text table, or the feature
    of a layer, from 1. It is None when the finding concerns the whole file.
    """

    cause: str
    row: int | None = None
    severity: Literal["error", "warning"] = "error"

    def describe(self, file: str) -> str:
        place = file if self.row is None else f"{file}, row {self.row}"
        return f"{place}: {self.cause}"


class InputError(ValueError):
    """A file that cannot be used. `total` also counts problems that were too many to list."""

    def __init__(
        self, file: str, problems: str | Sequence[Problem], total: int | None = None
    ) -> None:
        self.file = file
        self.problems = [Problem(problems)] if isinstance(problems, str) else list(problems)
        self.total = total or len(self.problems)
        lines = [problem.describe(file) for problem in self.problems[:PROBLEMS_IN_MESSAGE]]
        if self.total > len(lines):
            lines.append(f"... and {self.total - len(lines):,} more")
        super().__init__("\n".join(lines))

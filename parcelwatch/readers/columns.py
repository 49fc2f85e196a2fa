"""Finds the wanted columns in a header, whatever its letter case and spacing."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from parcelwatch.readers.report import Report, quoted

LISTED_CANDIDATES = 40


@dataclass(frozen=True)
class Column:
    """A column that a reader wants under `key`. The first of `names` that is present wins."""

    key: str
    names: tuple[str, ...]
    required: bool = True
    advice: str = ""

    def positions(self, header: Sequence[str]) -> list[int]:
        for name in self.names:
            # An exact spelling settles a choice between columns such as `crop` and `CROP`.
            found = [at for at, title in enumerate(header) if title == name] or [
                at for at, title in enumerate(header) if _plain(title) == _plain(name)
            ]
            if found:
                return found
        return []


def locate(
    wanted: Sequence[Column], header: Sequence[str], report: Report, row: int | None = None
) -> dict[str, int]:
    """The position of each wanted column that is present. Raises if a required one is not."""
    located = {}
    for column in wanted:
        match column.positions(header):
            case [position]:
                located[column.key] = position
            case [] if column.required:
                cause = f"there is no column {quoted(column.names[0])}; {list_titles(header)}"
                report.error(f"{cause}. {column.advice}" if column.advice else cause, row)
            case [_, _, *_] as several:
                report.error(
                    f"{len(several)} columns are named {quoted(header[several[0]])}; keep one", row
                )
    report.raise_errors()
    return located


def _plain(title: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", title).casefold()))


def list_titles(header: Sequence[str]) -> str:
    titles = [quoted(title) for title in header if title.strip()]
    if not titles:
        return "the file has no named columns"
    more = ", ..." if len(titles) > LISTED_CANDIDATES else ""
    return f"the columns are {', '.join(titles[:LISTED_CANDIDATES])}{more}"

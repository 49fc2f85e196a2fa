"""Fits users' text into headers, SMS and voice scripts."""

from collections.abc import Callable
from itertools import accumulate, takewhile

ELLIPSIS = "..."


def one_line(text: str) -> str:
    """Without line breaks, control characters and all else that XML forbids."""
    kept = "".join(each for each in text if each.isprintable() or each.isspace())
    return " ".join(kept.split())


def shorten(text: str, room: int, size: Callable[[str], int]) -> str:
    """`size` is a character's cost. Cuts between words, so that -12 never becomes -1."""
    if sum(map(size, text)) <= room:
        return text
    fitting = takewhile(lambda used: used <= room - len(ELLIPSIS), accumulate(map(size, text)))
    return text[: len(list(fitting))].rsplit(" ", 1)[0] + ELLIPSIS

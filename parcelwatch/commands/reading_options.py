"""Options that mean the same to every command that reads a logger's file."""

from datetime import UTC, datetime, tzinfo
from typing import Annotated, Literal

import typer

Timezone = Annotated[
    str | None,
    typer.Option(metavar="ZONE", help="Of times without an offset: Europe/Rome, UTC or +01:00."),
]
DateOrder = Annotated[
    Literal["dmy", "mdy", "ymd"] | None,
    typer.Option(help="For dates such as 01/02/24, when the file does not settle it."),
]
Units = Annotated[
    list[str] | None,
    typer.Option("--unit", metavar="COLUMN=UNIT", help="A column's unit, such as Temp=F."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="NAME=VARIABLE", help="What a column holds, such as T2=air_temperature."
    ),
]


def unit_map(pairs: list[str] | None) -> dict[str, str]:
    """The value of `Units`."""
    return _mapping(pairs, "--unit", "Temp=F")


def column_map(pairs: list[str] | None) -> dict[str, str]:
    """The value of `Columns`."""
    return _mapping(pairs, "--column", "T2=air_temperature")


def first_test_moment(text: str, zone: tzinfo) -> datetime:
    """The value of `--test-from`."""
    try:
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError):
        raise typer.BadParameter(
            f"{text!r} is not a date such as 2024-03-01", param_hint="'--test-from'"
        ) from None


def _mapping(pairs: list[str] | None, option: str, example: str) -> dict[str, str]:
    mapping = {}
    for pair in pairs or []:
        column, _, value = map(str.strip, pair.rpartition("="))
        if not column or not value:
            raise typer.BadParameter(f"{pair!r} is not like {example}", param_hint=f"'{option}'")
        mapping[column] = value
    return mapping

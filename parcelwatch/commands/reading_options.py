"""Options that mean the same to every command that reads a logger's file."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from parcelwatch.claims.settings import Preset

if TYPE_CHECKING:
    from parcelwatch.readers.loggers import Kind, ReadingTable

Readings = Annotated[Path, typer.Argument(help="A logger's export, or the clean form.")]
PresetName = Annotated[Preset, typer.Option(help="'paper' is the published method, to compare.")]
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


@dataclass(frozen=True)
class Logger:
    """What the user says about a logger's files."""

    timezone: str | None
    units: list[str] | None
    columns: list[str] | None
    date_order: str | None

    def read(self, path: Path, kind: "Kind | None", warn: Callable[[str], None]) -> "ReadingTable":
        from parcelwatch.readers.loggers import read_readings

        table = read_readings(
            path,
            timezone=self.timezone,
            units=unit_map(self.units),
            columns=column_map(self.columns),
            date_order=self.date_order,
            kind=kind,
        )
        for warning in table.warnings:
            warn(warning.describe(table.name))
        return table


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

"""Finds the header, which may span rows, and says what each column holds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from parcelwatch.readers.headers import HEADER_WITHIN_LINES
from parcelwatch.readers.loggers.stamps import is_stamp
from parcelwatch.readers.loggers.vocabulary import LABELS, NAMES, TIMES, meaning_of
from parcelwatch.readers.report import Report, quoted
from parcelwatch.weather.units import RAW_COUNT
from parcelwatch.weather.variables import VARIABLES

IGNORE = "ignore"
PORT = re.compile(r"port ?\d+", re.IGNORECASE)
# TOMST writes no header. Its third column is the zone of the computer that read the logger.
TOMST_TITLES = ["", "time UTC", "", "soil temp (C)", "", "air temp (C)", f"moisture ({RAW_COUNT})"]
TOMST_ROW = re.compile(
    r"[\d.]+;[^;]+:\d\d[^;]*;-?\d\d?(\.0)?(;-?[\d.,]+){3};\d+(\.0)?(;[\d.]+){2};*"
)


@dataclass(frozen=True)
class Field:
    position: int
    title: str
    variable: str
    unit: str | None
    depth_cm: float | None
    port: str | None


@dataclass(frozen=True)
class Layout:
    fields: list[Field]
    width: int
    first_row: int  # of the readings, from 1
    is_davis: bool
    unread: list[str]


def find_layout(
    head: list[list[str]], units: Mapping[str, str], columns: Mapping[str, str], report: Report
) -> Layout:
    for variable in columns.values():
        if variable not in (*NAMES, IGNORE):
            raise report.refuse(f"{quoted(variable)} is none of {', '.join([*NAMES, IGNORE])}")
    filled = [at for at, row in enumerate(head) if any(cell.strip("-") for cell in row)]
    timed = [at for at in filled[:HEADER_WITHIN_LINES] if _time_place(head[at], columns) >= 0]
    if not timed:
        for at in filled:
            if TOMST_ROW.fullmatch(";".join(head[at])):
                fields, _ = _fields(TOMST_TITLES, {}, {}, units, columns, report)
                return Layout(fields, len(head[at]), 1, is_davis=False, unread=[])
        raise report.refuse(
            f"no column of times is named in the first {HEADER_WITHIN_LINES} rows; "
            "call it time, or give --column NAME=time"
        )
    anchor = max(timed, key=lambda at: sum(bool(meaning_of(cell)) for cell in head[at]))
    titles, time_place = head[anchor], _time_place(head[anchor], columns)
    above = [dict(enumerate(head[at])) for at in filled if at < anchor]
    ports = {at: c.lower() for row in above for at, c in row.items() if PORT.fullmatch(c)}
    is_davis = bool(above) and {"out", "hum"} <= {title.lower() for title in titles}
    if is_davis:
        titles = [f"{above[-1].get(at, '')} {title}".strip() for at, title in enumerate(titles)]
    # Up to two rows of units and remarks, which have no number in them and no time.
    remarks = []
    for at in [at for at in filled if at > anchor][:2]:
        if any(is_stamp(cell) or re.fullmatch(r"[-+.,]*\d[\d.,:/ -]*", cell) for cell in head[at]):
            break
        remarks.append(at)
    stated = dict(enumerate(head[remarks[0]])) if remarks else {}
    fields, unread = _fields(titles, stated, ports, units, columns, report)
    if all(field.variable in (*TIMES, *LABELS) for field in fields):
        raise report.refuse(
            f"no measurement is known among the columns beside {quoted(titles[time_place])}; "
            "say what one holds, as in --column NAME=air_temperature",
            anchor + 1,
        )
    return Layout(fields, len(titles), max([anchor, *remarks]) + 2, is_davis, unread)


def _time_place(row: list[str], columns: Mapping[str, str]) -> int:
    for at, cell in enumerate(row):
        if not re.search(r"[^\W\d]", cell):  # most rows are readings
            continue
        meaning = meaning_of(cell, columns.get(_key_for(cell, columns)))
        if meaning and meaning.variable in TIMES:
            return at
    return -1


def _key_for(title: str, options: Mapping[str, str]) -> str:
    """The option that names this column, in full or up to its unit."""
    names = title.casefold(), re.split(r"[,(\[]", title)[0].strip().casefold()
    return next((key for name in names for key in options if key.casefold() == name), "")


def _fields(
    titles: list[str],
    stated_units: dict[int, str],
    ports: dict[int, str],
    units: Mapping[str, str],
    columns: Mapping[str, str],
    report: Report,
) -> tuple[list[Field], list[str]]:
    fields, unread = [], []
    for at, title in enumerate(titles):
        chosen = columns.get(_key_for(title, columns))
        stated = stated_units.get(at, "").strip("()[]-")
        meaning = meaning_of(title, chosen)
        if not meaning and not chosen and stated:
            meaning = meaning_of(f"{title} ({stated})")
        if not meaning or chosen == IGNORE:
            unread += [title] if title and not chosen else []
        elif chosen or meaning.variable not in columns.values():
            zone = meaning_of(f"time {stated}") if meaning.variable in TIMES else None
            stated = (zone.unit or "" if zone else "") if meaning.variable in TIMES else stated
            unit = units.get(_key_for(title, units)) or units.get(meaning.variable)
            unit = unit or stated or meaning.unit
            fields.append(Field(at, title, meaning.variable, unit, meaning.depth_cm, ports.get(at)))
    measured = [field for field in fields if field.variable in VARIABLES]
    is_clean_form = all(field.title.lower() == field.variable for field in measured)
    for at, field in enumerate(fields):
        # 'Precipitation' beside 'Temp (°F)' is a plain word, and says nothing about its unit.
        is_clean_name = field.title.lower() == field.variable and field in measured
        if is_clean_name and not field.unit and (is_clean_form or "_" in field.title):
            fields[at] = replace(field, unit=VARIABLES[field.variable].unit)
    used = {_key_for(title, options) for title in titles for options in (units, columns)}
    for key in {*units, *columns} - used - {field.variable for field in fields}:
        raise report.refuse(f"there is no column {quoted(key)}")
    return fields, unread

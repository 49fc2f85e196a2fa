"""Reads a table of crop groups: plain `crop,group`, or a EuroCrops country mapping."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from parcelwatch.crop_groups import matching_codes
from parcelwatch.crop_names import crop_key
from parcelwatch.errors import Problem
from parcelwatch.readers import cells
from parcelwatch.readers.columns import Column
from parcelwatch.readers.report import Report, quoted
from parcelwatch.readers.tables import read_batches

MAX_CODES = 20_000
HCAT_LEVELS = range(1, 6)
HCAT_DIGITS = 10
COLUMNS = (
    Column("crop", ("crop", "original_code", "crop_code", "code")),
    Column("group", ("group", "crop_group", "HCAT3_name")),
    Column("crop name", ("original_name",), required=False),
    Column("HCAT code", ("HCAT3_code",), required=False),
)
TAXONOMY_COLUMNS = (Column("HCAT name", ("HCAT3_name",)), Column("HCAT code", ("HCAT3_code",)))
# Our own CSV files put an apostrophe before text that a spreadsheet would run.
FORMULA_GUARD = r"""(^|[;\t])'([ "]*[=+\-@])"""

Cells = dict[str, str]


@dataclass(frozen=True)
class CropGroupTable:
    """A EuroCrops row gives `groups` two entries, as a register may declare by code or by name.

    `crop_names` says which entries are the names, and `rows` where each entry was read.
    """

    name: str
    warnings: list[Problem]
    groups: dict[str, str]
    rows: dict[str, int]
    crop_names: frozenset[str]

    def for_register(self, declared: Iterable[str]) -> dict[str, str]:
        """`groups` without the names if a register declares only codes, and the reverse."""
        by_name = {c in self.crop_names for c in matching_codes(declared, self.groups).values()}
        return {
            crop: group
            for crop, group in self.groups.items()
            if not by_name or (crop in self.crop_names) in by_name
        }


def read_crop_groups(
    path: Path,
    *,
    name: str | None = None,
    hcat: Path | None = None,
    hcat_level: int | None = None,
    hcat_name: str | None = None,
) -> CropGroupTable:
    """With the HCAT3 taxonomy file, each group becomes its ancestor at `hcat_level`.

    `name` and `hcat_name` are shown in messages.
    """
    report = Report(name or str(path))
    if (hcat is None) != (hcat_level is None):
        raise report.refuse("to roll codes up, give both the HCAT taxonomy file and a level")
    if hcat_level is not None and hcat_level not in HCAT_LEVELS:
        raise report.refuse(f"the HCAT level {hcat_level} is not from 1 to {HCAT_LEVELS[-1]}")
    records = _records(path, COLUMNS, report)
    if hcat and hcat_level:
        _roll_up(records, _read_taxonomy(hcat, hcat_name), hcat_level, report)
    _unify_groups(records)
    codes = _code_rows(records, report)
    names = _name_rows(records, {crop_key(code) for code in codes}, report)
    report.raise_errors()
    rows = codes | names
    if not rows:
        raise report.refuse("no row gives a crop a group")
    groups = {crop: records[row]["group"] for crop, row in rows.items()}
    return CropGroupTable(report.name, report.warnings, groups, rows, frozenset(names))


def _records(path: Path, wanted: tuple[Column, ...], report: Report) -> dict[int, Cells]:
    """The rows that hold anything, by row number. A missing value is empty text."""
    records: dict[int, Cells] = {}
    for batch in read_batches(path, wanted, report):
        columns = {}
        for column in wanted:
            text = cells.identifiers(batch.cells.get(column.key, pa.nulls(len(batch.rows))))
            text = pc.replace_substring_regex(text, FORMULA_GUARD, r"\1\2")
            for marked, cause in cells.label_faults(text, column.key):
                report.errors(batch.rows, marked, cause)
            # A stray quote would otherwise make one long name of the rows below it.
            broken = f"the {column.key} runs over several lines; check its quotes"
            if column.key != "crop name":
                report.errors(batch.rows, cells.matches(text, r"[\r\n]"), broken)
            columns[column.key] = text.to_pandas().mask(cells.is_no_value(text), "").tolist()
        for row, *values in zip(batch.rows.tolist(), *columns.values(), strict=True):
            if any(values):
                records[row] = dict(zip(columns, values, strict=True))
        if len(records) > MAX_CODES:
            raise report.refuse(f"there are more than {MAX_CODES:,} rows; list each code once")
    return records


def _read_taxonomy(path: Path, name: str | None) -> dict[str, str]:
    """Names by HCAT code."""
    report = Report(name or str(path))
    names: dict[str, str] = {}
    for row, record in _records(path, TAXONOMY_COLUMNS, report).items():
        code = record["HCAT code"]
        if not (_is_hcat_code(code) and record["HCAT name"]):
            report.error(f"a name and a code of ten digits are needed, not {quoted(code)}", row)
        elif code in names:
            cause = f"the code {code} is repeated, so this is not the taxonomy, HCAT3.csv"
            raise report.refuse(cause, row)
        names[code] = record["HCAT name"]
    report.raise_errors()
    return names


def _is_hcat_code(text: str) -> bool:
    return bool(re.fullmatch(rf"[0-9]{{{HCAT_DIGITS}}}", text))


def _roll_up(records: dict[int, Cells], names: dict[str, str], level: int, report: Report) -> None:
    codes = {crop_key(name): code for code, name in names.items()}
    for row, record in records.items():
        given = record["HCAT code"] or record["group"]
        if not given:
            continue
        code = given if _is_hcat_code(given) else codes.get(crop_key(record["group"]), "")
        ancestor = names.get(code[: 2 * level].ljust(HCAT_DIGITS, "0"))
        record["group"] = ancestor or record["group"]
        if code not in names or not ancestor:
            unknown = quoted(given) if code not in names else f"level {level} of {code}"
            outcome = f"the group is {quoted(record['group'])}"
            report.warn(f"{unknown} is not in the HCAT taxonomy; {outcome}", row)


def _unify_groups(records: dict[int, Cells]) -> None:
    spelling: dict[str, str] = {}
    for record in records.values():
        record["group"] = spelling.setdefault(crop_key(record["group"]), record["group"])


def _code_rows(records: dict[int, Cells], report: Report) -> dict[str, int]:
    first: dict[str, int] = {}
    for row, record in records.items():
        crop, group = record["crop"], record["group"]
        if not group:
            report.warn(f"{quoted(crop or record['crop name'])} has no group and is skipped", row)
        elif crop:
            earlier = first.setdefault(crop_key(crop), row)
            if (other := records[earlier]["group"]) != group:
                cause = f"{quoted(crop)} is in {quoted(group)} here"
                report.error(f"{cause} and in {quoted(other)} in row {earlier}; keep one", row)
        elif not record["crop name"]:
            report.error(f"the group {quoted(group)} has no crop", row)
    return {records[row]["crop"]: row for row in first.values()}


def _name_rows(records: dict[int, Cells], code_keys: set[str], report: Report) -> dict[str, int]:
    """Codes may share a name. It then stands for none of them, unless their groups agree."""
    rows_by_name = defaultdict(list)
    for row, record in records.items():
        if record["group"] and (key := crop_key(record["crop name"])) and key not in code_keys:
            rows_by_name[key].append(row)
    found = {}
    for first, *others in rows_by_name.values():
        name, group = records[first]["crop name"], records[first]["group"]
        if rival := next((row for row in others if records[row]["group"] != group), None):
            cause = f"the name {quoted(name)} has another group in row {first}"
            report.warn(f"{cause}, so only its codes are matched", rival)
        else:
            found[name] = first
    return found

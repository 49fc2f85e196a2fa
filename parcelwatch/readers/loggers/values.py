"""Reads the measured columns as numbers in the units of the clean form."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parcelwatch.readers.cells import NUMBER, THOUSANDS_OR_DECIMALS, is_no_value, matches
from parcelwatch.readers.loggers.davis import Values, proven_units
from parcelwatch.readers.loggers.layout import Field
from parcelwatch.readers.loggers.vocabulary import CENTIMETRES
from parcelwatch.readers.report import Report, Rows, quoted
from parcelwatch.weather.units import MOISTURE, RAW_COUNT, is_unit_of, to_clean_unit

LISTED_ROWS = 50
MISSING_CODES = (-99, -99.9, -99.99, -888.88, -888.9, -999, -999.9, -999.99, -6999, -7999, -9999)
HIGH_MISSING_CODES = (6999, 7999, 9999, 9999.9, 99999, -9999.9, -99999, 32767, -32768)
CODES_OF_SMALL_VALUES = (999, 999.9)
REACH_THOUSANDS = ("pressure", "solar_radiation", MOISTURE)
COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
BEARINGS = {point: str(22.5 * at) for at, point in enumerate(COMPASS.split())}
BEARINGS |= dict.fromkeys(("calm", "var", "vrb", "variable"), "")
ONLY_UNIT = {"relative_humidity": "%", "wind_direction": "°", MOISTURE: "%", "depth_cm": "cm"}


def field_numbers(field: Field, cells: pa.Array, rows: Rows, report: Report) -> Values:
    """As the file gives them. NaN stands for a missing value, or a reported one."""
    encoded = pc.dictionary_encode(cells)
    text, codes = encoded.dictionary, encoded.indices.to_numpy()
    text = pc.utf8_normalize(text, "NFKC")
    if field.variable == "wind_direction":
        text = pa.array([BEARINGS.get(cell.lower(), cell) for cell in text.to_pylist()], text.type)
    for pattern, replacement in (
        ("\u2212", "-"),
        (r"^(\d{1,3})[ ',\x{a0}\x{202f}](\d{3}\.\d+)$", r"\1\2"),
        (r"^(\d{1,3})[ '.\x{a0}\x{202f}](\d{3},\d+)$", r"\1\2"),
        (r"^(\d{1,3})[ '\x{a0}\x{202f}](\d{3})$", r"\1\2"),
        (r"\s*%$", ""),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    doubtful = matches(text, THOUSANDS_OR_DECIMALS)
    if field.variable in REACH_THOUSANDS and doubtful.any():
        others = text.filter(~doubtful)
        if matches(others, r"^\d{3}(\.|$)").any() and not matches(others, ",").any():
            doubt = f"the comma in {quoted(field.title)} may mark thousands; leave it out"
            report.errors(rows, doubtful[codes], doubt)
    plain = pc.replace_substring(text, ",", ".")
    readable = matches(plain, NUMBER)
    damaged = (~readable & ~is_no_value(text) & ~matches(text, r"(?i)^[+-]?inf$|^-+[.,]-+$"))[codes]

    def cause(at: int) -> str:
        return f"{quoted(cells[at])} in {quoted(field.title)} is not a number"

    if damaged.sum() > readable[codes].sum() or field.variable == "depth_cm":
        report.errors(rows, damaged, cause)
    report.warn_some_rows(
        rows,
        damaged,
        lambda at: f"{cause(at)}, and is left out",
        listed=LISTED_ROWS,
        summary=f"values of {quoted(field.title)} are not numbers",
    )
    values = pc.if_else(readable, plain, "nan").cast(pa.float64()).to_numpy()
    small = () if field.variable in REACH_THOUSANDS else CODES_OF_SMALL_VALUES
    missing = np.isin(values, MISSING_CODES + HIGH_MISSING_CODES + small) | np.isinf(values)
    return np.where(missing, np.nan, values)[codes]


def in_clean_units(
    given: dict[Field, Values], step_s: float | None, report: Report, *, is_davis: bool
) -> dict[Field, Values]:
    by_variable = {field.variable: values for field, values in given.items()}
    implied = ONLY_UNIT | (proven_units(by_variable) if is_davis else {})
    clean = {}
    for field, values in given.items():
        unit, title = field.unit or implied.get(field.variable), quoted(field.title)
        if (
            field.variable == "relative_humidity"
            and not field.unit
            and 0 < np.fmax.reduce(values) <= 1
        ):
            unit = None
        if np.isnan(values).all():
            clean[field] = values
        elif field.variable == "depth_cm" and unit in CENTIMETRES:
            clean[field] = values * CENTIMETRES[unit]
        elif unit and is_unit_of(field.variable, unit):
            try:
                clean[field] = to_clean_unit(field.variable, values, unit, step_s=step_s)
            except ValueError as error:
                report.error(f"in {title}, {error}")
        else:
            lack = f"the unknown unit {quoted(unit)}" if unit else "no unit"
            report.error(
                f"the column {title} has {lack}; give --unit {quoted(field.title + '=UNIT')}, "
                f"or --column {quoted(field.title + '=ignore')}"
            )
        if field.variable == MOISTURE and unit in (RAW_COUNT, "counts", "raw"):
            report.warn("moisture is the probe's raw count, and no water content until calibrated")
    report.raise_errors()
    return clean

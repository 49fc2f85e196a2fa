"""Reads tables of coffee plots and of scouting visits, with English or Spanish headers."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parcelwatch.readers.cells import id_faults, identifiers, is_no_value, matches, numbers, texts
from parcelwatch.readers.columns import Column
from parcelwatch.readers.dates import days_since_1970
from parcelwatch.readers.report import Report, Rows, quoted
from parcelwatch.readers.tables import read_filled
from parcelwatch.rust.records import MAX_LEAVES, ROUNDING_POINTS, SITE_RANGES, site_range

MAX_RECORDS = 1_000_000
YES, NO = "(?i)^(yes|y|true|1|s[ií]|s|verdadero)$", "(?i)^(no|n|false|0|falso)$"


def _column(key: str, others: str, *, required: bool = False) -> Column:
    return Column(key, (key, *others.split(", ")), required)


PARCEL = _column(
    "parcel_id", "parcel, plot, plot id, parcela, id parcela, lote, id lote, id", required=True
)
SITES = [
    _column(
        "density",
        "planting density, plants/ha, density plants/ha, "
        "densidad, densidad de siembra, plantas/ha, densidad plantas/ha",
    ),
    _column("shade", "shade pct, shade percent, sombra, sombrío, sombrio, porcentaje de sombra"),
    _column("ph", "soil ph, ph del suelo, ph suelo"),
    _column("grows_coffee", "coffee, café, cafe, cultiva café"),
]
SCOUTING = [
    PARCEL,
    _column("date", "day, visit date, fecha, día, fecha de visita", required=True),
    _column("leaves_inspected", "leaves, hojas revisadas, hojas evaluadas, hojas totales, hojas"),
    _column("leaves_with_rust", "rusted leaves, hojas con roya, hojas enfermas, hojas afectadas"),
    _column("incidence", "incidence pct, rust incidence, incidencia, incidencia de roya"),
    _column("longitude", "lon, lng, longitud"),
    _column("latitude", "lat, latitud"),
]


def read_sites(path: Path, report: Report, other_keys: Collection[str] = ()) -> pd.DataFrame:
    """`parcel_id` and the attributes that the file has, by row. An empty cell gives NaN."""
    wanted = [*SITES, *(Column(key, (key,), False) for key in other_keys if key not in SITE_RANGES)]
    frame, cells = _read(path, [PARCEL, *wanted], report)
    rows = frame.index.to_numpy()
    if not cells:
        raise report.refuse(f"there is no column of {', '.join(one.key for one in wanted)}")
    for key, column in cells.items():
        if key == "grows_coffee":
            frame[key] = _yes_or_no(column, rows, report)
        elif key == "shade":
            frame[key] = _percents(column, rows, report, key)
        else:
            advice = "; write plants per hectare, with no thousands mark" * (key == "density")
            within = site_range(key)
            frame[key] = numbers(column, rows, report, what=key, within=within, advice=advice)
    frame = frame.drop_duplicates()
    ids = frame["parcel_id"]
    report.errors(
        frame.index.to_numpy(),
        (ids.duplicated() & (ids != "")).to_numpy(),
        lambda at: f"parcel {quoted(ids.iloc[at])} has other values in an earlier row",
    )
    return frame


def read_scouting(path: Path, report: Report) -> pd.DataFrame:
    """The columns of `SCOUTING`, by row. Faulty rows are left in `report`, for the caller."""
    frame, cells = _read(path, SCOUTING, report)
    rows = frame.index.to_numpy()
    if "incidence" not in cells and not {"leaves_inspected", "leaves_with_rust"} <= cells.keys():
        raise report.refuse("give the columns leaves_inspected and leaves_with_rust, or incidence")
    dates = pc.dictionary_encode(cells["date"])
    days = days_since_1970(dates.dictionary, dates.indices.to_numpy(), rows, report)
    frame["date"] = days.astype("datetime64[D]")

    def read(key: str, low: float, high: float) -> np.ndarray:
        if key not in cells:
            return np.full(len(rows), np.nan)
        return numbers(cells[key], rows, report, what=key, within=(low, high))

    seen, rusty = read("leaves_inspected", 1, MAX_LEAVES), read("leaves_with_rust", 0, MAX_LEAVES)
    counted = 100 * rusty / seen
    stated = counted
    if "incidence" in cells:
        stated = _percents(cells["incidence"], rows, report, "incidence", counted)
    blank = pa.repeat("", len(rows))
    has = {column.key: ~is_no_value(cells.get(column.key, blank)) for column in SCOUTING}
    faults = {
        "give both counts of leaves, or neither": has["leaves_inspected"] ^ has["leaves_with_rust"],
        "there are no counts of leaves and no incidence": ~(
            has["leaves_inspected"] | has["leaves_with_rust"] | has["incidence"]
        ),
        "leaves are counted in whole numbers": (seen % 1 > 0) | (rusty % 1 > 0),
        "more leaves have rust than were inspected": rusty > seen,
        "the incidence does not match the counts": abs(stated - counted) > ROUNDING_POINTS,
        "give both longitude and latitude, or neither": has["longitude"] ^ has["latitude"],
    }
    for cause, marked in faults.items():
        report.errors(rows, marked, cause)
    return frame.assign(
        leaves_inspected=seen,
        leaves_with_rust=rusty,
        incidence=np.where(np.isnan(counted), stated, counted),
        longitude=read("longitude", -180, 180),
        latitude=read("latitude", -90, 90),
    )


def _read(
    path: Path, wanted: Sequence[Column], report: Report
) -> tuple[pd.DataFrame, dict[str, pa.Array]]:
    rows, cells = read_filled(path, wanted, report, MAX_RECORDS)
    ids = identifiers(cells.pop(PARCEL.key))
    for marked, cause in id_faults(ids):
        report.errors(rows, marked, cause)
    return pd.DataFrame({"parcel_id": ids.to_numpy(zero_copy_only=False)}, rows), cells


def _percents(
    cells: pa.Array, rows: Rows, report: Report, what: str, known: np.ndarray | None = None
) -> np.ndarray:
    """A spreadsheet stores 25 % as 0.25, so a column of fractions needs `known` to settle it."""
    bare = texts(pc.replace_substring_regex(cells, "%$", ""))
    values = numbers(bare, rows, report, what=what, within=(0, 100))
    if matches(cells, "%$").any() or (values > 1).any() or not (values % 1 > 0).any():
        return values
    if known is not None and not np.isnan(known[values > 0]).any():
        return known
    raise report.refuse(
        f"no {what} is above 1, so 0.25 may mean 25 % or 0.25 %; "
        "write the values with a % sign, and save the table as CSV",
        int(rows[values % 1 > 0][0]),
    )


def _yes_or_no(cells: pa.Array, rows: Rows, report: Report) -> np.ndarray:
    yes, no = matches(cells, YES), matches(cells, NO)
    report.errors(
        rows,
        ~(yes | no | is_no_value(cells)),
        lambda at: f"grows_coffee {quoted(cells[at])} is neither yes nor no",
    )
    return np.where(yes | no, yes, np.nan)

"""Turns signal tables with a column per date, or per parcel, into one row per observation."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from parcelwatch.readers.columns import Column
from parcelwatch.readers.dates import days_since_1970, looks_like_date
from parcelwatch.readers.headers import Batch, ColumnAt, Header
from parcelwatch.readers.report import Report, quoted
from parcelwatch.readers.tables import read_batches

BATCH_CELLS = 1 << 19
DATE = Column("date", ("date",))
NDVI = Column("ndvi", ("ndvi",))
OPTIONAL = [Column(name, (name,), required=False) for name in ("ndvi_std", "pixels")]
MEASURE = re.compile(r"(?i)[\s_.:(-]*ndvi(?:[\s_.-]*(?:(?P<std>std)|mean))?[\s_.:)-]*")
# R and databases put a letter or an underscore before a name that starts with a digit.
DIGIT_GUARD = re.compile(r"(?i)^[xd_](?=\d)")
UNNAMED = re.compile(r"\s*|Unnamed: \d+|__index_level_\d+__")
# These titles show a long table with a misnamed column, where they would pass for parcel ids.
LONG_TITLE = re.compile(r"(?i).*ndvi.*|evi|value|mean|id|(parcel|field|plot)[\s_]*(id)?")
NOTED_DATE = r"\s*(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})( |$)"


def long_batches(
    source: Path | pd.DataFrame, id_column: str | None, report: Report
) -> Iterator[Batch]:
    """Batches of parcel_id, date and ndvi, and of ndvi_std and pixels if the table has them."""
    id_names = (id_column, "parcel_id") if id_column else ("parcel_id",)
    parcel = Column("parcel_id", id_names, advice="Name the id column with --id-column")
    series = None
    for batch in read_batches(source, partial(_columns, parcel), report):
        if "ndvi" in batch.cells:
            yield batch
            continue
        series = series or _series(batch, report)
        yield from _melted(batch, *series)


def _columns(parcel: Column, titles: Sequence[str]) -> list[Column]:
    """The columns of the layout that a header shows."""
    has_ids, dates_at = parcel.positions(titles), DATE.positions(titles)
    if has_ids and not (dates_at and NDVI.positions(titles)):
        dated = [at for at, title in enumerate(titles) if looks_like_date(_date_in(title))]
        if dated:
            return [parcel, *(ColumnAt(str(at), (), position=at) for at in dated)]
    if dates_at and not has_ids and not any(LONG_TITLE.fullmatch(t.strip()) for t in titles):
        named = [at for at, title in enumerate(titles) if not UNNAMED.fullmatch(title)]
        parcels = [at for at in named if at not in dates_at]
        # 'Date' beside a date is a note on when the file was made.
        if parcels and not re.match(NOTED_DATE, titles[parcels[0]]):
            return [DATE, *(ColumnAt(str(at), (), position=at) for at in parcels)]
    last = titles[-1] if titles else ""
    if not dates_at and not NDVI.positions(titles) and looks_like_date(_date_in(last)):
        return [parcel]  # a column per date, so only the ids are missing
    return [parcel, DATE, NDVI, *OPTIONAL]


def _date_in(title: str) -> str:
    return DIGIT_GUARD.sub("", MEASURE.sub("", title.strip(), count=1)).replace("_", "-")


def _series(batch: Batch, report: Report) -> tuple[str, pa.Array, dict[str, list[str | None]]]:
    """What the titles stand for, their values, and the keys of each measure's columns."""
    titles = {key: batch.header.titles[int(key)] for key in batch.cells if key.isdigit()}
    if "date" in batch.cells:
        return "parcel_id", pa.array(titles.values()), {"ndvi": list(titles)}
    days = dict(zip(titles, _days(list(titles.values()), batch.header, report), strict=True))
    is_std = {key: bool((m := MEASURE.search(t)) and m["std"]) for key, t in titles.items()}
    ndvi = [key for key in titles if not is_std[key]]
    if not ndvi:
        raise report.refuse("the dated columns hold ndvi_std but no NDVI", batch.header.row)
    measures: dict[str, list[str | None]] = {"ndvi": [*ndvi]}
    if std := {days[key]: key for key in titles if is_std[key]}:
        measures["ndvi_std"] = [std.get(days[key]) for key in ndvi]
    return "date", pa.array([days[key] for key in ndvi], pa.date32()), measures


def _days(titles: list[str], header: Header, report: Report) -> list[int]:
    spellings = pa.array([_date_in(title) for title in titles])
    rows = np.full(len(titles), header.row or 1)
    days = days_since_1970(spellings, np.arange(len(titles), dtype=np.int32), rows, report)
    report.raise_errors()
    for title in header.titles:
        if re.search(r"(?i)ndvi.*\d|\d.*ndvi", title) and title not in titles:
            report.warn(
                f"the column {quoted(title)} is not read; head it ndvi_YYYY-MM-DD", header.row
            )
    return days.tolist()


def _melted(
    batch: Batch, across: str, labels: pa.Array, measures: dict[str, list[str | None]]
) -> Iterator[Batch]:
    down = "date" if across == "parcel_id" else "parcel_id"
    height, width = len(batch.rows), len(labels)
    stacked = {measure: _stacked(batch, keys) for measure, keys in measures.items()}
    for start in range(0, height * width, BATCH_CELLS):
        line, column = np.divmod(np.arange(start, min(start + BATCH_CELLS, height * width)), width)
        cells = {
            measure: values.take(column * height + line) for measure, values in stacked.items()
        }
        cells |= {down: batch.cells[down].take(line), across: labels.take(column)}
        yield Batch(batch.rows[line], cells, batch.header)


def _stacked(batch: Batch, keys: list[str | None]) -> pa.Array:
    """Columns end to end; as text if their types differ."""
    kinds = {batch.cells[key].type for key in keys if key}
    kind = kinds.pop() if len(kinds) == 1 else pa.string()
    absent = pa.nulls(len(batch.rows), kind)
    return pa.concat_arrays([batch.cells[key].cast(kind) if key else absent for key in keys])

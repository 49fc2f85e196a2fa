"""Reads a register from a table with a column of WKT, or with two columns of coordinates."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from numpy.typing import NDArray

from parcelwatch.readers.cells import matches, numbers, texts
from parcelwatch.readers.columns import Column
from parcelwatch.readers.features import SAMPLE_ROWS, Layer, Request
from parcelwatch.readers.headers import Batch
from parcelwatch.readers.report import Report, Rows
from parcelwatch.readers.tables import read_batches

WKT = Column(
    "wkt",
    ("wkt", "geometry", "geom", "the_geom", "wkt_geom", "geometry_wkt", "shape"),
    advice="A table needs wkt, or longitude and latitude, or x and y",
)
LONGITUDE = Column("longitude", ("longitude", "lon", "lng", "long"))
LATITUDE = Column("latitude", ("latitude", "lat"))
X = Column("x", ("x", "easting", "x_coord"))
Y = Column("y", ("y", "northing", "y_coord"))
PLACES = ((WKT,), (LONGITUDE, LATITUDE), (X, Y))
MAX_COORDINATE = 1e8
SRID = r"(?i)^SRID=(?P<code>\d{1,6});\s*"
# GEOS parses nested collections by recursion, and has no outline for curves.
UNREADABLE_WKT = r"(?is)COLLECTION.*COLLECTION|CURVE|CIRCULAR|SURFACE"


def read_table(path: Path, request: Request) -> Layer:
    report = request.report
    first = next(read_batches(path, _place, Report(report.name)), None)
    if first is None:
        raise report.refuse("the file holds no features")
    titles = first.header.titles
    place = _place(titles)
    # Keys that no caller's column can have.
    keyed = [replace(column, key=f" {column.key}") for column in place]

    def sample() -> pd.DataFrame:
        placing = {titles[at] for column in place for at in column.positions(titles)}
        names = [t for t in titles if t.strip() and titles.count(t) == 1 and t not in placing]
        columns = [Column(name, (name,)) for name in names]
        found = _read(path, [*columns, *keyed], request, SAMPLE_ROWS, Report(report.name))
        return pd.DataFrame({name: found.cells[name].to_pandas() for name in names})

    table = _read(path, [*request.columns(sample), *keyed], request, request.row_limit, report)
    placing = [table.cells.pop(column.key) for column in keyed]
    if place == (WKT,):
        geometry, crs = _from_wkt(texts(placing[0]), report)
    else:
        geometry = _points(placing, place, table.rows, report)
        crs = "OGC:CRS84" if LONGITUDE in place else None
    if not request.sample_only:
        report.raise_errors()
    return Layer(table.cells, geometry, crs, rows=table.rows)


def _place(titles: Sequence[str]) -> tuple[Column, ...]:
    """The columns that say where a parcel is; without any, the one to ask for."""
    complete = (place for place in PLACES if all(column.positions(titles) for column in place))
    return next(complete, (WKT,))


def _read(
    path: Path, columns: Sequence[Column], request: Request, limit: int | None, report: Report
) -> Batch:
    """The rows that are not empty, up to `limit`."""
    batches, count = [], 0
    for batch in read_batches(path, columns, report):
        cells = {key: texts(column) for key, column in batch.cells.items()}
        filled = reduce(np.logical_or, (~matches(text, "^$") for text in cells.values()))
        cells = {key: text.filter(filled) for key, text in cells.items()}
        batches.append(Batch(batch.rows[filled], cells, batch.header))
        count += int(filled.sum())
        request.require_count(count)
        if limit and count >= limit:
            break
    if not count:
        report.raise_errors()
        raise report.refuse("the file holds no features")
    return Batch(
        np.concatenate([batch.rows for batch in batches])[:limit],
        {
            key: pa.concat_arrays([batch.cells[key] for batch in batches])[:limit]
            for key in batches[0].cells
        },
        batches[0].header,
    )


def _from_wkt(text: pa.Array, report: Report) -> tuple[NDArray[np.object_], str | None]:
    codes = pc.struct_field(pc.extract_regex(text, SRID), "code")
    has_coordinates = matches(text, r"\(")  # any other cell is reported later, by its row
    distinct = pc.unique(codes.filter(has_coordinates)).to_pylist()
    if len(distinct) > 1:
        raise report.refuse("the geometries do not all name the same SRID; export them in one CRS")
    wkt = pc.replace_substring_regex(text, SRID, "").to_numpy(zero_copy_only=False)
    wkt[matches(text, UNREADABLE_WKT)] = None
    with np.errstate(invalid="ignore"):
        geometry = shapely.from_wkt(wkt, on_invalid="fix")
    return geometry, f"EPSG:{distinct[0]}" if any(distinct) else None


def _points(
    cells: list[pa.Array], place: Sequence[Column], rows: Rows, report: Report
) -> NDArray[np.object_]:
    limits = (180, 90) if LONGITUDE in place else (MAX_COORDINATE, MAX_COORDINATE)
    advice = "; name projected coordinates x and y" if LONGITUDE in place else ""
    x, y = (
        numbers(values, rows, report, what=column.key, within=(-limit, limit), advice=advice)
        for values, column, limit in zip(cells, place, limits, strict=True)
    )
    # 0, 0 is how spreadsheets spell an unknown place.
    unknown = np.isnan(x) | np.isnan(y) | ((x == 0) & (y == 0))
    return np.where(unknown, np.array(None), shapely.points(x, y))

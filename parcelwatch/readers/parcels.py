"""Reads a register: parcels, each with the crop claimed for a season."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from numpy.typing import NDArray

from parcelwatch.crop_names import crop_key
from parcelwatch.errors import Problem
from parcelwatch.readers import cells, in_place
from parcelwatch.readers.dates import FIRST_YEAR, LAST_YEAR
from parcelwatch.readers.layers import Layer, read_layer
from parcelwatch.readers.outlines import Geometries, axis_order, choose_crs, clean_outlines
from parcelwatch.readers.overlaps import flag_overlaps
from parcelwatch.readers.register_columns import ROW_ID, RegisterColumns
from parcelwatch.readers.repeated_ids import with_place_suffixes
from parcelwatch.readers.report import Report, Rows, quoted

ALTITUDE_RANGE_M = (-500, 9_000)


@dataclass(frozen=True)
class ParcelTable:
    """`frame` is in EPSG:4326 and in the file's order.

    Its columns are row, parcel_id, crop and holding (empty where there is none), season
    (NA), altitude (NaN), the centroid's longitude and latitude, and geometry, which is a
    Point or a valid MultiPolygon.
    """

    name: str
    warnings: list[Problem]
    frame: gpd.GeoDataFrame


def read_parcels(
    path: Path | gpd.GeoDataFrame,
    *,
    name: str | None = None,
    id_column: str | None = None,
    crop_column: str | None = None,
    crs: str | None = None,
    layer: str | None = None,
    season: int | None = None,
    crop_required: bool = True,
) -> ParcelTable:
    """Read a register from a file, or a table in memory.

    `name` is shown in messages. `crs` overrides the file's own, and may end in `:yx` or `:xy`;
    `season` fills in for rows that have none.
    """
    report = Report(name or ("parcels" if isinstance(path, pd.DataFrame) else str(path)))
    wanted = RegisterColumns(id_column, crop_column, crop_required, report)
    features = read_layer(path, wanted, report, layer)
    count = len(features.geometry)
    rows = np.arange(1, count + 1) if features.rows is None else features.rows
    given = defaultdict(lambda: pa.nulls(count, pa.string()), features.cells)

    ids = cells.identifiers(_id_cells(features, report))
    for marked, cause in cells.id_faults(ids):
        report.errors(rows, marked, cause)
    geometry = clean_outlines(
        features.geometry, choose_crs(features.crs, crs, report), rows, report, axis_order(crs)
    )
    longitude, latitude = _centroids(geometry)
    frame = gpd.GeoDataFrame(
        {
            "row": rows,
            "parcel_id": ids.to_pandas(),
            "crop": _one_spelling(_labels(given["crop"], "crop", rows, report), rows, report),
            "season": _seasons(given["season"], season, rows, report),
            "altitude": cells.numbers(
                given["altitude"], rows, report, what="altitude", within=ALTITUDE_RANGE_M
            ),
            "holding": _labels(given["holding"], "holding", rows, report),
            "longitude": longitude,
            "latitude": latitude,
        },
        geometry=geometry,
        crs="EPSG:4326",
    )
    if wanted.ids_may_repeat:
        report.raise_errors()  # a suffix needs a place
        frame["parcel_id"] = with_place_suffixes(frame, report)
        for marked, cause in cells.id_faults(pa.array(frame["parcel_id"])):
            report.errors(rows, marked, f"with its suffix, {cause}")
    _require_unique_ids(frame, report)
    report.raise_errors()
    flag_overlaps(frame, report)
    return ParcelTable(report.name, report.warnings, frame)


def _centroids(geometry: Geometries) -> NDArray[np.float64]:
    """A row of longitudes and a row of latitudes."""
    places = np.full((2, len(geometry)), np.nan)
    for batch in in_place.batches(~shapely.is_missing(geometry)):
        points = shapely.centroid(geometry[batch])
        places[:, batch] = shapely.get_x(points), shapely.get_y(points)
    return places


def _id_cells(features: Layer, report: Report) -> pa.Array:
    if "parcel_id" in features.cells:
        return features.cells["parcel_id"]
    if features.feature_ids is None:
        raise report.refuse(
            "there is no column 'parcel_id', and the file has no row ids to stand in for it; "
            "add one, or choose the id column (--id-column)"
        )
    report.warn(
        f"the parcel ids are the file's own row ids ({ROW_ID}), which a new export may change"
    )
    return features.feature_ids


def _labels(column: pa.Array, what: str, rows: Rows, report: Report) -> pd.Series:
    text = cells.identifiers(column)
    for marked, cause in cells.label_faults(text, what):
        report.errors(rows, marked, cause)
    return pc.if_else(cells.is_no_value(text), "", text).to_pandas()


def _one_spelling(crops: pd.Series, rows: Rows, report: Report) -> pd.Series:
    """Names that differ only in letter case or spacing are one crop, under the commonest."""
    commonest: dict[str, str] = {}
    spelling = {}
    counts = crops.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    for crop in counts.index:
        spelling[crop] = commonest.setdefault(crop_key(crop), crop)
    unified = crops.map(spelling)
    report.warn_rows(
        rows,
        ((unified != crops) & ~crops.duplicated()).to_numpy(),
        lambda at: (
            f"the crop {quoted(crops[at])} is read as {quoted(unified[at])} "
            f"({counts[crops[at]]:,} in all)"
        ),
    )
    return unified


def _seasons(column: pa.Array, default: int | None, rows: Rows, report: Report) -> pd.Series:
    if default is not None and not FIRST_YEAR <= default <= LAST_YEAR:
        raise report.refuse(f"the season {default} is not a year from {FIRST_YEAR} to {LAST_YEAR}")
    text = cells.texts(column)
    spellings = pc.unique(text)
    years = {spelling: _harvest_year(spelling) for spelling in spellings.to_pylist()}
    seasons = text.to_pandas().map(years).astype("Int64")
    report.errors(
        rows,
        seasons.isna().to_numpy() & ~cells.is_no_value(text),
        lambda at: f"the season {quoted(text[at])} is not a harvest year, such as 2024",
    )
    if default is not None:
        return seasons.fillna(default)
    if seasons.notna().any():
        report.errors(
            rows, cells.is_no_value(text), "the season is empty; fill it in, or give --season"
        )
    return seasons


def _harvest_year(text: str) -> int | None:
    """2024, 2023/24 and 2023-2024 are all the season harvested in 2024."""
    found = re.fullmatch(r"(\d{4})(?:\.0+|\s*[/\u2013-]\s*(\d\d|\d{4}))?", text)
    if not found:
        return None
    year = int(found[1]) + bool(found[2])
    return year if FIRST_YEAR <= year <= LAST_YEAR and str(year).endswith(found[2] or "") else None


def _require_unique_ids(frame: pd.DataFrame, report: Report) -> None:
    rows, ids = frame["row"].to_numpy(), frame["parcel_id"]
    repeated = frame.duplicated(["parcel_id", "season"]) & (ids != "")
    if repeated.any():
        first = frame.groupby(["parcel_id", "season"], dropna=False)["row"].transform("first")
        report.errors(
            rows,
            repeated.to_numpy(),
            lambda at: f"the parcel id {quoted(ids[at])} is a duplicate of row {first[at]}",
        )

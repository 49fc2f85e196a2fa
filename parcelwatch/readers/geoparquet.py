"""Reads GeoParquet, with the values that fiboa stores once for a whole collection."""

import json
from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from parcelwatch.readers.cells import stored_cells
from parcelwatch.readers.columns import locate
from parcelwatch.readers.features import SAMPLE_ROWS, Layer, Request, require_plain_crs
from parcelwatch.readers.report import require_size
from parcelwatch.readers.tables import parquet_columns
from parcelwatch.readers.wkb import from_wkb

MAX_UNPACKED_BYTES = 8_000_000_000
FIBOA_KEYS = (b"fiboa", b"collection")  # of versions 0.2 and 0.3
ABOUT_THE_COLLECTION = frozenset(
    {"id", "type", "title", "description", "license", "attribution", "provider", "name"}
    | {"fiboa_version", "stac_version"}
)


def fiboa_constants(collection: object) -> dict[str, Any]:
    """The properties that hold for every feature; none if this is no fiboa collection."""
    if not isinstance(collection, dict) or not {"fiboa_version", "schemas"} & set(collection):
        return {}
    return {
        name: value
        for name, value in collection.items()
        if isinstance(value, str | int | float) and name not in ABOUT_THE_COLLECTION
    }


def read_geoparquet(path: Path, request: Request) -> Layer:
    report = request.report
    with pq.ParquetFile(path) as file:
        stored = file.metadata
        request.require_count(stored.num_rows)
        unpacked = sum(stored.row_group(at).total_byte_size for at in range(stored.num_row_groups))
        require_size(unpacked, MAX_UNPACKED_BYTES, report, "the unpacked data")
        try:
            geo = json.loads(stored.metadata[b"geo"])
            primary = geo["primary_column"]
            encoding = geo["columns"][primary]["encoding"]
            file.schema_arrow.field(primary)
        except (KeyError, TypeError, ValueError):
            raise report.refuse(
                "this Parquet file has no geometry; save it as GeoParquet"
            ) from None
        # GeoParquet: no `crs` key means longitude and latitude, and a null one means unknown.
        crs = geo["columns"][primary].get("crs", "OGC:CRS84")
        require_plain_crs(str(crs), report)
        constants = {
            name: value
            for key in FIBOA_KEYS
            for name, value in fiboa_constants(json.loads(stored.metadata.get(key, "0"))).items()
            if name not in file.schema_arrow.names
        }
        wanted = request.columns(lambda: _sample(file).assign(**constants))
        header = [*file.schema_arrow.names, *constants]
        names = {key: header[at] for key, at in locate(wanted, header, report).items()}
        varying = [column for column in wanted if names.get(column.key) not in constants]
        columns = list({primary, *parquet_columns(file, varying, report).values()})
        table = _first_rows(file, columns) if request.sample_only else file.read(columns)
    if encoding == "WKB":
        geometry = from_wkb(table[primary].cast(pa.large_binary()).to_numpy())
    else:
        geometry = gpd.read_parquet(path, columns=[primary]).geometry.to_numpy()[: len(table)]
    cells = {
        key: stored_cells(
            pa.repeat(constants[name], len(table))
            if name in constants
            else table[name].combine_chunks()
        )
        for key, name in names.items()
    }
    return Layer(cells, geometry, crs, stored_count=stored.num_rows)


def _sample(file: pq.ParquetFile) -> pd.DataFrame:
    plain = [
        field.name
        for field in file.schema_arrow
        if not pa.types.is_nested(field.type) and field.type not in (pa.binary(), pa.large_binary())
    ]
    return _first_rows(file, plain).to_pandas(ignore_metadata=True)


def _first_rows(file: pq.ParquetFile, columns: list[str]) -> pa.Table:
    for batch in file.iter_batches(SAMPLE_ROWS, columns=columns):
        return pa.table(batch)
    return file.read(columns)

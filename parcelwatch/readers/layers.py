"""Opens a file of features. The content decides the format, and no other file is ever read."""

import json
import re
import shutil
import sqlite3
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import shapely
from numpy.typing import NDArray
from pyogrio.errors import DataLayerError, DataSourceError

from parcelwatch.errors import InputError
from parcelwatch.readers.cells import from_pandas, stored_cells
from parcelwatch.readers.columns import Column, locate
from parcelwatch.readers.geojson import looks_like_json, read_geojson
from parcelwatch.readers.report import (
    Report,
    first_bytes,
    library_words,
    quoted,
    require_count,
    require_size,
)
from parcelwatch.readers.tables import PARQUET_MAGIC, frame_cells, parquet_columns

MAX_LAYER_BYTES = 4_000_000_000
MAX_FEATURES = 5_000_000
MAX_ZIP_MEMBERS = 1_000
GEOPACKAGE_MAGIC = b"SQLite format 3\x00"
SHAPEFILE_MAGIC = b"\x00\x00\x27\x0a"
ZIP_MAGIC = b"PK\x03\x04"
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
ZIPPED_SUFFIXES = (".shp", ".gpkg", ".geojson", ".parquet")
DAMAGE = (
    DataLayerError,
    ValueError,
    UnboundLocalError,  # pyogrio's answer to a .prj file that is not UTF-8
    DataSourceError,
    OSError,
    pa.ArrowException,
    sqlite3.Error,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
)


@dataclass(frozen=True)
class Layer:
    cells: dict[str, pa.Array]  # by `Column.key`
    geometry: NDArray[np.object_]  # None where it is missing or cannot be read
    crs: Any  # anything that pyproj reads; None where the file names none


@dataclass(frozen=True)
class _Request:
    wanted: Sequence[Column]
    layer: str | None
    report: Report
    scratch: Path


def read_layer(
    source: Path | pd.DataFrame, wanted: Sequence[Column], report: Report, layer: str | None = None
) -> Layer:
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, wanted, report)
    with tempfile.TemporaryDirectory(prefix="parcelwatch-") as scratch:
        try:
            return _open(source, _Request(wanted, layer, report, Path(scratch)))
        except InputError:
            raise
        except DAMAGE as error:
            detail = library_words(error).replace(f"{scratch}/", "")
            raise report.refuse(f"the file is damaged: {detail}") from None


def _open(path: Path, request: _Request, *, may_be_zip: bool = True) -> Layer:
    head = first_bytes(path, request.report, count=1024, max_bytes=MAX_LAYER_BYTES)
    formats: list[tuple[bool, Callable[[Path, _Request], Layer]]] = [
        (head.startswith(GEOPACKAGE_MAGIC), _geopackage),
        (head.startswith(SHAPEFILE_MAGIC), _shapefile),
        (head.startswith(PARQUET_MAGIC), _geoparquet),
        (head.startswith(ZIP_MAGIC) and may_be_zip, _zipped),
        (looks_like_json(head), _geojson),
    ]
    for recognised, read in formats:
        if recognised:
            return read(path, request)
    raise request.report.refuse("this is not a GeoPackage, GeoJSON, Shapefile or GeoParquet file")


def _from_frame(frame: pd.DataFrame, wanted: Sequence[Column], report: Report) -> Layer:
    if not isinstance(frame, gpd.GeoDataFrame) or frame.active_geometry_name is None:
        raise report.refuse("the table has no geometry; pass a GeoDataFrame")
    return Layer(frame_cells(frame, wanted, report), frame.geometry.to_numpy(), frame.crs)


def _geojson(path: Path, request: _Request) -> Layer:
    properties, geometry, crs = read_geojson(path, request.report)
    require_count(len(geometry), MAX_FEATURES, "features", request.report)
    return Layer(frame_cells(properties, request.wanted, request.report), geometry, crs)


def _geoparquet(path: Path, request: _Request) -> Layer:
    report = request.report
    with pq.ParquetFile(path) as file:
        require_count(file.metadata.num_rows, MAX_FEATURES, "features", report)
        try:
            geo = json.loads(file.metadata.metadata[b"geo"])
            primary = geo["primary_column"]
            encoding = geo["columns"][primary]["encoding"]
            file.schema_arrow.field(primary)
        except (KeyError, TypeError, ValueError):
            raise report.refuse(
                "this Parquet file has no geometry; save it as GeoParquet"
            ) from None
        names = parquet_columns(file, request.wanted, report)
        table = file.read(list({primary, *names.values()}))
    if encoding == "WKB":
        geometry = _from_wkb(table[primary].cast(pa.large_binary()).to_numpy())
    else:
        geometry = gpd.read_parquet(path, columns=[primary]).geometry.to_numpy()
    cells = {key: stored_cells(table[name].combine_chunks()) for key, name in names.items()}
    # GeoParquet: no `crs` key means longitude and latitude, and a null one means unknown.
    return Layer(cells, geometry, geo["columns"][primary].get("crs", "OGC:CRS84"))


def _geopackage(path: Path, request: _Request) -> Layer:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        database.execute("PRAGMA trusted_schema = OFF")
        query = "SELECT name, ifnull(sql, '') FROM sqlite_master WHERE type IN ('table', 'view')"
        tables = {str(name).lower(): str(sql) for name, sql in database.execute(query)}
        for name in tables:
            if name.startswith(("gpkg", "rtree")):
                _require_stored(name, tables[name], request.report)
        if "gpkg_geometry_columns" not in tables:
            raise request.report.refuse("this database is not a GeoPackage with a feature layer")
        query = "SELECT table_name FROM gpkg_geometry_columns"
        layer = _choose([str(name) for (name,) in database.execute(query)], request)
    _require_stored(layer, tables.get(layer.lower(), ""), request.report)
    link = request.scratch / "layer.gpkg"
    link.symlink_to(path.resolve())
    return _through_gdal(link, request, layer=layer, LIST_ALL_TABLES="NO")


def _require_stored(name: str, sql: str, report: Report) -> None:
    """Views and virtual tables are code, and can name other files."""
    if not sql.upper().startswith("CREATE TABLE") and not _is_spatial_index(name, sql):
        raise report.refuse(
            f"{quoted(name)} is a view or a virtual table, which is not read; "
            "export the parcels to a GeoPackage of their own"
        )


def _is_spatial_index(name: str, sql: str) -> bool:
    def plain(text: str) -> str:
        return re.sub(r"""[\s"'`\[\]]""", "", text.lower())

    index = f"CREATE VIRTUAL TABLE {name} USING rtree(id, minx, maxx, miny, maxy)"
    return name.startswith("rtree") and plain(sql) == plain(index)


def _shapefile(path: Path, request: _Request) -> Layer:
    parts = {
        sibling.suffix.lower(): sibling
        for sibling in path.parent.iterdir()
        if sibling.stem == path.stem and sibling.suffix.lower() in SHAPEFILE_PARTS
    }
    if missing := [suffix for suffix in SHAPEFILE_PARTS[:3] if suffix not in parts]:
        raise request.report.refuse(
            f"the Shapefile lacks its {' and '.join(missing)}; keep its files together, "
            "or zip them to upload them"
        )
    with parts[".shp"].open("rb") as shapes:  # `path` may be the index, which starts alike
        if shapes.read(len(SHAPEFILE_MAGIC)) != SHAPEFILE_MAGIC:
            raise request.report.refuse("the .shp file is not part of a Shapefile")
    for suffix, part in parts.items():
        (request.scratch / f"layer{suffix}").symlink_to(part.resolve())
    return _through_gdal(request.scratch / "layer.shp", request)


def _zipped(path: Path, request: _Request) -> Layer:
    report = request.report
    with zipfile.ZipFile(path) as archive:
        require_count(len(archive.infolist()), MAX_ZIP_MEMBERS, "files in the archive", report)
        members = {
            PurePosixPath(member.filename): member
            for member in archive.infolist()
            if not PurePosixPath(member.filename).name.startswith(".")
        }
        data = [name for name in members if name.suffix.lower() in ZIPPED_SUFFIXES]
        if not data:
            raise report.refuse("the archive holds no Shapefile, GeoPackage, GeoJSON or GeoParquet")
        main = data[0]
        if len(data) > 1:
            by_name = {str(name.with_suffix("")): name for name in data}
            main = by_name[_choose(list(by_name), request)]
            request = _Request(request.wanted, None, report, request.scratch)
        suffixes = SHAPEFILE_PARTS if main.suffix.lower() == ".shp" else [main.suffix.lower()]
        parts = {
            name.suffix.lower(): member
            for name, member in members.items()
            if name.suffix.lower() in suffixes and name.with_suffix("") == main.with_suffix("")
        }
        # zipfile stops at a member's declared size, so the declared sizes can be trusted.
        unzipped = sum(member.file_size for member in parts.values())
        require_size(unzipped, MAX_LAYER_BYTES, report, "the unzipped data")
        for suffix, member in parts.items():
            if member.flag_bits & 1:
                raise report.refuse("the archive needs a password; zip it without one")
            # Our own names: a path inside the archive never reaches the disk.
            target = request.scratch / f"unzipped{suffix}"
            with archive.open(member) as packed, target.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
    return _open(request.scratch / f"unzipped{main.suffix.lower()}", request, may_be_zip=False)


def _choose(layers: list[str], request: _Request) -> str:
    if not layers:
        raise request.report.refuse("the file has no layer with geometry")
    if request.layer is None and len(layers) == 1:
        return layers[0]
    if request.layer in layers:
        return str(request.layer)
    problem = "there are several layers"
    if request.layer is not None:
        problem = f"there is no layer {quoted(request.layer)}"
    raise request.report.refuse(
        f"{problem}; choose one of {', '.join(map(quoted, layers))} with --layer"
    )


def _through_gdal(path: Path, request: _Request, **options: str) -> Layer:
    """Read a file whose first bytes and extension leave GDAL no choice of driver."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # what matters in them is reported by row later
        info = pyogrio.read_info(path, **options)
        require_count(info["features"], MAX_FEATURES, "features", request.report)
        header = [*info["fields"], *filter(None, [info["fid_column"]])]
        names = {k: header[at] for k, at in locate(request.wanted, header, request.report).items()}
        meta, fids, wkb, fields = pyogrio.raw.read(
            path, columns=list(names.values()), return_fids=True, **options
        )
    if wkb is None:
        raise request.report.refuse("the layer has no geometry")
    values = {info["fid_column"]: fids, **dict(zip(meta["fields"], fields, strict=True))}
    cells = {key: from_pandas(values[name]) for key, name in names.items()}
    return Layer(cells, _from_wkb(wkb), meta["crs"])


def _from_wkb(wkb: NDArray[np.object_]) -> NDArray[np.object_]:
    with np.errstate(invalid="ignore"):
        return shapely.from_wkb(wkb, on_invalid="fix")

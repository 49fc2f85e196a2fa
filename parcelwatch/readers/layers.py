"""Opens a file of features. The content decides the format, and no other file is ever read."""

import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath

import geopandas as gpd
import pandas as pd
import pyarrow as pa
from pyogrio.errors import DataLayerError, DataSourceError

from parcelwatch.errors import InputError
from parcelwatch.readers.features import SAMPLE_ROWS, Layer, Request, Wanted
from parcelwatch.readers.gdal_formats import (
    GEOPACKAGE_MAGIC,
    SHAPEFILE_MAGIC,
    SHAPEFILE_PARTS,
    read_geopackage,
    read_shapefile,
)
from parcelwatch.readers.geojson import looks_like_json, read_geojson
from parcelwatch.readers.geoparquet import read_geoparquet
from parcelwatch.readers.report import (
    Report,
    first_bytes,
    library_words,
    require_count,
    require_size,
)
from parcelwatch.readers.table_formats import read_table
from parcelwatch.readers.tables import PARQUET_MAGIC, frame_cells, with_index_columns
from parcelwatch.readers.workbooks import XLS_MAGIC
from parcelwatch.readers.xml_formats import looks_like_xml, read_xml

MAX_LAYER_BYTES = 4_000_000_000
MAX_FEATURES = 5_000_000
MAX_ZIP_MEMBERS = 1_000
ZIP_MAGIC = b"PK\x03\x04"
FORMATS = "GeoPackage, Shapefile, GeoJSON, GeoParquet, GML, KML, CSV or Excel file"
# Later groups count only where the earlier are absent: they are often metadata or code lists.
ZIPPED_SUFFIXES = (
    (".shp", ".gpkg", ".geojson", ".parquet", ".gml", ".kml"),
    (".csv", ".tsv"),
    (".json", ".xml"),
)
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


def read_layer(
    source: Path | pd.DataFrame, wanted: Wanted, report: Report, layer: str | None = None
) -> Layer:
    """`wanted` may be a function, which chooses the columns from the first rows of them all."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, wanted, report)
    with _scratch(report) as scratch:
        return _open(source, Request(wanted, report, layer, scratch, MAX_FEATURES))


def sample_layer(
    path: Path, wanted: Wanted, report: Report, layer: str | None
) -> tuple[Layer, str | None, list[str]]:
    """The first features of a layer (the first filled one unless named), its name, and all."""
    with _scratch(report) as scratch:
        request = Request(wanted, report, layer, scratch, MAX_FEATURES, sample_only=True)
        return _open(path, request), request.layer if request.layers else None, request.layers


@contextmanager
def _scratch(report: Report) -> Iterator[Path]:
    """A folder to work in. Meanwhile, a library's complaint becomes a refusal of the file."""
    with tempfile.TemporaryDirectory(prefix="parcelwatch-") as scratch:
        try:
            yield Path(scratch)
        except InputError:
            raise
        except DAMAGE as error:
            detail = library_words(error).replace(f"{scratch}/", "")
            raise report.refuse(f"the file is damaged: {detail}") from None


def _open(path: Path, request: Request, *, may_be_zip: bool = True) -> Layer:
    head = first_bytes(path, request.report, count=1024, max_bytes=MAX_LAYER_BYTES)
    formats: list[tuple[bool, Callable[[Path, Request], Layer]]] = [
        (head.startswith(GEOPACKAGE_MAGIC), read_geopackage),
        (head.startswith(SHAPEFILE_MAGIC), read_shapefile),
        (head.startswith(PARQUET_MAGIC), read_geoparquet),
        (head.startswith(ZIP_MAGIC) and may_be_zip, _zipped),
        (looks_like_json(head), read_geojson),
        (looks_like_xml(head), read_xml),
        (head.startswith(XLS_MAGIC) or b"\0\0" not in head, read_table),
    ]
    for recognised, read in formats:
        if recognised:
            return read(path, request)
    raise request.report.refuse(f"this is not a {FORMATS}")


def _from_frame(frame: pd.DataFrame, wanted: Wanted, report: Report) -> Layer:
    if not isinstance(frame, gpd.GeoDataFrame) or frame.active_geometry_name is None:
        raise report.refuse("the table has no geometry; pass a GeoDataFrame")
    if callable(wanted):
        sample = with_index_columns(frame.head(SAMPLE_ROWS)).reset_index(drop=True)
        wanted = wanted(pd.DataFrame(sample.drop(columns=frame.active_geometry_name)))
    geometry = frame.geometry.to_numpy().copy()  # cleaning overwrites the array
    return Layer(frame_cells(frame, wanted, report), geometry, frame.crs)


def _zipped(path: Path, request: Request) -> Layer:
    report = request.report
    with zipfile.ZipFile(path) as archive:
        require_count(len(archive.infolist()), MAX_ZIP_MEMBERS, "files in the archive", report)
        if "xl/workbook.xml" in archive.namelist():
            return read_table(path, request)
        members = {
            PurePosixPath(member.filename): member
            for member in archive.infolist()
            if not PurePosixPath(member.filename).name.startswith(".")
        }
        data = _data_members(list(members), report)
        main = data[0]
        if len(data) > 1:
            by_name = {str(name.with_suffix("")): name for name in data}
            if len(by_name) < len(data):
                by_name = {str(name): name for name in data}
            main = by_name[request.choose(list(by_name))]
            request = replace(request, layer=None)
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


def _data_members(names: list[PurePosixPath], report: Report) -> list[PurePosixPath]:
    for suffixes in ZIPPED_SUFFIXES:
        if data := [name for name in names if name.suffix.lower() in suffixes]:
            return data
    raise report.refuse(f"the archive holds no {FORMATS.replace(', CSV or Excel', ' or CSV')}")

"""Reads GeoPackage and Shapefile through GDAL, which is shown only files that were checked."""

import re
import sqlite3
import warnings
from contextlib import closing
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyogrio

from parcelwatch.readers.cells import from_pandas
from parcelwatch.readers.columns import locate
from parcelwatch.readers.features import SAMPLE_ROWS, Layer, Request, require_plain_crs
from parcelwatch.readers.report import Report, quoted, require_size
from parcelwatch.readers.wkb import from_wkb

GEOPACKAGE_MAGIC = b"SQLite format 3\x00"
SHAPEFILE_MAGIC = b"\x00\x00\x27\x0a"
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
MAX_PRJ_BYTES = 1_000_000
ENCODING_SAMPLE_BYTES = 1 << 24
# A .dbf header's language drivers that programs write whatever the text: none, and "ANSI".
VAGUE_LANGUAGE_DRIVERS = (0x00, 0x57)


def read_geopackage(path: Path, request: Request) -> Layer:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        database.execute("PRAGMA trusted_schema = OFF")
        query = "SELECT name, ifnull(sql, '') FROM sqlite_master WHERE type IN ('table', 'view')"
        tables = {str(name).lower(): str(sql) for name, sql in database.execute(query)}
        for name in tables:
            if name.startswith(("gpkg", "rtree")):
                _require_stored(name, tables[name], request.report)
        if "gpkg_geometry_columns" not in tables:
            raise request.report.refuse("this database is not a GeoPackage with a feature layer")
        if "gpkg_spatial_ref_sys" in tables:
            database.row_factory = sqlite3.Row
            for system in database.execute("SELECT * FROM gpkg_spatial_ref_sys"):
                for column, value in dict(system).items():
                    if column.lower().startswith("definition"):
                        require_plain_crs(str(value), request.report)

        def is_filled(name: str) -> bool:
            if not _is_stored(tables.get(name.lower(), "")):
                return False
            escaped = name.replace('"', '""')
            return bool(database.execute(f'SELECT 1 FROM "{escaped}"').fetchone())

        query = "SELECT table_name FROM gpkg_geometry_columns"
        layer = request.choose([str(name) for (name,) in database.execute(query)], is_filled)
    _require_stored(layer, tables.get(layer.lower(), ""), request.report)
    link = request.scratch / "layer.gpkg"
    link.symlink_to(path.resolve())
    return _through_gdal(link, request, layer=layer, LIST_ALL_TABLES="NO")


def _is_stored(sql: str) -> bool:
    return sql.upper().startswith("CREATE TABLE")


def _require_stored(name: str, sql: str, report: Report) -> None:
    """Views and virtual tables are code, and can name other files."""
    if not _is_stored(sql) and not _is_spatial_index(name, sql):
        raise report.refuse(
            f"{quoted(name)} is a view or a virtual table, which is not read; "
            "export the parcels to a GeoPackage of their own"
        )


def _is_spatial_index(name: str, sql: str) -> bool:
    def plain(text: str) -> str:
        return re.sub(r"""[\s"'`\[\]]""", "", text.lower())

    index = f"CREATE VIRTUAL TABLE {name} USING rtree(id, minx, maxx, miny, maxy)"
    return name.startswith("rtree") and plain(sql) == plain(index)


def read_shapefile(path: Path, request: Request) -> Layer:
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
    if ".prj" in parts:
        require_size(parts[".prj"].stat().st_size, MAX_PRJ_BYTES, request.report, "the .prj file")
        require_plain_crs(parts[".prj"].read_text("latin-1"), request.report)
    for suffix, part in parts.items():
        if suffix != ".cpg":
            (request.scratch / f"layer{suffix}").symlink_to(part.resolve())
    (request.scratch / "layer.cpg").write_text(_encoding(parts, request.report))
    return _through_gdal(request.scratch / "layer.shp", request)


def _encoding(parts: dict[str, Path], report: Report) -> str:
    """What the .cpg file should say. Empty leaves it to the language driver of the .dbf."""
    with parts[".dbf"].open("rb") as table:
        header = table.read(32).ljust(32, b"\0")
        table.seek(int.from_bytes(header[8:10], "little"))
        text = b""
        while text.isascii() and (block := table.read(ENCODING_SAMPLE_BYTES)):
            text = block
    declared = ""
    if ".cpg" in parts:
        with parts[".cpg"].open(encoding="ascii", errors="ignore") as file:
            declared = file.read(40).strip().removeprefix("ANSI ")
    # Other encodings hardly ever form valid UTF-8. A field's width may cut a letter in two.
    decoded = text.decode(errors="replace")
    broken = decoded.count("\ufffd")
    if len(decoded) - len(decoded.encode("ascii", "ignore")) - broken > broken:
        return "UTF-8"
    if text.isascii() or (declared and declared.upper() not in ("UTF-8", "UTF8", "65001")):
        return declared
    if header[29] not in VAGUE_LANGUAGE_DRIVERS:
        return ""
    report.warn(
        "the Shapefile does not name its encoding, so it is read as Western European; "
        "if letters look wrong, add a .cpg file that names the right one, such as 1250"
    )
    return "1252"


def _through_gdal(path: Path, request: Request, **options: str) -> Layer:
    """Read a file whose first bytes and extension leave GDAL no choice of driver."""

    def sample() -> pd.DataFrame:
        meta, _, _, fields = pyogrio.raw.read(
            path, read_geometry=False, return_fids=True, max_features=SAMPLE_ROWS, **options
        )
        return pd.DataFrame(dict(zip(meta["fields"], fields, strict=True)))

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # what matters in them is reported by row later
        info = pyogrio.read_info(path, **options)
        request.require_count(info["features"])
        header = [*info["fields"], *filter(None, [info["fid_column"]])]
        located = locate(request.columns(sample), header, request.report)
        names = {key: header[at] for key, at in located.items()}
        meta, fids, wkb, fields = pyogrio.raw.read(
            path,
            columns=list(names.values()),
            return_fids=True,
            max_features=request.row_limit,
            **options,
        )
    if wkb is None:
        raise request.report.refuse("the layer has no geometry")
    values = {info["fid_column"]: fids, **dict(zip(meta["fields"], fields, strict=True))}
    cells = {key: from_pandas(values[name]) for key, name in names.items()}
    # A Shapefile's row ids are mere positions, which change with every export.
    feature_ids = pa.array(fids) if info["fid_column"] else None
    return Layer(cells, from_wkb(wkb), meta["crs"], feature_ids, stored_count=info["features"])

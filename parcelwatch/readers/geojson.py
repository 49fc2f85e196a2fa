"""Reads GeoJSON without GDAL, which would fetch the address that a `crs` link names."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from parcelwatch.readers.cells import from_pandas
from parcelwatch.readers.delimited import MAX_COLUMNS
from parcelwatch.readers.features import Layer, Request, require_plain_crs
from parcelwatch.readers.geoparquet import fiboa_constants
from parcelwatch.readers.report import require_count, require_size

MAX_GEOJSON_BYTES = 1_000_000_000
MALFORMED = (ShapelyError, ValueError, TypeError, LookupError, AttributeError, OverflowError)
BYTE_ORDER_MARKS = b"\xef\xbb\xbf\xff\xfe\x00"


def looks_like_json(head: bytes) -> bool:
    return head.lstrip(BYTE_ORDER_MARKS + b" \t\r\n").startswith(b"{")


def read_geojson(path: Path, request: Request) -> Layer:
    report = request.report
    require_size(path.stat().st_size, MAX_GEOJSON_BYTES, report, "this GeoJSON file")
    try:
        document = json.loads(path.read_bytes(), object_hook=_with_geometry)
    except UnicodeDecodeError:
        raise report.refuse("GeoJSON must be saved as UTF-8, and this file is not") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise report.refuse(f"the JSON is broken at {place}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise report.refuse("the JSON is nested too deeply or holds an endless number") from None
    match document:
        case {"type": "Feature"}:
            features = [document]
        case {"features": list(features)}:
            features = [feature if isinstance(feature, dict) else {} for feature in features]
        case _:
            raise report.refuse("this JSON is not a GeoJSON FeatureCollection")
    if not features:
        raise report.refuse("the file holds no features")
    crs = _crs(document)
    require_plain_crs(crs or "", report)
    count = len(features)
    request.require_count(count)
    features = features[: request.row_limit]

    constants = fiboa_constants(document)
    records = [constants | _properties(feature) for feature in features]
    require_count(len(set().union(*records)), MAX_COLUMNS, "different properties", report)
    geometry = np.full(len(features), None, dtype=object)
    for at, feature in enumerate(features):
        if isinstance(feature.get("geometry"), shapely.Geometry):
            geometry[at] = feature["geometry"]
    ids = pd.Series([feature.get("id") for feature in features], dtype=object)
    return Layer(
        request.cells(pd.DataFrame(records, dtype=object)),
        geometry,
        crs,
        from_pandas(ids) if ids.notna().all() else None,
        stored_count=count,
    )


def _with_geometry(member: dict[str, Any]) -> object:
    """Converts each geometry as it is parsed; as lists, its coordinates take far more memory."""
    if "type" not in member or not ("coordinates" in member or "geometries" in member):
        return member
    try:
        if member["type"] == "GeometryCollection":
            return shapely.GeometryCollection(member["geometries"])
        with np.errstate(invalid="ignore"):
            return shape(member)
    except MALFORMED:
        return member


def _properties(feature: dict[str, Any]) -> dict[str, Any]:
    properties = feature.get("properties")
    own_id = {"id": feature["id"]} if "id" in feature else {}
    return own_id | (properties if isinstance(properties, dict) else {})


def _crs(document: dict[str, Any]) -> str | None:
    match document.get("crs"):
        case None:
            return "OGC:CRS84"
        case {"properties": {"name": str(name)}} if "+" not in name:  # PROJ strings can name files
            return name
        case {"properties": {"code": code}}:
            return f"EPSG:{code}" if str(code).isdigit() else None
    return None

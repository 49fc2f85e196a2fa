"""Reads GML and KML without GDAL, which would follow their schemas and links."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely
from pyproj import CRS
from pyproj.exceptions import CRSError

from parcelwatch.readers.delimited import MAX_COLUMNS
from parcelwatch.readers.features import Layer, Request
from parcelwatch.readers.geojson import BYTE_ORDER_MARKS
from parcelwatch.readers.report import quoted, require_count
from parcelwatch.readers.xml_geometry import GEOMETRIES, CurvedError, build_geometry
from parcelwatch.readers.xml_stream import elements

MEMBERS = ("featureMember", "featureMembers", "member")
MAX_FEATURE_TYPES = 1_000
# Rare properties cost a cell in every row, which would make a small file a vast table.
MAX_CELLS = 200_000_000


@dataclass
class _Features:
    records: list[dict[str, str]] = field(default_factory=list)
    geometry: list[shapely.Geometry | None] = field(default_factory=list)
    ids: list[str | None] = field(default_factory=list)
    crs_names: set[str | None] = field(default_factory=set)
    first_curved_row: int | None = None

    def add(
        self, feature: Element, record: dict[str, str], shapes: list[Element], frame: "_Frame"
    ) -> None:
        self.records.append(record)
        self.ids.append(feature.get("id") or feature.get("fid"))
        built = []
        for shape in shapes:
            named = (part.get("srsName") for part in shape.iter())
            name = next(filter(None, named), None)
            own = _frame(name) if name else frame
            try:
                made = build_geometry(shape, dimension=own.dimension, north_first=own.north_first)
            except CurvedError:
                self.first_curved_row = self.first_curved_row or len(self.records)
                made = None
            built.append((made, own.crs))
        # An outline goes before a label's point; a broken one must not be replaced by it.
        geometry, crs = max(built, key=lambda pair: _rank(pair[0]), default=(None, None))
        self.geometry.append(geometry)
        if built:
            self.crs_names.add(crs)

    def layer(self, request: Request) -> Layer:
        report = request.report
        if self.first_curved_row:
            raise report.refuse(
                "the outline has arcs or other curves; export it with straight segments",
                self.first_curved_row,
            )
        if len(self.crs_names) > 1:
            names = ", ".join(sorted(quoted(name or "none") for name in self.crs_names)[:5])
            raise report.refuse(f"the features are in several CRSs ({names}); export them in one")
        columns = len(set().union(*self.records))
        require_count(columns, MAX_COLUMNS, "different properties", report)
        require_count(columns * len(self.records), MAX_CELLS, "cells", report)
        return Layer(
            request.cells(pd.DataFrame(self.records, dtype=object)),
            np.array(self.geometry, dtype=object),
            next(iter(self.crs_names), None),
            pa.array(self.ids) if all(self.ids) else None,
        )


@dataclass(frozen=True)
class _Frame:
    """How to understand a list of numbers."""

    crs: str | None
    north_first: bool = False
    dimension: int = 2


def looks_like_xml(head: bytes) -> bool:
    return head.lstrip(BYTE_ORDER_MARKS + b" \t\r\n").startswith(b"<")


def read_xml(path: Path, request: Request) -> Layer:
    by_type: dict[str, _Features] = defaultdict(_Features)
    frame = _Frame(None)
    count, linked = 0, False
    for element in elements(path, _is_of_interest, request.report):
        if element.tag in ("NetworkLink", "include"):
            linked = True
        elif element.tag in ("Envelope", "Box"):
            frame = _frame(element.get("srsName", ""))
        elif element.tag in ("Exception", "ServiceException", "truncatedResponse"):
            words = quoted(" ".join("".join(element.itertext()).split()))
            raise request.report.refuse(f"the server reported a failure ({words}); download again")
        else:
            _add(by_type[element.tag], element, frame)
            count += 1
            request.require_count(count)
            require_count(len(by_type), MAX_FEATURE_TYPES, "feature types", request.report)
            sampled = request.layer in (None, element.tag) and by_type[element.tag].crs_names
            if sampled and len(by_type[element.tag].records) == request.row_limit:
                break
    layers = [name for name, features in by_type.items() if features.crs_names]
    if not layers:
        raise request.report.refuse(
            "the file only links to other files, which are not read; export the parcels themselves"
            if linked
            else "this is not a GeoPackage, GML or KML file with features that have geometry"
        )
    if linked:
        request.report.warn("the file links to other files, which are not read")
    return by_type[request.choose(layers)].layer(request)


def _is_of_interest(ancestors: list[str], name: str) -> bool:
    if ancestors and ancestors[-1] in MEMBERS:
        return name != "FeatureCollection"  # WFS nests one for each query
    return name in (
        *("Placemark", "NetworkLink", "include", "Envelope", "Box"),
        *("Exception", "ServiceException", "truncatedResponse"),
    )


def _add(features: _Features, feature: Element, frame: _Frame) -> None:
    if feature.tag == "Placemark":
        shapes = [child for child in feature if child.tag in GEOMETRIES]
        features.add(feature, _kml_properties(feature), shapes, _Frame("OGC:CRS84"))
        return
    record: dict[str, str] = {}
    shapes = []
    repeats: dict[str, int] = defaultdict(int)
    waiting = list(reversed(feature))
    while waiting:
        element = waiting.pop()
        if element.tag in GEOMETRIES and len(element):
            shapes.append(element)
        elif element.tag == "boundedBy":
            if len(element) and (name := element[0].get("srsName")):
                frame = _frame(name)
        elif len(element):
            waiting.extend(reversed(element))
        else:
            repeats[element.tag] += 1
            nth = repeats[element.tag]
            # INSPIRE gives a value from a code list as a link with a title.
            value = (element.text or "").strip() or element.get("title") or element.get("href", "")
            record[element.tag if nth == 1 else f"{element.tag}_{nth}"] = value
    features.add(feature, record, shapes, frame)


def _kml_properties(placemark: Element) -> dict[str, str]:
    own = {
        child.tag: child.text or "" for child in placemark if child.tag in ("name", "description")
    }
    typed = {data.get("name", ""): data.text or "" for data in placemark.iter("SimpleData")}
    untyped = {data.get("name", ""): data.findtext("value", "") for data in placemark.iter("Data")}
    return own | typed | untyped


def _rank(geometry: shapely.Geometry | None) -> float:
    return 1.5 if geometry is None else shapely.get_dimensions(geometry)


@lru_cache(maxsize=64)
def _frame(srs_name: str) -> _Frame:
    """Only a code is taken from the name: PROJ would open the files that a definition names."""
    name = srs_name.strip()
    if name.upper().endswith("CRS84"):
        return _Frame("OGC:CRS84")
    if zone := re.fullmatch(r"urn:adv:crs:ETRS89_UTM(3[23])", name):  # German cadastres
        return _Frame(f"EPSG:258{zone[1]}")
    # Of a compound name, the first code is the horizontal one.
    found = re.search(r"(?i)EPSG(?:\.xml#|:[\d.]{0,9}:|/[\d.]{1,9}/|:)(\d{4,6})\b", name)
    if not found:
        return _Frame(None)
    code = f"EPSG:{found[1]}"
    try:
        directions = [axis.direction for axis in CRS(code).axis_info]
    except CRSError:
        return _Frame(code)
    # The URN and /def/crs/ spellings promise the authority's axis order; older ones put x first.
    by_authority = name.lower().startswith("urn:") or "/def/crs" in name
    return _Frame(code, by_authority and directions[:2] == ["north", "east"], len(directions))

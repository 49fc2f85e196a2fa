"""Makes geometries valid, flat and geographic, or says by row why they cannot be."""

from functools import cache
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError
from shapely import GeometryType

from parcelwatch.readers import in_place
from parcelwatch.readers.places import (
    Degrees,
    likelier_swapped,
    mirrors_europe,
    near_area_of_use,
    on_land,
)
from parcelwatch.readers.report import Mask, Report, Rows, quoted, require_count

Geometries = NDArray[np.object_]

MAX_VERTICES_PER_PARCEL = 100_000
MAX_VERTICES = 200_000_000
MAX_PARCEL_SPAN_DEGREES = 2
# Countries stretch one projection well past its official area, as with a single UTM zone.
AREA_OF_USE_MARGIN_DEGREES = 12
USUAL_STRETCH_DEGREES = 4
LISTED_REPAIRS = 20
CRS_ADVICE = "give the right CRS (--crs), such as EPSG:25832"


def axis_order(given: str | None) -> str | None:
    """The `xy` or `yx` that ends a CRS such as EPSG:4326:yx."""
    ending = (given or "").strip().lower()[-3:]
    return ending[1:] if ending in (":xy", ":yx") else None


def choose_crs(declared: Any, given: str | None, report: Report) -> CRS:
    """The CRS that the user gave, or else the file's own."""
    if given is not None:
        crs = _usable_crs(given.rpartition(":")[0] if axis_order(given) else given)
        if crs is None:
            raise report.refuse(f"the CRS {quoted(given)} is unknown; {CRS_ADVICE}")
        own = _usable_crs(declared)
        if own is not None and not own.equals(crs, ignore_axis_order=True):
            report.warn(f"read as {crs.name}, as asked, though the file says {own.name}")
        return crs
    crs = _usable_crs(declared)
    if crs is None:
        problem = "names no CRS" if declared is None else f"has an unknown CRS, {quoted(declared)}"
        raise report.refuse(f"the file {problem}; {CRS_ADVICE}")
    return crs


def clean_outlines(
    geometry: Geometries, crs: CRS, rows: Rows, report: Report, axes: str | None = None
) -> Geometries:
    """Points and valid MultiPolygons in EPSG:4326, with None for each reported geometry.

    They overwrite `geometry`: a second copy of a national register takes gigabytes.
    Without `axes`, which `axis_order` gives, coordinates that look swapped are refused.
    """
    vertices = shapely.get_num_coordinates(geometry)
    require_count(int(vertices.sum()), MAX_VERTICES, "vertices", report)
    missing = shapely.is_missing(geometry)
    too_fine = vertices > MAX_VERTICES_PER_PARCEL
    report.errors(rows, missing, "the geometry is missing or broken")
    report.errors(rows, ~missing & (vertices == 0), "the geometry is empty")
    report.errors(rows, too_fine, f"the outline has more than {MAX_VERTICES_PER_PARCEL:,} vertices")
    geometry[too_fine | (vertices == 0)] = None
    if with_height := int(shapely.has_z(geometry).sum()):
        report.warn(f"the Z values of the geometries are left out ({with_height:,} in all)")
    if in_parts := int((shapely.get_num_geometries(geometry) > 1).sum()):
        report.warn(f"a multipolygon of several parts is one parcel ({in_parts:,} in all)")
    if axes == "yx":
        in_place.replace(geometry, ~missing, lambda some: shapely.transform(some, np.fliplr))
    _move_to_degrees(geometry, crs, rows, report, trust_axes=axes is not None)

    lone_point = _is(geometry, GeometryType.MULTIPOINT) & (vertices == 1)
    geometry[lone_point] = shapely.get_geometry(geometry[lone_point], 0)
    dimensions = shapely.get_dimensions(geometry)
    point = _is(geometry, GeometryType.POINT)
    report.errors(
        rows,
        (dimensions >= 0) & (dimensions < 2) & ~point,
        lambda at: f"the geometry is a {geometry[at].geom_type}; a parcel is a polygon or a point",
    )
    area = dimensions == 2
    geometry[area] = _repaired(geometry[area], rows[area], report)
    geometry[~area & ~point] = None
    single = _is(geometry, GeometryType.POLYGON)
    in_place.replace(geometry, single, lambda some: shapely.multipolygons(some[:, np.newaxis]))
    return geometry


def _usable_crs(definition: Any) -> CRS | None:
    try:
        crs = CRS.from_user_input(definition)
    except ProjError:
        return None
    # GeoPackage's placeholder for "no CRS" parses as a geographic one.
    known = (crs.is_geographic or crs.is_projected) and not crs.name.startswith("Undefined")
    return crs if known else None


def _move_to_degrees(
    geometry: Geometries, crs: CRS, rows: Rows, report: Report, *, trust_axes: bool
) -> None:
    try:
        transformer = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    except ProjError:
        raise report.refuse(f"the CRS {quoted(crs.name)} is not on Earth; {CRS_ADVICE}") from None
    present = ~shapely.is_missing(geometry)
    given_bounds = shapely.bounds(geometry)
    first_given, finite = _move(geometry, present, transformer)
    west, south, east, north = shapely.bounds(geometry).T
    possible = finite & (west >= -180) & (east <= 180) & (south >= -90) & (north <= 90)
    if crs.is_projected:
        # Degrees labelled as metres would all land within a field's length of the origin.
        if (np.abs(given_bounds[present]) <= 180).all():
            possible[:] = False
        possible &= near_area_of_use(crs, west, south, AREA_OF_USE_MARGIN_DEGREES)
    if not trust_axes:
        read = np.array([west, south])[:, possible]
        x, y = given_bounds[possible, :2].T
        _require_plain_axes(
            crs, read, np.array(transformer.transform(y, x)), rows[possible], report
        )
    if crs.is_projected and possible.any():
        _warn_if_astray(crs, west[possible], south[possible], report)

    def cause(at: int) -> str:
        x, y = first_given[at]
        return (
            f"the coordinates near ({x:.10g}, {y:.10g}) are impossible in the CRS {crs.name}; "
            f"{CRS_ADVICE}, or {_code(crs)}:yx if x and y are swapped"
        )

    report.errors(rows, present & ~possible, cause)
    with np.errstate(invalid="ignore"):
        vast = possible & (np.maximum(east - west, north - south) > MAX_PARCEL_SPAN_DEGREES)
    report.errors(
        rows,
        vast,
        f"the outline spans more than {MAX_PARCEL_SPAN_DEGREES} degrees; "
        "look for a stray vertex or a wrong CRS",
    )
    geometry[~possible | vast] = None


def _move(
    geometry: Geometries, present: Mask, transformer: Transformer
) -> tuple[NDArray[np.float64], Mask]:
    """Returns each first vertex as it was given, and whether all vertices found a place."""
    first_given, finite = np.full((len(geometry), 2), np.nan), present.copy()
    for batch in in_place.batches(present):
        given, owner = shapely.get_coordinates(geometry[batch], return_index=True)
        first_given[batch] = given[np.searchsorted(owner, np.arange(len(batch)))]
        moved = np.column_stack(transformer.transform(*given.T))
        finite[batch[owner[~np.isfinite(moved).all(axis=1)]]] = False
        geometry[batch] = shapely.set_coordinates(geometry[batch], moved)
    return first_given, finite


def _require_plain_axes(
    crs: CRS, read: Degrees, swapped: Degrees, rows: Rows, report: Report
) -> None:
    suspects = np.flatnonzero(likelier_swapped(crs, read, swapped))
    if not len(suspects):
        if len(mirrored := read[:, mirrors_europe(crs, read)].T):
            report.warn(
                f"the parcels lie near {_place(*mirrored[0])}; if they should lie near "
                f"{_place(*mirrored[0][::-1])}, give the CRS (--crs) as {_code(crs)}:yx"
            )
        return
    at = suspects[0]
    advice = f"Give the CRS (--crs) as {_code(crs)}:yx to swap them all"
    if len(suspects) < len(rows) / 2:
        advice = "Mend those rows"
    raise report.refuse(
        f"x and y may be swapped in {len(suspects):,} of {len(rows):,} parcels: this one lies at "
        f"{_place(*read[:, at])}, and swapped at {_place(*swapped[:, at])}. {advice}, "
        f"or give {_code(crs)}:xy if the first place is right",
        int(rows[at]),
    )


def _warn_if_astray(crs: CRS, longitude: Degrees, latitude: Degrees, report: Report) -> None:
    place = _place(longitude[0], latitude[0])
    if not on_land(longitude, latitude).any():
        report.warn(f"the parcels lie far from any mainland, near {place}; check the CRS")
    elif not near_area_of_use(crs, longitude, latitude, USUAL_STRETCH_DEGREES).any():
        report.warn(f"the parcels lie near {place}, where {crs.name} is unusual; check the CRS")


@cache
def _code(crs: CRS) -> str:
    return ":".join(crs.to_authority() or ["CRS"])


def _place(longitude: float, latitude: float) -> str:
    return (
        f"{abs(latitude):.2f}°{'S' if latitude < 0 else 'N'} "
        f"{abs(longitude):.2f}°{'W' if longitude < 0 else 'E'}"
    )


def _repaired(areas: Geometries, rows: Rows, report: Report) -> Geometries:
    invalid = ~shapely.is_valid(areas)
    repaired = areas.copy()
    repaired[invalid] = shapely.make_valid(areas[invalid], method="structure", keep_collapsed=False)
    for at in np.flatnonzero(_is(repaired, GeometryType.GEOMETRYCOLLECTION)):
        repaired[at] = repaired[at].buffer(0)  # the union of its polygons, without stray lines
    lost = shapely.is_empty(repaired)

    def fault(at: int) -> str:
        return shapely.is_valid_reason(areas[at]).partition("[")[0].lower()

    report.errors(rows, lost, lambda at: f"the outline encloses no area ({fault(at)})")
    report.warn_some_rows(
        rows,
        invalid & ~lost,
        lambda at: f"the outline was repaired ({fault(at)})",
        listed=LISTED_REPAIRS,
        summary="outlines were repaired",
    )
    repaired[lost] = None
    return repaired


def _is(geometry: Geometries, kind: GeometryType) -> Mask:
    return shapely.get_type_id(geometry) == kind

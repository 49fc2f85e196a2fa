"""Parses WKB, except collections nested so deeply that they would overflow GEOS's stack."""

import struct

import numpy as np
import shapely
from numpy.typing import NDArray

from parcelwatch.readers import in_place

MAX_NESTING = 8
HARMLESS_BYTES = 4_096  # a level takes 9 bytes, so these hold too few levels to do harm
POINT, LINE, POLYGON, COLLECTION = 1, 2, 3, 7
HAS_Z, HAS_M, HAS_SRID = 1 << 31, 1 << 30, 1 << 29


def from_wkb(wkb: NDArray[np.object_]) -> NDArray[np.object_]:
    """Overwrites `wkb`. None stands for a missing or broken geometry."""
    in_place.replace(wkb, np.ones(len(wkb), bool), _parsed)
    return wkb


def _parsed(wkb: NDArray[np.object_]) -> NDArray[np.object_]:
    safe = [blob is None or len(blob) <= HARMLESS_BYTES or _is_shallow(blob) for blob in wkb]
    with np.errstate(invalid="ignore"):
        return shapely.from_wkb(np.where(safe, wkb, np.array(None)), on_invalid="fix")


def _is_shallow(blob: bytes) -> bool:
    try:
        _end_of_geometry(blob, 0, MAX_NESTING)
    except (ValueError, LookupError, struct.error):
        return False
    return True


def _end_of_geometry(blob: bytes, at: int, levels: int) -> int:
    integer = struct.Struct((">I", "<I")[blob[at]])
    (code,) = integer.unpack_from(blob, at + 1)
    iso_dimensions, kind = divmod(code & 0xFFFF, 1_000)
    if not levels or not POINT <= kind <= COLLECTION:
        raise ValueError("nested too deeply, or of an unknown kind")
    has_z = bool(code & HAS_Z) or iso_dimensions in (1, 3)
    has_m = bool(code & HAS_M) or iso_dimensions in (2, 3)
    vertex_bytes = 8 * (2 + has_z + has_m)
    at += 9 if code & HAS_SRID else 5
    if kind == POINT:
        return at + vertex_bytes
    (count,) = integer.unpack_from(blob, at)
    at += 4
    if kind == LINE:
        return at + count * vertex_bytes
    for _ in range(count):
        if kind == POLYGON:
            at += 4 + integer.unpack_from(blob, at)[0] * vertex_bytes
        else:
            at = _end_of_geometry(blob, at, levels - 1)
    return at

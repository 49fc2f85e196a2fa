"""The stored form of a series: little-endian records in date order, end to end.

A day counts from 1970-01-01. A value is NDVI times 10,000, and -32768 is unknown.
"""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from parcelwatch.claims.marker_kinds import Marker
from parcelwatch.claims.series import NDVI_SCALE, Series, offsets_from_counts

if TYPE_CHECKING:  # pandas and numba would slow the web server's start
    from parcelwatch.claims.findings import TileFindings
    from parcelwatch.claims.markers import Markers

UNKNOWN = np.iinfo(np.int16).min
OBSERVATION = np.dtype([("day", "<u2"), ("ndvi", "<i2")])
BANDS = ("claimed_mean", "claimed_std", "suggested_mean", "suggested_std")
CURVE_POINT = np.dtype([*OBSERVATION.descr, *((band, "<i2") for band in BANDS)])
MARKER = np.dtype([("kind", "u1"), ("first_day", "<u2"), ("last_day", "<u2")])
MARKER_KINDS = list(Marker)  # stored by position, so new kinds go last


def pack_series(series: Series) -> Iterator[bytes]:
    return _pack(series, OBSERVATION)


def pack_curves(found: "TileFindings") -> Iterator[bytes]:
    claimed, suggested = found.claimed_band, found.suggested_band
    bands = claimed.mean, claimed.std, suggested.mean, suggested.std
    return _pack(found.series, CURVE_POINT, *bands)


def pack_markers(markers: "Markers") -> Iterator[bytes]:
    columns: list[NDArray] = [markers.kinds, markers.first_days, markers.last_days]
    return _split(np.rec.fromarrays(columns, MARKER).view(np.ndarray), markers.offsets)


def marker_bits(packed: Sequence[bytes]) -> NDArray[np.int16]:
    """For each parcel, bit n says that it has a marker of kind n."""
    counts = np.array([len(markers) // MARKER.itemsize for markers in packed], int)
    kinds = np.frombuffer(b"".join(packed), MARKER)["kind"]
    bits = np.zeros(len(counts), np.int16)
    np.bitwise_or.at(bits, np.repeat(np.arange(len(counts)), counts), np.int16(1) << kinds)
    return bits


def unpack_markers(packed: bytes | memoryview) -> list[dict[str, Marker | date]]:
    return [
        {"kind": MARKER_KINDS[kind], "first_date": _date(first), "last_date": _date(last)}
        for kind, first, last in np.frombuffer(packed, MARKER).tolist()
    ]


def unpack_series(packed: Sequence[bytes | None], layout: np.dtype = OBSERVATION) -> Series:
    present = [observations or b"" for observations in packed]
    records = np.frombuffer(b"".join(present), layout)
    offsets = offsets_from_counts([len(part) // layout.itemsize for part in present])
    values = records["ndvi"].astype(np.float32) / np.float32(NDVI_SCALE)
    return Series(offsets, records["day"].astype(np.int32), values)


def unpack_columns(packed: bytes | memoryview, layout: np.dtype) -> dict[str, list]:
    """One parcel's records as `dates` and a list per value, with None for unknown."""
    records = np.frombuffer(packed, layout)
    columns = {"dates": records["day"].astype("datetime64[D]").tolist()}
    for name in _value_names(layout):
        values = records[name].tolist()
        columns[name] = [None if value == UNKNOWN else value / NDVI_SCALE for value in values]
    return columns


def _value_names(layout: np.dtype) -> tuple[str, ...]:
    return (layout.names or ())[1:]


def _pack(series: Series, layout: np.dtype, *bands: NDArray[np.float32]) -> Iterator[bytes]:
    records = np.empty(len(series.days), layout)
    records["day"] = series.days
    for name, values in zip(_value_names(layout), (series.values, *bands), strict=True):
        records[name] = np.nan_to_num(np.rint(values * NDVI_SCALE), copy=False, nan=UNKNOWN)
    return _split(records, series.offsets)


def _split(records: np.ndarray, offsets: NDArray[np.int64]) -> Iterator[bytes]:
    return (records[start:end].tobytes() for start, end in pairwise(offsets.tolist()))


def _date(day: int) -> date:
    return date(1970, 1, 1) + timedelta(day)

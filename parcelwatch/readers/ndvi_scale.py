"""Decides for a whole file whether its NDVI is plain or multiplied by 10,000."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from parcelwatch.readers import cells
from parcelwatch.readers.report import Report, Rows

SCALE = 10_000
NODATA_CODES = (-9_999, -32_768, -32_767, 32_767, 65_535)
FLOAT_NODATA_BELOW = -1e38
# Files scaled by 100, 255 or 1,000 stay below this; even bare soil scaled by 10,000 is above it.
OTHER_SCALES_UP_TO = 1_000
MIN_SHARE_ABOVE_OTHER_SCALES = 0.1

Values = NDArray[np.float32]


def stored_values(column: pa.Array, rows: Rows, report: Report, what: str) -> Values:
    """Numbers on the file's own scale, with NaN for gaps."""
    values = cells.any_numbers(column, rows, report, what=what)
    if (np.abs(values) > 1).any():
        gap = np.isin(values, NODATA_CODES) | (values < FLOAT_NODATA_BELOW)
        values = np.where(gap, np.nan, values)
    with np.errstate(over="ignore"):  # infinity is reported as out of range
        return values.astype(np.float32)


def unscale(ndvi: Values, std: Values | None, rows: Rows, report: Report) -> None:
    """Brings both to the plain scale in place, and reports the values that do not fit."""
    scale = 1 if ndvi.min() >= -1 and ndvi.max() <= 1 else _scale(ndvi, rows, report)
    if std is not None:
        report.errors(
            rows,
            (std < 0) | (std > scale),
            lambda at: f"ndvi_std {std[at]:g} is outside 0 to {scale:,}, the scale of the NDVI",
        )
    if scale == 1:
        return
    ndvi /= scale
    if std is not None:
        if (std > 0).any() and not (std > 1).any():
            report.error("NDVI is multiplied by 10,000 but ndvi_std is not; use one scale for both")
        std /= scale
    report.warn("NDVI is read as multiplied by 10,000")


def _scale(ndvi: Values, rows: Rows, report: Report) -> int:
    size = np.abs(ndvi)
    large, fraction = size > 1, (size > 0) & (size < 1)
    if large.sum() <= fraction.sum():
        advice = "unlike most of the file; use one scale throughout, and leave gaps empty"
        report.errors(rows, large, lambda at: f"NDVI {ndvi[at]:g} is outside -1 to 1, {advice}")
        return 1
    if (size > OTHER_SCALES_UP_TO).sum() < MIN_SHARE_ABOVE_OTHER_SCALES * large.sum():
        advice = (
            "and the file's values are too small for NDVI multiplied by 10,000; "
            "convert them to -1 to 1, or remove any thousands separators"
        )
        report.errors(rows, large, lambda at: f"NDVI {ndvi[at]:g} is outside -1 to 1, {advice}")
        return 1
    most = "most of the file is multiplied by 10,000"
    report.errors(
        rows, fraction, lambda at: f"NDVI {ndvi[at]:g} looks unscaled, but {most}; use one scale"
    )
    report.errors(
        rows, size > SCALE, lambda at: f"NDVI {ndvi[at]:g} is outside -10,000 to 10,000; {most}"
    )
    return SCALE

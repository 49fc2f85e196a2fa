"""How the stored numbers of a loose raster become reflectance or NDVI."""

from dataclasses import replace
from datetime import date

import numpy as np

from parcelwatch.errors import InputError
from parcelwatch.imagery.scenes import Band
from parcelwatch.imagery.sources.layers import Layer
from parcelwatch.imagery.sources.search import (
    OFFSET_DN,
    QUANTIFICATION,
    Search,
    baseline_in,
    offset_of,
)

OFFSET_INTRODUCED = date(2022, 1, 25)
BRIGHTEST_CLOUD = 1.8  # reflectance
# With the offset still in it, next to nothing is stored below 900: that would be darker than black.
DARK_REFLECTANCE, DARK_SHARE = 0.09, 0.005
FILL_VALUES = (-9999, -32768, 32767, 65535)


def reflectance_bands(layers: dict[str, Layer], day: date, search: Search) -> dict[str, Band]:
    red = layers["red"]
    stored = red.sample()
    stored = stored[stored > 0]
    declared = red.band.scale != 1
    fractions = stored.size > 0 and np.median(stored) < 10
    scale = red.band.scale if declared else 1.0 if fractions else 1 / QUANTIFICATION
    reflectance = stored * scale
    if stored.size and np.median(reflectance) > BRIGHTEST_CLOUD:
        raise InputError(str(red.path), "most of it is saturated, brighter than any cloud")

    if search.offset_dn is not None:
        offset = search.offset_dn / QUANTIFICATION
    elif red.band.offset:
        # An offset is declared in reflectance, as GDAL defines it, or else in stored numbers.
        offset = red.band.offset * (scale if abs(red.band.offset) > 1 else 1)
    elif not stored.size:
        offset = 0.0
    else:
        dark = bool(np.mean(reflectance < DARK_REFLECTANCE) > DARK_SHARE)
        offset = _offset_dn(red, day, dark, declared or bool(fractions), search) / QUANTIFICATION
    return {
        role: replace(
            layer.band, scale=layer.band.scale if declared else scale, offset=offset, nodata=0
        )
        for role, layer in layers.items()
    }


def _offset_dn(red: Layer, day: date, dark: bool, converted: bool, search: Search) -> float:
    if dark:  # whatever its name says, the offset has been removed or was never there
        return 0
    try:
        if "BOA_ADD_OFFSET" in red.tags:
            return float(red.tags["BOA_ADD_OFFSET"])
        named = baseline_in(f"{red.path.name} {red.path.parent.name}")
        baseline = float(red.tags.get("PROCESSING_BASELINE") or named or 0)
    except ValueError as error:
        raise InputError(str(red.path), f"a tag is wrong ({error}); give --offset") from error
    if converted:
        return 0
    if baseline:
        return offset_of(baseline)
    if day >= OFFSET_INTRODUCED:
        raise InputError(
            str(red.path),
            "it does not say whether its values still hold Sentinel-2's offset; give "
            f"--offset {OFFSET_DN} if they are as ESA made them, or --offset 0 if harmonised",
        )
    search.warn(
        f"{red.path}: read without an offset, as was usual before 2022; "
        f"give --offset {OFFSET_DN} if it was reprocessed since"
    )
    return 0


def ndvi_band(layer: Layer) -> Band:
    stored = layer.sample()
    fill = next((value for value in FILL_VALUES if value in stored), None)
    band = replace(layer.band, nodata=fill)
    stored = stored[~np.isin(stored, FILL_VALUES)]
    if not stored.size:
        return band
    largest = np.percentile(np.abs(stored * band.scale + band.offset), 99)
    if largest <= 1.001:
        return band
    # Up to 255 it could as well be percent, or one of several codings in a byte.
    if band.scale == 1 and 255 < largest <= QUANTIFICATION:
        return replace(band, scale=1 / QUANTIFICATION)
    raise InputError(
        str(layer.path),
        f"band {band.index} reaches {largest:g}, which is neither NDVI nor NDVI times 10,000; "
        "declare its scale and offset in the file",
    )

"""A STAC item as a scene, with the offset that its provider's pixels really need."""

from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urljoin, urlsplit

from parcelwatch.errors import InputError
from parcelwatch.imagery.rasters import CDSE_BUCKET, WEB_SCHEMES, without_secrets
from parcelwatch.imagery.scenes import Band, Scene
from parcelwatch.imagery.sources.safe import DRIVERS
from parcelwatch.imagery.sources.search import (
    COLOURS,
    QUANTIFICATION,
    Search,
    baseline_in,
    fingerprinted,
    offset_of,
    solar_day,
)

Json = dict[str, Any]
ASSET_KEYS = {role: (role, band, f"{band}_10m") for role, band in COLOURS.items()} | {
    "mask": ("scl", "SCL", "SCL_20m")
}


def resolve(href: str, base: str) -> str:
    """A link as an address. Only a file on this machine may name another such file."""
    address = urljoin(base, href)
    is_local = not base.startswith(WEB_SCHEMES) and address.startswith("/")
    if address.startswith(WEB_SCHEMES) or (is_local and not address.startswith("/vsi")):
        return address
    if address.startswith(CDSE_BUCKET) and ".." not in address:
        return address
    raise InputError(without_secrets(base), f"the link {without_secrets(href)!r} is not allowed")


def item_scenes(item: Json, base: str, search: Search) -> list[Scene]:
    try:
        return _scenes(item, base, search)
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        cause = f"an item is not valid STAC ({error!r})"
        raise InputError(without_secrets(base), cause) from error


def _scenes(item: Json, base: str, search: Search) -> list[Scene]:
    properties, assets = item["properties"], item["assets"]
    sensed = datetime.fromisoformat(properties.get("datetime") or properties["start_datetime"])
    sensed = sensed.replace(tzinfo=sensed.tzinfo or UTC)
    box = item.get("bbox") or search.bounds
    half = len(box) // 2  # a box may have heights
    day = solar_day(sensed, box[0])
    if not (search.wants_day(day) and search.wants_place((*box[:2], *box[half : half + 2]))):
        return []

    baseline = _baseline(item)
    bands = {}
    for role, keys in ASSET_KEYS.items():
        if asset := next((assets[key] for key in keys if key in assets), None):
            address = resolve(asset["href"], base)
            suffix = PurePosixPath(urlsplit(address).path).suffix.lower()
            driver = DRIVERS.get(".jp2" if "jp2" in asset.get("type", "") else suffix, "GTiff")
            if role == "mask":
                bands[role] = Band(address, driver)
            else:
                bands[role] = Band(address, driver, 1, *_scaling(item, asset, baseline, search), 0)
        elif role not in ("green", "blue"):
            raise InputError(item["id"], f"the item has no asset named {' or '.join(keys)}")
    scene = Scene(
        str(item["id"]),
        day,
        sensed,
        baseline or 0.0,
        red=bands["red"],
        nir=bands["nir"],
        mask=bands["mask"],
        green=bands.get("green"),
        blue=bands.get("blue"),
    )
    files = [Path(band.address) for band in bands.values() if band.address.startswith("/")]
    return [fingerprinted(scene, files) if files else scene]


def _baseline(item: Json) -> float | None:
    properties = item["properties"]
    if stated := properties.get("s2:processing_baseline") or properties.get("processing:version"):
        return float(stated)
    product = properties.get("s2:product_uri") or properties.get("sentinel:product_id")
    return baseline_in(product or item["id"])


def _scaling(
    item: Json, asset: Json, baseline: float | None, search: Search
) -> tuple[float, float]:
    properties = item["properties"]
    declared = (asset.get("raster:bands") or asset.get("bands") or [{}])[0] | asset
    scale = float(declared.get("scale") or declared.get("raster:scale") or 1 / QUANTIFICATION)
    offset = declared.get("offset", declared.get("raster:offset"))
    if search.offset_dn is not None:
        return scale, search.offset_dn / QUANTIFICATION
    # Earth Search declares the offset even where it has already removed it from the pixels.
    if properties.get("earthsearch:boa_offset_applied") or properties.get(
        "sentinel:boa_offset_applied"
    ):
        return scale, 0.0
    if offset is not None:
        return scale, float(offset)
    if baseline is None:
        raise InputError(
            item["id"], "the item states no baseline or offset; give --offset -1000 or --offset 0"
        )
    return scale, offset_of(baseline) / QUANTIFICATION

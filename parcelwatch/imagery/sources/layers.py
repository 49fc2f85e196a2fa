"""Describes each layer of a loose raster file."""

import re
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parcelwatch.errors import InputError
from parcelwatch.imagery.rasters import open_band
from parcelwatch.imagery.scenes import Band, Bounds
from parcelwatch.imagery.sources.labels import MASKS, role_of, roles_in, time_in
from parcelwatch.imagery.sources.safe import DRIVERS, require_whole
from parcelwatch.imagery.sources.search import footprint

SAMPLE_SIDE = 256
NAME_TAGS = ("DESCRIPTION", "NAME", "LONG_NAME", "BANDNAME", "BAND_NAME", "COMMON_NAME")
TIME_TAG = re.compile(r"(ACQUISITION|SENSING|PRODUCT_START|START)?_?(DATE_?TIME|DATE|TIME(STAMP)?)")


@dataclass(frozen=True)
class Layer:
    path: Path
    band: Band  # with the scale and offset that the file declares
    role: str | None
    time: date | None
    box: Bounds
    tags: dict[str, str]

    def sample(self) -> NDArray[np.float64]:
        """Stored values from all over the layer, without those that it declares missing."""
        with open_band(self.band) as dataset:
            shape = min(dataset.height, SAMPLE_SIDE), min(dataset.width, SAMPLE_SIDE)
            values = dataset.read(self.band.index, out_shape=shape, masked=True).compressed()
        return values[np.isfinite(values)].astype(np.float64)


def read_layers(path: Path, given_roles: dict[int, str]) -> list[Layer]:
    if path.suffix.lower() not in DRIVERS or not path.is_file():
        raise InputError(str(path), "there is no such GeoTIFF")
    require_whole(path)
    file = Band(str(path), DRIVERS[path.suffix.lower()])
    layers = []
    with open_band(file) as dataset:
        box, file_tags = footprint(dataset), _upper(dataset.tags())
        listed = roles_in(path.stem)
        # TIFFTAG_DATETIME is left out: it tells when the file was written.
        file_time = time_in([*_times(file_tags), path.stem, *_dated_folders(path)])
        declared = zip(dataset.descriptions, dataset.scales, dataset.offsets, strict=True)
        for index, (description, scale, offset) in enumerate(declared, 1):
            tags = _upper(dataset.tags(index))
            names = [description or "", *(tags.get(tag, "") for tag in NAME_TAGS)]
            own_time = time_in([*names, *_times(tags)])
            role = next(filter(None, map(role_of, names)), None)
            if role is None and len(listed) == dataset.count > 1 and not own_time:
                role = listed[index - 1]
            elif role is None:
                role = role_of(path.stem)
            band = replace(file, index=index, scale=scale, offset=offset)
            layers.append(Layer(path, band, role, own_time or file_time, box, file_tags | tags))
    return _with_roles(layers, given_roles) if given_roles else layers


def _with_roles(layers: list[Layer], given: dict[int, str]) -> list[Layer]:
    if all(layer.role in MASKS for layer in layers):
        return layers
    if list(given.values()) == ["ndvi"] and len({layer.time for layer in layers}) > 1:
        return [replace(layer, role="ndvi") for layer in layers]
    if max(given) <= len(layers):
        return [replace(layer, role=given.get(layer.band.index)) for layer in layers]
    if len(layers) > 1:
        cause = f"--bands names band {max(given)}, but the file has {len(layers)}"
        raise InputError(str(layers[0].path), cause)
    return layers


def _upper(tags: dict[str, str]) -> dict[str, str]:
    return {name.upper(): value for name, value in tags.items()}


def _times(tags: dict[str, str]) -> list[str]:
    return [value for name, value in tags.items() if TIME_TAG.fullmatch(name)]


def _dated_folders(path: Path) -> list[str]:
    """A folder dates its files only if named for a day or a product, unlike `export_20240501`."""
    name = path.parent.name
    return [name] if re.match(r"S2[A-D]_|[-_\dT]+$", name) else []

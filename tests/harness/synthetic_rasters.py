"""Small synthetic rasters, all in one place in UTM zone 31N."""

import numpy as np
import rasterio
from rasterio.transform import from_origin

from parcelwatch.imagery.rasters import open_band

BOUNDS = (3.0, 43.0, 4.0, 44.0)


def write_raster(path, *values, names=None, dtype="uint16", side=32, tags=None, **declared):
    """One band for each of `values`, which is a number or an array."""
    path.parent.mkdir(parents=True, exist_ok=True)
    profile = {"width": side, "height": side, "count": len(values), "dtype": dtype}
    if path.suffix == ".jp2":
        profile |= {"driver": "JP2OpenJPEG", "reversible": True, "quality": 100}
    place = {"crs": "EPSG:32631", "transform": from_origin(523560, 4832780, 10, 10)}
    with rasterio.open(path, "w", **profile, **place) as dataset:
        dataset.write(np.stack([np.broadcast_to(v, (side, side)) for v in values]).astype(dtype))
        dataset.update_tags(**tags or {})
        if names:
            dataset.descriptions = names
        for name, value in declared.items():
            setattr(dataset, name, value)
    return path


def last_value(band):
    with open_band(band) as dataset:
        return float(dataset.read(band.index)[-1, -1]) * band.scale + band.offset


def ndvi_of(scene):
    if scene.ndvi:
        return round(last_value(scene.ndvi), 4)
    red, nir = last_value(scene.red), last_value(scene.nir)
    return round((nir - red) / (nir + red), 4)

"""Finds the scenes of a folder, a file or a STAC catalogue."""

import os
import warnings
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path

from parcelwatch.errors import InputError
from parcelwatch.imagery.rasters import WEB_SCHEMES
from parcelwatch.imagery.scenes import Bounds, Scene
from parcelwatch.imagery.sources import safe
from parcelwatch.imagery.sources.search import Search
from parcelwatch.imagery.sources.stac import stac_scenes
from parcelwatch.imagery.sources.stacks import stack_scenes


def find_scenes(
    source: str,
    *,
    bounds: Bounds,
    start: date | None = None,
    end: date | None = None,
    collection: str | None = None,
    mask: str | None = None,
    bands: str | None = None,
    day: date | None = None,
    offset: int | None = None,
    warn: Callable[[str], None] = warnings.warn,
) -> list[Scene]:
    """The scenes that touch `bounds` from `start` to `end`, both included, in order of day.

    `mask`, `bands`, `day` and `offset` settle what a raster does not say itself.
    """
    search = Search(bounds, start, end, warn, offset)
    if source.startswith(WEB_SCHEMES):
        return search.conclude(stac_scenes(source, collection, search))
    root = Path(source).expanduser().absolute()
    if not root.exists():
        raise InputError(source, "there is no such file or folder")
    if root.suffix.lower() in (".json", ".geojson"):
        return search.conclude(stac_scenes(str(root), collection, search))

    scenes, rasters = [], []
    for path in _candidates(root.parent if root.name == safe.METADATA else root):
        with search.attempt(path):
            if path.is_dir():
                scenes += safe.folder_scenes(path, search)
            elif path.suffix.lower() == ".zip":
                scenes += safe.zip_scenes(path, search)
            elif path.suffix.lower() in safe.DRIVERS:
                rasters.append(path)
    scenes += stack_scenes(rasters, search, mask=mask, bands=bands, day=day)
    if root.is_file() and not (scenes or search.failures or search.passed_over):
        raise InputError(source, "it is not a Sentinel-2 product, a GeoTIFF or a STAC file")
    return search.conclude(scenes)


def _candidates(root: Path) -> Iterator[Path]:
    """Product folders, and the files outside them."""
    if root.is_file():
        yield root
    for folder, subfolders, files in os.walk(root):
        if safe.is_product(Path(folder)):
            subfolders.clear()
            yield Path(folder)
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        linked = (Path(folder, name) for name in subfolders if Path(folder, name).is_symlink())
        yield from filter(safe.is_product, linked)
        yield from (Path(folder, name) for name in sorted(files) if not name.startswith("."))

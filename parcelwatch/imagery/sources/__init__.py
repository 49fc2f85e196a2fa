"""Finds the scenes of a folder, a file or a STAC catalogue."""

import warnings
from collections.abc import Callable
from datetime import date
from pathlib import Path

from parcelwatch.imagery.scenes import Bounds, Scene
from parcelwatch.imagery.sources import safe
from parcelwatch.imagery.sources.search import Search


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
    search = Search(bounds, start, end, warn, offset)
    root = Path(source).resolve()
    scenes = []
    for folder in filter(safe.is_product, [root, *root.rglob("*.SAFE")]):
        with search.attempt(folder):
            scenes += safe.folder_scenes(folder, search)
    return search.conclude(scenes)

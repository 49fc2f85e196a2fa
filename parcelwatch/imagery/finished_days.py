"""Keeps each finished day on disk, so that an interrupted extraction goes on where it stopped."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np
import shapely

from parcelwatch.imagery.extraction import Observations
from parcelwatch.imagery.grids import Outlines
from parcelwatch.imagery.scenes import Band, Scene


class FinishedDays:
    """A day is reused only for the same outlines, settings, scenes and files."""

    def __init__(self, folder: Path, outlines: Outlines, settings: object) -> None:
        self._folder = folder
        self._inputs = hashlib.sha256(repr(settings).encode())
        for outline in shapely.to_wkb(outlines):
            self._inputs.update(outline)
        folder.mkdir(exist_ok=True)

    def path(self, scenes: Sequence[Scene]) -> Path:
        key = self._inputs.copy()
        for scene in scenes:
            key.update(json.dumps(scene.to_json()).encode())
            for band in filter(None, (scene.red, scene.nir, scene.ndvi, scene.mask)):
                key.update(_version(band).encode())
        return self._folder / f"{scenes[0].day}-{key.hexdigest()[:32]}.npz"


def save_day(path: Path, found: Observations, warnings: list[str]) -> None:
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        np.savez(file, warnings=np.array(warnings, str), **asdict(found))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def load_day(path: Path) -> tuple[Observations, list[str]]:
    with np.load(path) as stored:
        found = Observations(**{field.name: stored[field.name] for field in fields(Observations)})
        return found, stored["warnings"].tolist()


def _version(band: Band) -> str:
    """The size and time of the band's file or archive; nothing for a remote one."""
    if "://" in band.address:
        return ""
    inner = Path(re.sub(r"^/vsizip/|[{}]", "", band.address))
    for path in (Path(band.address), inner, *inner.parents):
        if path.is_file():
            return f"{path.stat().st_size} {path.stat().st_mtime_ns}"
    return ""

"""What is looked for, and what all kinds of source have in common."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import rasterio
from rasterio.warp import transform_bounds

from parcelwatch.errors import InputError
from parcelwatch.imagery.scenes import Bounds, Scene

QUANTIFICATION = 10_000
FIRST_BASELINE_WITH_OFFSET = 4.0
OFFSET_DN = -1000
COLOURS = {"red": "B04", "nir": "B08", "green": "B03", "blue": "B02"}


@dataclass
class Search:
    bounds: Bounds
    start: date | None
    end: date | None
    warn: Callable[[str], None]
    offset_dn: int | None = None
    failures: list[InputError] = field(default_factory=list)
    passed_over: int = 0  # products of another place or time

    def wants_day(self, day: date) -> bool:
        wanted = (self.start or date.min) <= day <= (self.end or date.max)
        self.passed_over += not wanted
        return wanted

    def wants_place(self, box: Bounds) -> bool:
        west, south, east, north = self.bounds
        after_west, before_east = east >= box[0], west <= box[2]
        crosses_antimeridian = box[0] > box[2]
        across = after_west or before_east if crosses_antimeridian else after_west and before_east
        wanted = across and north >= box[1] and south <= box[3]
        self.passed_over += not wanted
        return wanted

    @contextmanager
    def attempt(self, name: object) -> Iterator[None]:
        """One bad product must not stop the others."""
        try:
            yield
        except InputError as error:
            self.failures.append(error)
        except OSError as error:
            self.failures.append(InputError(str(name), f"cannot be read: {error.strerror}"))

    def conclude(self, scenes: list[Scene]) -> list[Scene]:
        """Bad products are warnings beside good ones, and an error if there is nothing else."""
        failures = list({str(error): error for error in self.failures}.values())
        if failures and not scenes and not self.passed_over:
            raise failures[0]
        for error in failures:
            self.warn(f"skipped {error}")
        return sorted(scenes, key=lambda scene: (scene.day, scene.id))


def solar_day(sensed: datetime, longitude: float) -> date:
    return (sensed.astimezone(UTC) + timedelta(hours=longitude / 15)).date()


def baseline_in(product_name: str) -> float | None:
    found = re.search(r"_N(\d{4})_", product_name)
    return int(found[1]) / 100 if found else None


def offset_of(baseline: float) -> int:
    return OFFSET_DN if baseline >= FIRST_BASELINE_WITH_OFFSET else 0


def footprint(dataset: rasterio.DatasetReader) -> Bounds:
    if not dataset.crs or not (dataset.crs.is_projected or dataset.crs.is_geographic):
        raise InputError(dataset.name, "it has no coordinate system, so its place is unknown")
    return transform_bounds(dataset.crs, "EPSG:4326", *dataset.bounds)


def fingerprinted(scene: Scene, files: Iterable[Path]) -> Scene:
    """Gives the scene an id that changes when a file is replaced, or is read in another way."""
    states = sorted((state.st_size, state.st_mtime_ns) for state in map(Path.stat, set(files)))
    digest = hashlib.sha256(repr((scene, states)).encode()).hexdigest()
    return replace(scene, id=f"{scene.id}@{digest[:12]}")

"""One observation for each parcel from the scenes of a day."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from parcelwatch.imagery.footprints import Footprints, rasterise
from parcelwatch.imagery.grids import Floats, Grid, Outlines, Rows
from parcelwatch.imagery.layers import LAND_CLASSES, Quantity
from parcelwatch.imagery.scanlines import (
    COUNT,
    NEGATIVE,
    SQUARES,
    SUM,
    TOO_BRIGHT,
    TOTALS,
    WITH_DATA,
)
from parcelwatch.imagery.scenes import Scene
from parcelwatch.imagery.seams import Share, join

CACHE_BYTES = 300_000_000
CACHED_GRIDS = 256
SEAM_BATCH_PIXELS = 2_000_000
SUSPECT_SHARE = 0.1
MIN_SUSPECT_PIXELS = 10
ONE_PASS = timedelta(minutes=5)  # neighbouring orbits of two satellites are 10 minutes apart


@dataclass(frozen=True)
class Observations:
    rows: Rows  # sorted positions in the outlines
    ndvi: NDArray[np.float32]
    ndvi_std: NDArray[np.float32]
    pixels: NDArray[np.int32]
    scene: Rows  # the position of the scene that gave most of the pixels
    too_small: Rows  # within a scene, but with no pixel to measure in any weather


class Extractor:
    """Measures outlines in EPSG:4326. With no `buffer_m`, border pixels are left out."""

    def __init__(
        self,
        outlines: Outlines,
        buffer_m: float | None = None,
        keep_classes: Sequence[int] = LAND_CLASSES,
    ) -> None:
        if buffer_m is not None and not 0 <= buffer_m < np.inf:
            raise ValueError("buffer_m must be 0 or more")
        self._outlines = np.asarray(outlines, object)
        self._boxes = shapely.bounds(self._outlines)
        self._buffer_m = buffer_m
        self._keep_classes = tuple(keep_classes)
        self._cache: dict[Grid, Footprints] = {}

    def observe(
        self, scenes: Sequence[Scene], warn: Callable[[str], None] = warnings.warn
    ) -> Observations:
        """An unreadable scene raises `InputError`; a suspect one is skipped with a warning."""
        quantities = [Quantity.ndvi(scene, self._keep_classes) for scene in scenes]
        grids = [quantity.grid() for quantity in quantities]
        within, has_pixels = np.zeros((2, len(self._outlines)), np.bool_)
        # One entry for each parcel and scene with data: its row, scene and wholeness, and totals.
        entries, sums = [np.empty((0, 3), np.int64)], [np.empty((0, TOTALS))]
        for at, scene in enumerate(scenes):
            footprints = self._footprints(grids[at])
            within[footprints.rows[footprints.within]] = True
            has_pixels[footprints.rows[footprints.pixels > 0]] = True
            totals = quantities[at].totals(footprints.cells, len(footprints.rows))
            if fault := _fault(totals):
                warn(f"{scene.id}: the scene is skipped, because {fault}")
                continue
            whole = footprints.within & (totals[:, WITH_DATA] == footprints.pixels)
            seen = totals[:, WITH_DATA] > 0
            entries.append(np.column_stack([footprints.rows, np.full(len(seen), at), whole])[seen])
            sums.append(totals[seen])

        rows, sources, whole = np.concatenate(entries).T
        totals = np.concatenate(sums)
        order = _best_first(scenes, rows, sources, whole == 1, totals[:, COUNT])
        rows, sources, whole, totals = rows[order], sources[order], whole[order], totals[order]
        _, best, parcel, rivals = np.unique(
            rows, return_index=True, return_inverse=True, return_counts=True
        )
        is_split = ((whole[best] == 0) & (rivals > 1))[parcel]
        totals[~is_split & (best[parcel] != np.arange(len(rows)))] = 0
        batches = np.cumsum(totals[:, WITH_DATA] * is_split)[best][parcel] // SEAM_BATCH_PIXELS
        for batch in np.unique(batches[is_split]):
            members = np.flatnonzero(is_split & (batches == batch))
            groups = {at: members[sources[members] == at] for at in np.unique(sources[members])}
            shares = [
                Share.read(quantities[at], self._footprints(grids[at]), rows[group], ranks=group)
                for at, group in groups.items()
            ]
            for group, joined in zip(groups.values(), join(shares), strict=True):
                totals[group] = joined

        count, total, squares = (
            np.bincount(parcel, totals[:, column]) for column in (COUNT, SUM, SQUARES)
        )
        mean = total / count
        return Observations(
            rows=rows[best],
            ndvi=np.clip(mean, -1, 1).astype(np.float32),
            ndvi_std=np.sqrt(np.maximum(squares / count - mean**2, 0)).astype(np.float32),
            pixels=count.astype(np.int32),
            scene=sources[np.lexsort((-totals[:, COUNT], rows))[best]],
            too_small=np.flatnonzero(within & ~has_pixels),
        )

    def _footprints(self, grid: Grid) -> Footprints:
        """The grids that were used longest ago make room."""
        cache = self._cache
        cache[grid] = found = cache.pop(grid, None) or rasterise(
            self._outlines, grid.near(self._boxes), grid, self._buffer_m
        )
        while len(cache) > CACHED_GRIDS or (
            len(cache) > 1 and sum(kept.size_bytes for kept in cache.values()) > CACHE_BYTES
        ):
            del cache[next(iter(cache))]
        return found


def _fault(totals: Floats) -> str | None:
    usable, negative, too_bright = (totals[:, at].sum() for at in (COUNT, NEGATIVE, TOO_BRIGHT))
    clear = usable + negative + too_bright
    most = max(SUSPECT_SHARE * clear, MIN_SUSPECT_PIXELS)
    if negative > most:
        return (
            f"{negative / clear:.0%} of its clear pixels have negative reflectance. "
            "If its offset was already applied, give --offset 0"
        )
    if too_bright > max(most, usable):
        return f"{too_bright / clear:.0%} of its clear pixels hold impossible values"
    return None


def _best_first(
    scenes: Sequence[Scene], rows: Rows, sources: Rows, whole: NDArray[np.bool_], counts: Floats
) -> Rows:
    """The usable entries by row, then newest baseline, then most pixels."""
    baselines = np.array([scene.baseline for scene in scenes])[sources]
    usable = counts > 0
    if len({scene.baseline for scene in scenes}) > 1:
        # Cloud that a reprocessing found must not come back through the older product.
        passes = np.array([_pass_of(scene, scenes) for scene in scenes])[sources]
        complete = pd.Series(np.where(whole, baselines, -np.inf))
        usable &= baselines >= complete.groupby([rows, passes]).transform("max").to_numpy()
    order = np.lexsort((~whole, -counts, -baselines, rows))
    return order[usable[order]]


def _pass_of(scene: Scene, scenes: Sequence[Scene]) -> int:
    """The position of the first scene that is known to be of the same pass."""
    for at, other in enumerate(scenes):
        if other is scene or (
            scene.sensed
            and other.sensed
            and abs(scene.sensed.timestamp() - other.sensed.timestamp()) < ONE_PASS.total_seconds()
        ):
            return at
    raise ValueError("the scene is not among the scenes")

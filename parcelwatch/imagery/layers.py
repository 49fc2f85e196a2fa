"""Reads the windows of a scene that hold parcels, and sums them on all cores."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from rasterio.errors import RasterioError
from rasterio.windows import Window

from parcelwatch.claims.chunks import for_each_chunk
from parcelwatch.errors import InputError
from parcelwatch.imagery.footprints import Cell
from parcelwatch.imagery.grids import Floats, Grid, Rows
from parcelwatch.imagery.rasters import open_band, without_secrets
from parcelwatch.imagery.scanlines import CLEAR, HIDDEN, NO_DATA, TOTALS, sum_runs
from parcelwatch.imagery.scenes import Band, MaskKind, Scene

MAX_REFLECTANCE = 2.0  # above sunlit snow; only fill values and saturation pass it
MAX_NDVI = 1 + 1e-6
LAND_CLASSES = (4, 5)  # vegetation and bare soil


@dataclass(frozen=True)
class Layer:
    """An open band."""

    band: Band
    dataset: Any
    grid: Grid

    @property
    def name(self) -> str:
        return without_secrets(self.band.address)

    @property
    def voids(self) -> list[float]:
        """The two stored values that mean no data; NaN stands for none."""
        stored = np.dtype(self.dataset.dtypes[self.band.index - 1])
        rounded = stored.type if stored.kind == "f" else float
        given = self.band.nodata, self.dataset.nodatavals[self.band.index - 1]
        return [np.nan if void is None else float(rounded(void)) for void in given]

    def read(self, left: int, top: int, width: int, height: int) -> NDArray[Any]:
        try:
            return np.asarray(
                self.dataset.read(self.band.index, window=Window(left, top, width, height))
            )
        except RasterioError as error:
            # Several bands are open, and only here is it known which one failed.
            cause = without_secrets(str(error.__cause__ or error))
            raise InputError(self.name, f"cannot be read: {cause}") from None

    def nearest(self, x: Floats, y: Floats) -> tuple[NDArray[Any], Rows, Rows]:
        """A window, and its line for each y and column for each x; -1 beyond the raster."""
        columns, lines = self.grid.to_pixels(x, y)
        left, width, at_x = _stretch(columns, self.grid.width)
        top, height, at_y = _stretch(lines, self.grid.height)
        return self.read(left, top, width, height), at_y, at_x


def _stretch(places: Floats, size: int) -> tuple[int, int, Rows]:
    pixels = np.floor(places).astype(np.int64)
    first, last = np.clip([pixels.min(), pixels.max()], 0, size - 1).tolist()
    return first, last + 1 - first, np.where((pixels >= 0) & (pixels < size), pixels - first, -1)


@contextmanager
def open_layers(bands: Sequence[Band | None]) -> Iterator[list[Layer | None]]:
    """Bands of one file share its dataset, so that each block is decoded once."""
    with ExitStack() as stack:
        datasets: dict[str, Any] = {}
        layers: dict[Band | None, Layer] = {}
        for band in filter(None, bands):
            if band.address not in datasets:
                datasets[band.address] = stack.enter_context(open_band(band))
            dataset = datasets[band.address]
            layers[band] = layer = Layer(band, dataset, Grid.of(dataset, band.address))
            if not 1 <= band.index <= dataset.count:
                raise InputError(layer.name, f"the raster has no band {band.index}")
        yield [layers.get(band) for band in bands]


@dataclass(frozen=True)
class Quantity:
    """What is measured: the NDVI of `band` and `nir`, or without `nir`, `band` itself."""

    band: Band
    limit: float
    nir: Band | None = None
    mask: Band | None = None
    mask_kind: MaskKind = MaskKind.CLASSES
    keep_classes: Sequence[int] = LAND_CLASSES

    @classmethod
    def ndvi(cls, scene: Scene, keep_classes: Sequence[int] = LAND_CLASSES) -> "Quantity":
        masking = scene.mask, scene.mask_kind, keep_classes
        if scene.red and scene.nir:
            # Unscaled bands may be in any unit.
            limit = MAX_REFLECTANCE if scene.red.scale != 1 else float(np.finfo(np.float32).max)
            return cls(scene.red, limit, scene.nir, *masking)
        if not scene.ndvi:
            raise InputError(scene.id, "the scene has neither red and NIR nor NDVI")
        return cls(scene.ndvi, MAX_NDVI, None, *masking)

    def grid(self) -> Grid:
        with open_band(self.band) as dataset:
            return Grid.of(dataset, self.band.address)

    def totals(self, cells: Sequence[Cell], owner_count: int) -> Floats:
        """The sums of `sum_runs` for each owner."""
        threads = min(numba.config.NUMBA_NUM_THREADS, len(cells))  # type: ignore[attr-defined]
        waiting: SimpleQueue[int | None] = SimpleQueue()
        for position in [*range(len(cells)), *[None] * threads]:
            waiting.put(position)
        parts: dict[int, Floats] = {}

        def work(_: Rows) -> None:
            # A dataset must stay with one thread.
            with open_layers([self.band, self.nir, self.mask]) as layers:
                for at in iter(waiting.get, None):
                    assert at is not None
                    parts[at] = self._sum(cells[at], *layers)

        for_each_chunk(work, np.arange(threads), chunk_size=1)
        totals = np.zeros((owner_count, TOTALS))
        for at, cell in enumerate(cells):
            totals[cell.owners] += parts[at]
        return totals

    def states(
        self, mask: Layer | None, x: Floats, y: Floats
    ) -> tuple[NDArray[np.uint8], Rows, Rows]:
        """What the mask says, with the line for each y and the column for each x."""
        if not mask:
            everywhere = np.full((1, 1), CLEAR, np.uint8)
            return everywhere, np.zeros(len(y), np.int64), np.zeros(len(x), np.int64)
        values, lines, columns = mask.nearest(x, y)
        states = np.full((values.shape[0] + 1, values.shape[1] + 1), NO_DATA, np.uint8)
        if self.mask_kind == MaskKind.CLOUD:
            states[:-1, :-1] = (values == 0).view(np.uint8) + HIDDEN
        else:
            states[:-1, :-1] = values != 0
            for kept in set(self.keep_classes) - {0}:
                states[:-1, :-1] += (values == kept).view(np.uint8)
        # -1 becomes the spare line or column, which has no data.
        return states, lines % states.shape[0], columns % states.shape[1]

    def _sum(self, cell: Cell, *layers: Layer | None) -> Floats:
        first, nir, mask = layers
        assert first
        if nir and nir.grid != first.grid:
            raise InputError(nir.name, "red and NIR lie on different grids")
        if mask and mask.dataset.crs != first.dataset.crs:
            raise InputError(mask.name, "the mask has another CRS than its scene")
        window = cell.left, cell.top, cell.width, cell.height
        values = first.read(*window)
        coding = [[of.band.scale, of.band.offset, *of.voids] for of in (first, nir or first)]
        centres = first.grid.to_map(
            cell.left + 0.5 + np.arange(cell.width), cell.top + 0.5 + np.arange(cell.height)
        )
        return sum_runs(
            cell.runs,
            cell.starts,
            values,
            nir.read(*window) if nir else values,
            np.array(coding, np.float64),
            nir is not None,
            self.limit,
            *self.states(mask, *centres),
        )

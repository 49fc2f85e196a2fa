"""What is asked of the reader of a register format, and what it gives back."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from parcelwatch.errors import InputError
from parcelwatch.readers.columns import Column
from parcelwatch.readers.report import Report, quoted, require_count
from parcelwatch.readers.tables import frame_cells

SAMPLE_ROWS = 1_000
PATH_IN_CRS = re.compile(
    r"""(^|["'=,@])\s{0,99}[.~]?/|\.\./|(grids|init|file|model)\s*=\s*\S{0,99}/"""
)

Wanted = Sequence[Column] | Callable[[pd.DataFrame], Sequence[Column]]


@dataclass(frozen=True)
class Layer:
    cells: dict[str, pa.Array]  # by `Column.key`
    geometry: NDArray[np.object_]  # x first; None where it is missing or cannot be read
    crs: Any  # anything that pyproj reads; None where the file names none
    feature_ids: pa.Array | None = None  # the file's own, where it keeps them
    rows: NDArray[np.int32] | None = None  # a table's row numbers; features count from 1
    stored_count: int | None = None  # of all features, where a sample already tells it


@dataclass
class Request:
    wanted: Wanted
    report: Report
    layer: str | None  # as asked, until `choose` settles it
    scratch: Path
    max_features: int
    sample_only: bool = False
    layers: list[str] = field(default_factory=list)  # as offered to `choose`

    @property
    def row_limit(self) -> int | None:
        return SAMPLE_ROWS if self.sample_only else None

    def columns(self, sample: Callable[[], pd.DataFrame]) -> Sequence[Column]:
        return self.wanted(sample()) if callable(self.wanted) else self.wanted

    def cells(self, frame: pd.DataFrame) -> dict[str, pa.Array]:
        return frame_cells(frame, self.columns(lambda: frame.head(SAMPLE_ROWS)), self.report)

    def require_count(self, features: int) -> None:
        require_count(features, self.max_features, "features", self.report)

    def choose(self, layers: list[str], is_filled: Callable[[str], bool] = bool) -> str:
        """The layer that was asked for, or else the only one with features."""
        if not layers:
            raise self.report.refuse("the file has no layer with geometry")
        if self.layer is None:
            filled = list(filter(is_filled, layers)) or layers[:1]
            if len(filled) > 1 and not self.sample_only:
                raise self._ask_for_layer("there are several layers", filled)
            self.layer = filled[0]
        elif self.layer not in layers:
            problem = f"there is no layer {quoted(self.layer)}"
            raise self._ask_for_layer(problem, layers)
        self.layers = layers
        return self.layer

    def _ask_for_layer(self, problem: str, layers: list[str]) -> InputError:
        listed = ", ".join(map(quoted, layers))
        return self.report.refuse(f"{problem}; choose one of {listed} with --layer")


def require_plain_crs(definition: str, report: Report) -> None:
    """PROJ opens the grid files that a definition names."""
    if PATH_IN_CRS.search(definition):
        raise report.refuse("the file's CRS names another file; export it with an EPSG code")

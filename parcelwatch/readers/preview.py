"""A first look at a register, so that a user can choose its layer, columns and CRS."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from parcelwatch.errors import InputError
from parcelwatch.readers.candidates import crop_candidates, id_candidates
from parcelwatch.readers.cells import MAX_LABEL_CHARACTERS, from_pandas, texts
from parcelwatch.readers.columns import Column
from parcelwatch.readers.features import SAMPLE_ROWS, Layer
from parcelwatch.readers.layers import sample_layer
from parcelwatch.readers.outlines import axis_order, choose_crs, clean_outlines
from parcelwatch.readers.report import Report

SHOWN_ROWS = 10
SHOWN_OUTLINES = 200


@dataclass(frozen=True)
class Preview:
    layers: list[str]  # empty in a format without layers
    layer: str | None
    columns: list[str]
    rows: list[list[str]]
    feature_count: int | None  # None where only reading the whole file would tell
    crs: str | None
    id_candidates: list[str]  # best first
    crop_candidates: list[str]
    outlines: dict[str, Any] | None  # a GeoJSON FeatureCollection
    problem: str  # why there are no outlines


def preview_register(
    path: Path, *, name: str, layer: str | None = None, crs: str | None = None
) -> Preview:
    """Of several layers, the first with features is shown unless `layer` names another."""
    samples = []

    def keep(sample: pd.DataFrame) -> Sequence[Column]:
        samples.append(sample)
        return []

    report = Report(name)
    features, layer, layers = sample_layer(path, keep, report, layer)
    [sample] = samples
    count = features.stored_count
    if count is None and len(features.geometry) < SAMPLE_ROWS:
        count = len(features.geometry)
    crs_name, outlines, problem = None, None, ""
    try:
        chosen = choose_crs(features.crs, crs, report)
        crs_name = ":".join(chosen.to_authority() or [chosen.name])
        outlines = _outlines(features, chosen, axis_order(crs), Report(name))
    except InputError as error:
        problem = error.problems[0].cause
    shown = [texts(from_pandas(column)) for _, column in sample.head(SHOWN_ROWS).items()]
    return Preview(
        layers=layers,
        layer=layer,
        columns=[str(title) for title in sample.columns],
        rows=[
            [str(cell)[:MAX_LABEL_CHARACTERS] for cell in row] for row in zip(*shown, strict=True)
        ],
        feature_count=count,
        crs=crs_name,
        id_candidates=id_candidates(sample),
        crop_candidates=crop_candidates(sample),
        outlines=outlines,
        problem=problem,
    )


def _outlines(features: Layer, crs: Any, axes: str | None, report: Report) -> dict[str, Any]:
    geometry = features.geometry[:SHOWN_OUTLINES]
    if not len(geometry):
        raise report.refuse("the file holds no features")
    cleaned = clean_outlines(geometry, crs, np.arange(1, len(geometry) + 1), report, axes)
    usable = cleaned[~shapely.is_missing(cleaned)]
    if not len(usable):
        report.raise_errors()
    return {
        "type": "FeatureCollection",
        "features": [
            {"type": "Feature", "properties": {}, "geometry": json.loads(text)}
            for text in shapely.to_geojson(usable)
        ],
    }

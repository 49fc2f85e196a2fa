"""A first look at a signal table, in the form of a register's preview."""

from collections.abc import Sequence
from pathlib import Path

from parcelwatch.readers.cells import MAX_LABEL_CHARACTERS, texts
from parcelwatch.readers.columns import Column
from parcelwatch.readers.headers import ColumnAt
from parcelwatch.readers.preview import SHOWN_ROWS, Preview
from parcelwatch.readers.report import Report
from parcelwatch.readers.tables import read_batches

SHOWN_COLUMNS = 100
# These tell the header from a title above it.
USUAL = [Column(name, (name,), required=False) for name in ("parcel_id", "date", "ndvi")]


def preview_signals(path: Path, *, name: str) -> Preview:
    report = Report(name)
    batch = next((found for found in read_batches(path, _every, report) if len(found.rows)), None)
    if batch is None:
        raise report.refuse("the table has no rows")
    titles = batch.header.titles
    keys = [key for key in batch.cells if key.isdigit()]
    shown = [texts(batch.cells[key][:SHOWN_ROWS]).to_pylist() for key in keys]
    return Preview(
        layers=[],
        layer=None,
        columns=[titles[int(key)] for key in keys],
        rows=[[cell[:MAX_LABEL_CHARACTERS] for cell in row] for row in zip(*shown, strict=True)],
        feature_count=None,
        crs=None,
        id_candidates=[titles[at] for at in USUAL[0].positions(titles)],
        crop_candidates=[],
        outlines=None,
        problem="",
    )


def _every(titles: Sequence[str]) -> list[Column]:
    named = [at for at, title in enumerate(titles) if title.strip()][:SHOWN_COLUMNS]
    return [*USUAL, *(ColumnAt(str(at), (), position=at) for at in named)]

"""Writes a result table in the format that the file's extension names, whole or not at all."""

import io
import os
import re
import tempfile
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd

from parcelwatch.errors import InputError

SIGNIFICANT_DIGITS = 6
MIN_DECIMALS = 5  # of a degree, about a metre
CSV_BATCH_ROWS = 50_000
# A cell also starts after `;`, a tab or a line break for a spreadsheet that splits there.
FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[=+\-@])(?![+-]\d+(\.\d+)?(;|\Z))""")


def spreadsheet_safe(text: str) -> str:
    """Text with an apostrophe before anything that would run as a formula. Numbers stay."""
    return FORMULA_START.sub(r"\1'", text)


def require_writable(
    path: Path, *, inputs: Iterable[Path] = (), endings: Collection[str] = ()
) -> None:
    """Raise an `InputError` now, and not after the work, if the result cannot go to `path`."""
    endings = endings or WRITERS
    if path.suffix.lower() not in endings:
        raise InputError(str(path), f"the output's name must end in one of {', '.join(endings)}")
    try:
        if path.is_dir():
            raise InputError(str(path), "this is a folder; name a file for the output")
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(str(path), "this is an input file; give the output another name")
        if not path.parent.is_dir():
            raise InputError(str(path), f"there is no folder {path.parent}")
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise _unwritable(path, error) from None


def write_table(table: pd.DataFrame, path: Path) -> None:
    """GeoPackage and GeoJSON need a GeoDataFrame; CSV and Parquet leave its geometry out."""
    require_writable(path)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".parcelwatch-") as folder:
            draft = Path(folder) / f"draft{path.suffix.lower()}"
            WRITERS[draft.suffix](_with_rounded_figures(table), draft)
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(path)
    except OSError as error:
        raise _unwritable(path, error) from None


def csv_text(table: pd.DataFrame, *, header: bool = True) -> str:
    """The CSV that `write_table` would write, for the service to stream part by part."""
    return _csv_rows(_with_rounded_figures(table), header)


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(str(path), f"the output cannot be written: {error.strerror or error}")


def _with_rounded_figures(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**{name: _rounded(table[name]) for name in table.select_dtypes("floating")})


def _rounded(values: pd.Series) -> pd.Series:
    figures = values.to_numpy(np.float64, na_value=np.nan)
    ordinary = np.isfinite(figures) & (abs(figures) > 1e-200)
    magnitude = np.floor(np.log10(abs(figures), where=ordinary, out=np.zeros(len(figures))))
    scale = 10.0 ** np.maximum(SIGNIFICANT_DIGITS - 1 - magnitude, MIN_DECIMALS)
    return pd.Series(np.rint(figures * scale) / scale, values.index)


def _attributes(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(table.select_dtypes(exclude="geometry"))


def _csv(table: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for start in range(0, max(len(table), 1), CSV_BATCH_ROWS):
            file.write(_csv_rows(table.iloc[start : start + CSV_BATCH_ROWS], header=not start))


def _csv_rows(table: pd.DataFrame, header: bool) -> str:
    return _guarded(_attributes(table)).to_csv(index=False, header=header, lineterminator="\n")


def _guarded(table: pd.DataFrame) -> pd.DataFrame:
    for name in table.select_dtypes(["object", "string", "category"]):
        # The writer quotes a line feed, but a bare carriage return would end the row.
        text = table[name].astype("string").str.replace(r"\r\n?", "\n", regex=True)
        suspect = text.str.contains(r"[=+\-@]", na=False)
        text[suspect] = text[suspect].map(spreadsheet_safe)
        table[name] = text
    return table


def _parquet(table: pd.DataFrame, path: Path) -> None:
    _attributes(table).to_parquet(path, index=False)


def _layer(table: gpd.GeoDataFrame, path: Path, **options: str) -> None:
    # Through memory, because GDAL would take a `!` in the path for the inside of an archive.
    content = io.BytesIO()
    table.to_file(content, layer="parcels", index=False, promote_to_multi=False, **options)
    path.write_bytes(content.getbuffer())


WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    ".csv": _csv,
    ".parquet": _parquet,
    ".gpkg": partial(_layer, driver="GPKG"),
    ".geojson": partial(_layer, driver="GeoJSON", RFC7946="YES"),
}

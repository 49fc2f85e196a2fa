"""From a register and satellite scenes to a file of signals."""

import hashlib
import re
import shutil
import warnings
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.errors import InputError
from parcelwatch.imagery.altitude import altitudes_m
from parcelwatch.imagery.chips import chip_painter
from parcelwatch.imagery.extraction import Extractor, Observations
from parcelwatch.imagery.finished_days import FinishedDays, load_day, save_day
from parcelwatch.imagery.layers import LAND_CLASSES
from parcelwatch.imagery.rasters import without_secrets
from parcelwatch.imagery.scenes import Scene, by_day
from parcelwatch.imagery.signal_files import write_signals
from parcelwatch.imagery.sources import find_scenes
from parcelwatch.readers.parcels import read_parcels
from parcelwatch.readers.report import quoted
from parcelwatch.writers import require_writable, write_table

COLUMNS = ["parcel_id", "date", "ndvi", "ndvi_std", "pixels"]
DECIMALS = 5
IDS_IN_WARNING = 10
NAME_CHARACTERS = 80

Warn = Callable[[str], None]


def extract_signals(
    parcels: str | PathLike[str] | gpd.GeoDataFrame,
    scenes: str | PathLike[str],
    output: str | PathLike[str],
    *,
    buffer_m: float | None = None,
    keep_classes: Sequence[int] = LAND_CLASSES,
    dem: str | None = None,
    chips: Path | None = None,
    parcels_out: Path | None = None,
    id_column: str | None = None,
    crop_column: str | None = None,
    crs: str | None = None,
    layer: str | None = None,
    progress: Callable[[str, float], None] = lambda stage, share: None,
    warn: Warn = warnings.warn,
    **search: Any,
) -> int:
    """The `extract` command; `search` goes to `find_scenes`. Returns the rows written."""
    output = Path(output)
    source = parcels if isinstance(parcels, pd.DataFrame) else Path(parcels)
    inputs = [source] if isinstance(source, Path) else []
    require_writable(output, inputs=inputs, endings=(".csv", ".parquet"))
    if parcels_out:
        require_writable(parcels_out, inputs=inputs, endings=(".gpkg", ".geojson"))
    progress("Reading parcels", 0)
    register = read_parcels(
        source,
        id_column=id_column,
        crop_column=crop_column,
        crs=crs,
        layer=layer,
        crop_required=parcels_out is not None,  # `check` will need it
    )
    for problem in register.warnings:
        warn(problem.describe(register.name))
    frame, outlines = register.frame, register.frame.geometry.to_numpy()
    if dem:
        heights = pd.Series(altitudes_m(outlines, dem), frame.index).round(1)
        _name_parcels(frame, heights.isna().to_numpy(), f"{dem} gives no height for", warn)
        frame["altitude"] = heights.fillna(frame["altitude"])

    progress("Finding scenes", 0)
    name = without_secrets(str(scenes))
    bounds = tuple(frame.total_bounds.tolist())
    days = by_day(find_scenes(str(scenes), bounds=bounds, warn=warn, **search))
    if not days:
        raise InputError(name, "there is no scene of these parcels and dates")
    work = output.with_name(f".{output.name}.unfinished")
    extractor = Extractor(outlines, buffer_m, keep_classes)
    try:
        pictured = chips and (chips.resolve(), frame["parcel_id"].tolist())
        settings = version("parcelwatch"), buffer_m, tuple(keep_classes), pictured
        finished = FinishedDays(work, outlines, settings)
        paths = {day: finished.path(of_day) for day, of_day in days.items()}
        if done := sum(path.exists() for path in paths.values()):
            progress(f"Resuming after {done:,} of {len(days):,} days", 0)
        for at, (day, path) in enumerate(paths.items()):
            if not path.exists():
                progress("Measuring parcels", at / len(days))
                notes: list[str] = []
                found = extractor.observe(days[day], notes.append)
                if chips:
                    _write_chips(chips, frame, days[day], found)
                save_day(path, found, notes)
        progress("Writing", 0)
        if parcels_out:
            _write_register(frame, parcels_out)
        columns = [*COLUMNS, "altitude"] if dem else COLUMNS
        count = write_signals(_tables(frame, paths, warn), columns, work / "signals", output)
        shutil.rmtree(work)
    except OSError as error:
        place = str(error.filename or output)
        raise InputError(place, f"this cannot be written: {error.strerror or error}") from None
    finally:
        if work.is_dir() and not any(work.iterdir()):
            work.rmdir()
    return count


def _current(frame: pd.DataFrame, day: date) -> NDArray[np.bool_]:
    """Of a parcel's outlines for several seasons, the one nearest to the day's year."""
    if frame["season"].nunique() < 2:
        return np.ones(len(frame), np.bool_)
    nearest_first = (frame["season"] - day.year - 0.25).abs().sort_values().index
    return np.asarray(~frame["parcel_id"][nearest_first].duplicated().reindex(frame.index))


def _tables(frame: pd.DataFrame, paths: dict[date, Path], warn: Warn) -> Iterator[pd.DataFrame]:
    parcel, ids = pd.factorize(frame["parcel_id"])
    measured, too_small = np.zeros((2, len(ids)), np.bool_)
    for day, path in paths.items():
        found, notes = load_day(path)
        measured[parcel[found.rows[_current(frame, day)[found.rows]]]] = True
        for note in notes:
            warn(note)
    for day, path in paths.items():
        found, _ = load_day(path)
        current = _current(frame, day)
        small = found.too_small[(current & ~(measured | too_small)[parcel])[found.too_small]]
        too_small[parcel[small]] = True
        figures = {"ndvi": found.ndvi, "ndvi_std": found.ndvi_std, "pixels": found.pixels}
        rows = np.union1d(found.rows[current[found.rows]], small)
        table = pd.DataFrame(figures, found.rows, dtype=float).reindex(rows).round(DECIMALS)
        if len(table):
            yield table.assign(
                parcel_id=frame["parcel_id"].to_numpy()[rows],
                date=day,
                pixels=table["pixels"].fillna(0).astype(np.int32),
                altitude=frame["altitude"].to_numpy()[rows],
            )
    _name_parcels(frame, too_small[parcel], "too small or narrow to hold a pixel:", warn)
    _name_parcels(frame, ~(measured | too_small)[parcel], "no scene has a clear view of", warn)


def _name_parcels(frame: pd.DataFrame, marked: NDArray[np.bool_], what: str, warn: Warn) -> None:
    ids = frame["parcel_id"][marked].unique()
    if len(ids):
        rest = f" and {len(ids) - IDS_IN_WARNING:,} more" if len(ids) > IDS_IN_WARNING else ""
        warn(f"{what} {', '.join(map(quoted, ids[:IDS_IN_WARNING]))}{rest}")


def _write_register(frame: gpd.GeoDataFrame, path: Path) -> None:
    given = [name for name in ("crop", "holding") if (frame[name] != "").any()]
    given += [name for name in ("season", "altitude") if frame[name].notna().any()]
    write_table(frame[["parcel_id", *given, "geometry"]], path)


def _write_chips(
    folder: Path, frame: gpd.GeoDataFrame, scenes: list[Scene], found: Observations
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    current = _current(frame, scenes[0].day)[found.rows]
    for at in np.unique(found.scene):
        # Neighbours in turn, so that each block of the scene is decoded once.
        shown = frame.iloc[found.rows[current & (found.scene == at)]].sort_values("geometry")
        with chip_painter(scenes[at]) as paint:
            for parcel_id, outline in zip(shown["parcel_id"], shown.geometry, strict=True):
                if chip := paint(outline):
                    (folder / f"{_file_name(parcel_id)}_{scenes[at].day}.png").write_bytes(chip.png)


def _file_name(parcel_id: str) -> str:
    """An id that had to be changed gains a digest, so that no two share a file."""
    plain = re.sub(r"[^A-Za-z0-9_-]|^-", "_", parcel_id)[:NAME_CHARACTERS]
    if plain == parcel_id:
        return plain
    return f"{plain}.{hashlib.sha256(parcel_id.encode()).hexdigest()[:10]}"

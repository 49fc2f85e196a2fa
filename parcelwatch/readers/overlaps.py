"""Flags land that is claimed twice in a season: duplicate outlines and overlaps."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from parcelwatch.readers.overlap_search import GAVE_UP, covering_outlines
from parcelwatch.readers.report import Report, quoted

MIN_OVERLAP_SHARE = 0.1
LISTED_ROWS = 200


def flag_overlaps(frame: gpd.GeoDataFrame, report: Report) -> None:
    outlines, rows, ids = frame.geometry.to_numpy(), frame["row"].to_numpy(), frame["parcel_id"]
    everyone = np.arange(len(frame))
    original, covering = everyone.copy(), np.full(len(frame), -1)
    seasons = frame["season"].fillna(0).to_numpy(int)
    is_area = shapely.get_dimensions(outlines) == 2
    crowded = 0
    for season in np.unique(seasons[is_area]):
        members = np.flatnonzero(is_area & (seasons == season))
        original[members] = members[_first_alike(outlines[members])]
        members = members[original[members] == members]
        found = covering_outlines(outlines[members], MIN_OVERLAP_SHARE)
        covering[members[found >= 0]] = members[found[found >= 0]]
        crowded += int((found == GAVE_UP).sum())

    def named(at: int) -> str:
        return f"row {rows[at]} ({quoted(ids[at])})"

    def overlap(at: int) -> str:
        share = outlines[at].intersection(outlines[covering[at]]).area / outlines[at].area
        return f"the parcel {quoted(ids[at])} overlaps {named(covering[at])}: {share:.0%} of it"

    report.warn_some_rows(
        rows,
        original != everyone,
        lambda at: f"the outline of {quoted(ids[at])} is a duplicate of {named(original[at])}",
        listed=LISTED_ROWS,
        summary="outlines are duplicates",
    )
    named_already = (covering < everyone) & (covering[covering] == everyone)
    report.warn_some_rows(
        rows,
        (covering >= 0) & ~named_already,
        overlap,
        listed=LISTED_ROWS,
        summary="overlaps were found",
    )
    if crowded:
        report.warn(f"{crowded:,} outlines have too many neighbours to rule out an overlap")


def _first_alike(outlines: NDArray[np.object_]) -> NDArray[np.int64]:
    """The position of the first outline with the same vertices, wherever its rings start."""
    first = np.arange(len(outlines))
    suspects = np.flatnonzero(pd.DataFrame(shapely.bounds(outlines)).duplicated(keep=False))
    kinds, _ = pd.factorize(shapely.to_wkb(shapely.normalize(outlines[suspects])))
    first[suspects] = suspects[np.unique(kinds, return_index=True)[1][kinds]]
    return first

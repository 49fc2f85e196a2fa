"""Tells apart parcels that share an id, as the fields of one block do."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from parcelwatch.readers.report import Report, quoted

GEOHASH_LETTERS = np.array(list("0123456789bcdefghjkmnpqrstuvwxyz"))
GEOHASH_LENGTH = 9  # cells of about 5 m


def with_place_suffixes(frame: gpd.GeoDataFrame, report: Report) -> pd.Series:
    """The ids, with a suffix on every member of one that repeats within a season.

    No member keeps the bare id, so signals under it cannot attach to the wrong field.
    """
    ids = frame["parcel_id"].copy()
    members = frame[frame.duplicated(["parcel_id", "season"], keep=False)]
    if members.empty:
        return ids
    outlines = members.geometry.to_numpy()
    places = geohashes(shapely.get_coordinates(shapely.point_on_surface(outlines)))
    members = members.assign(placed=members["parcel_id"] + "~" + places)
    ids[members.index] = members["placed"]

    # Members in one cell are numbered by their content, which reordering does not change.
    tied = members[members.duplicated(["placed", "season"], keep=False)]
    tied = tied.assign(shape=tied.geometry.to_wkb()).sort_values(["shape", "crop", "holding"])
    numbers = tied.groupby(["placed", "season"], dropna=False).cumcount() + 1
    ids[tied.index] = tied["placed"] + "-" + numbers.astype(str)

    first = members.index[0]
    report.warn(
        f"{len(members):,} parcels share their id with another, so each gets a suffix from its "
        f"place: {quoted(frame['parcel_id'][first])} in row {frame['row'][first]} becomes "
        f"{quoted(ids[first])}. Signals must use the new ids"
    )
    return ids


def geohashes(points: NDArray[np.float64]) -> NDArray[np.str_]:
    """The standard geohash of each longitude and latitude."""
    shares = np.minimum((points + np.array([180, 90])) / [360, 180], np.nextafter(1, 0))
    letters = np.zeros((len(points), GEOHASH_LENGTH), np.int64)
    for bit in range(5 * GEOHASH_LENGTH):
        half = (shares[:, bit % 2] * 2 ** (bit // 2 + 1)).astype(np.int64) & 1
        letters[:, bit // 5] = 2 * letters[:, bit // 5] + half
    return GEOHASH_LETTERS[letters].view(f"U{GEOHASH_LENGTH}")[:, 0]

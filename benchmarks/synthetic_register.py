"""A synthetic register of any size, for measuring speed. It is not a model of any real place."""

from dataclasses import dataclass, replace
from pathlib import Path

import geopandas as gpd
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from numpy.typing import NDArray
from pyproj import Transformer

from benchmarks.synthetic_outlines import field_outlines
from fixtures.crops import CROPS, Crop
from fixtures.curves import simulate_ndvi
from fixtures.noise import Surface
from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.series import Series

DATES = np.datetime64("2024-03-01") + 5 * np.arange(48)
WRONG_SHARE = 0.03
VILLAGE_PARCELS = 150
WEATHER_CELL_M = 25_000
LAEA, LAEA_ORIGIN_M = 3035, (4_321_000, 3_000_000)
HALF_SIDE_DEGREES = 0.0005


@dataclass(frozen=True)
class Landscape:
    """The land grows with the number of parcels, so their density stays the same."""

    crop_count: int = 30
    parcels_per_km2: float = 15.0
    relief_m: float = 40.0  # the standard deviation of altitude
    date_jitter_days: int = 0  # each observation is later by its own number of days, up to this


def synthetic_claims(count: int, landscape: Landscape | None = None, seed: int = 0) -> SeasonClaims:
    """Parcels around villages, with ids in no spatial order. Crop k is 1/k as common as crop 1."""
    landscape, rng = landscape or Landscape(), np.random.default_rng(seed)
    side_m = 1000 * np.sqrt(count / landscape.parcels_per_km2)
    villages = rng.uniform(0, side_m, (max(count // VILLAGE_PARCELS, 1), 2))
    village_radius_m = 0.3 * side_m / np.sqrt(len(villages))
    xy_m = rng.choice(villages, count) + rng.normal(0, village_radius_m, (count, 2))
    altitude_m = abs(400 + landscape.relief_m * Surface.random(12_000, rng).at(xy_m))

    crops = _crops(landscape.crop_count, rng)
    shares = 1 / np.arange(1, len(crops) + 1)
    shares /= shares.sum()
    grown = rng.choice(len(crops), count, p=shares)
    declared, wrong = grown.copy(), np.flatnonzero(rng.random(count) < WRONG_SHARE)
    while len(wrong):
        declared[wrong] = rng.choice(len(crops), len(wrong), p=shares)
        wrong = wrong[declared[wrong] == grown[wrong]]

    ndvi = np.empty((count, len(DATES)), np.float32)
    cell = np.unique((xy_m.clip(0, side_m) // WEATHER_CELL_M) @ [1, 1e6], return_inverse=True)[1]
    for rows in np.split(np.argsort(cell), np.cumsum(np.bincount(cell))[:-1]):
        ndvi[rows] = simulate_ndvi(
            crops, grown[rows], xy_m[rows], DATES, rng, altitude_m=altitude_m[rows]
        )
    parcel, scene = np.nonzero(~np.isnan(ndvi))
    dates = DATES[scene] + rng.integers(0, landscape.date_jitter_days + 1, len(scene))
    to_degrees = Transformer.from_crs(LAEA, 4326, always_xy=True)
    east_m, north_m = (xy_m - side_m / 2 + LAEA_ORIGIN_M).T
    longitude, latitude = to_degrees.transform(east_m, north_m)
    return SeasonClaims(
        np.array([f"synthetic-{row:07}" for row in range(count)], dtype=object),
        np.array([crop.name for crop in crops], dtype=object)[declared],
        longitude,
        latitude,
        altitude_m.round(1),
        Series.from_observations(parcel, dates, ndvi[parcel, scene], parcel_count=count),
    )


def realistic_outlines(claims: SeasonClaims) -> NDArray[np.object_]:
    """In degrees. Each lies in the same square kilometre as its claim's point."""
    to_metres = Transformer.from_crs(4326, LAEA, always_xy=True)
    xy_m = np.transpose(to_metres.transform(claims.longitude, claims.latitude))
    return gpd.GeoSeries(field_outlines(xy_m), crs=LAEA).to_crs(4326).to_numpy()


def write_files(
    claims: SeasonClaims, folder: Path, outlines: NDArray[np.object_] | None = None
) -> tuple[Path, Path]:
    """A GeoPackage of parcels, square by default, and a Parquet file with a row per observation."""
    parcels, signals = folder / "synthetic-parcels.gpkg", folder / "synthetic-signals.parquet"
    if outlines is None:
        centres = np.array([claims.longitude, claims.latitude])
        outlines = shapely.box(*centres - HALF_SIDE_DEGREES, *centres + HALF_SIDE_DEGREES)
    gpd.GeoDataFrame(
        {"parcel_id": claims.parcel_ids, "crop": claims.crops, "altitude": claims.altitude_m},
        geometry=outlines,
        crs=4326,
    ).to_file(parcels, use_arrow=True, SPATIAL_INDEX="NO")
    owner: NDArray[np.int32] = np.repeat(np.arange(len(claims), dtype="i4"), claims.series.counts)
    columns = {
        "parcel_id": pa.array(claims.parcel_ids, pa.string()).take(owner),
        "date": pa.array(claims.series.days, pa.date32()),
        "ndvi": claims.series.values,
    }
    pq.write_table(pa.table(columns), signals)
    return parcels, signals


def _crops(count: int, rng: np.random.Generator) -> list[Crop]:
    """The fixtures' calendars, then variants of them with other timings and heights."""
    crops = list(CROPS[:count])
    for number in range(len(crops), count):
        model = CROPS[number % len(CROPS)]
        crops.append(
            replace(
                model,
                name=f"{model.name} {number // len(CROPS) + 1}",
                green_up_day=model.green_up_day + rng.normal(0, 15),
                fade_day=model.fade_day + rng.normal(0, 15),
                peak_ndvi=model.peak_ndvi - rng.uniform(0, 0.15),
            )
        )
    return crops

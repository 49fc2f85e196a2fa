"""Measures the cloud filter and the markers: `python -m benchmarks.markers DATA_FOLDER`."""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
from numpy.typing import NDArray
from rasterio.features import geometry_mask

from parcelwatch.claims.clouds import find_outliers
from parcelwatch.claims.marker_kinds import Marker
from parcelwatch.claims.markers import Markers, find_markers
from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.series import Series

Row = dict[str, object]
FIRST_SYNTHETIC_DAY = 19_797  # 15 March 2024
HARMFUL_NDVI = 0.15


def claims_of(parcels: gpd.GeoDataFrame, signals: pd.DataFrame) -> SeasonClaims:
    parcels = parcels.sort_values("parcel_id")
    centres = parcels.representative_point().to_crs(4326)
    rows = pd.Index(parcels.parcel_id).get_indexer(pd.Index(signals.parcel_id))
    dates = signals.date.to_numpy().astype("datetime64[D]")
    return SeasonClaims(
        parcels.parcel_id.to_numpy(object),
        parcels.crop.to_numpy(object),
        centres.x.to_numpy(),
        centres.y.to_numpy(),
        np.full(len(parcels), np.nan),
        Series.from_observations(rows, dates, signals.ndvi, parcel_count=len(parcels)),
    )


def real_sets(data: Path) -> dict[str, SeasonClaims]:
    return {
        path.parent.name: claims_of(gpd.read_file(path.parent / "parcels.gpkg"), pd.read_csv(path))
        for path in sorted(data.glob("*/*/signals.csv"))
    }


def slovenia(data: Path) -> tuple[SeasonClaims, NDArray[np.float64]]:
    """Unmasked Sentinel-2 means of vegetated polygons, and the cloudy share of each mean."""
    folder = data / "imagery" / "ndvi_slovenia_dem"
    parcels = gpd.read_file(folder / "land_use.gpkg").rename(columns={"LULC_NAME": "crop"})
    parcels = parcels[parcels.crop != "artificial surface"].sort_values("parcel_id")
    with (
        rasterio.open(folder / "ndvi.tif") as stack,
        rasterio.open(folder / "cloud_mask.tif") as mask,
    ):
        ndvi, cloud, transform = stack.read(), mask.read(), stack.transform
        dates = [stamp[:10] for stamp in stack.descriptions]
    tables = []
    for parcel_id, outline in zip(parcels.parcel_id, parcels.geometry, strict=True):
        inside = geometry_mask([outline], ndvi.shape[1:], transform, invert=True)
        if inside.sum() >= 3:
            means = {"ndvi": ndvi[:, inside].mean(1), "cloud": cloud[:, inside].mean(1)}
            tables.append(pd.DataFrame({"parcel_id": parcel_id, "date": dates, **means}))
    signals = pd.concat(tables).drop_duplicates(["parcel_id", "date"])
    seen = parcels[parcels.parcel_id.isin(signals.parcel_id)]
    return claims_of(seen, signals), signals.cloud.to_numpy()


def owners(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def against_real_mask(data: Path) -> Row:
    claims, cloud = slovenia(data)
    flags, cloudy = find_outliers(claims), cloud > 0.5
    month = claims.series.days.astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12 + 1
    snowless = (month >= 4) & (month <= 10)
    return {
        "parcels": len(claims),
        "cloudy": cloudy.mean(),
        "precision": cloudy[flags].mean(),
        "recall": flags[cloudy].mean(),
        "precision Apr-Oct": cloudy[flags & snowless].mean(),
        "recall Apr-Oct": flags[cloudy & snowless].mean(),
        "clear removed Apr-Oct": flags[(cloud == 0) & snowless].mean(),
        "removed once masked": find_outliers(
            replace(claims, series=claims.series.where(cloud == 0))
        ).mean(),
    }


def against_injected_clouds(claims: SeasonClaims, *, cell_degrees: float) -> Row:
    """A tenth of the (cell, date) pairs get a cloud that takes 40 to 100 % of the NDVI."""
    series, parcel = claims.series, owners(claims.series.offsets)
    cells = np.floor(np.column_stack([claims.longitude, claims.latitude]) / cell_degrees)
    _, sky = np.unique(np.column_stack([cells[parcel], series.days]), axis=0, return_inverse=True)
    already = find_outliers(claims)
    right = flagged = caught = harmful = 0
    for seed in range(10):
        random = np.random.default_rng(seed)
        cloudy = (random.random(sky.max() + 1) < 0.1)[sky] & ~already
        loss = series.values * cloudy * random.uniform(0.4, 1, sky.max() + 1)[sky]
        dimmed = replace(series, values=(series.values - loss).astype(np.float32))
        flags = find_outliers(replace(claims, series=dimmed)) & ~already
        right, flagged = right + (flags & cloudy).sum(), flagged + flags.sum()
        caught += flags[loss > HARMFUL_NDVI].sum()
        harmful += (loss > HARMFUL_NDVI).sum()
    return {"precision": right / flagged, "recall": caught / harmful}


def markers_after_filter(claims: SeasonClaims) -> Markers:
    return find_markers(replace(claims, series=claims.series.where(~find_outliers(claims))))


def shares_by_crop(claims: SeasonClaims) -> pd.DataFrame:
    markers = markers_after_filter(claims)
    marked = np.zeros((len(claims), len(Marker)))
    marked[owners(markers.offsets), markers.kinds] = 1
    crops = pd.DataFrame(marked, columns=list(Marker)).groupby(claims.crops)
    return crops.mean().assign(parcels=crops.size()).query("parcels >= 12")


def synthetic(
    count: int, step_days: int, cloudiness: float
) -> tuple[SeasonClaims, NDArray[np.int64], NDArray[np.float64]]:
    """Meadows, crops and idle land; also each parcel's marker and the days of its three events."""
    random = np.random.default_rng(1)
    days = np.arange(0, 240, step_days)
    uses = [list(Marker).index(use) for use in (Marker.MOWING, Marker.HARVEST, Marker.NO_FARMING)]
    use = random.choice(uses, count, p=[0.45, 0.45, 0.1])
    events = random.uniform(-15, 15, (count, 3)) + np.array([65, 120, 175])
    values = np.tile((0.55 + 0.2 * np.sin(np.pi * days / 240)).astype(np.float32), (count, 1))
    meadow, crop = use == uses[0], use == uses[1]
    for cut in events[meadow].T:
        regrown = (days - cut[:, None]) / random.uniform(20, 35, (len(cut), 1))
        depth = random.uniform(0.15, 0.4, (len(cut), 1))
        values[meadow] -= depth * (regrown >= 0) * np.clip(1 - regrown, 0, 1)
    left = random.uniform(110, 200, (crop.sum(), 1)) - days
    green = np.clip((100 - left) / 35, 0, 1) * np.clip(0.5 + left / 50, 0, 1) * (left > 0)
    values[crop] = 0.18 + 0.65 * green
    events[~meadow] = np.nan
    events[crop, 0] = left[:, 0]
    values += 0.015 * random.standard_normal(values.shape, np.float32)
    cloudy = (random.random((count // 500 + 1, len(days))) < cloudiness)[np.arange(count) // 500]
    values[cloudy] *= random.uniform(0, 0.6, cloudy.sum())
    claims = SeasonClaims(
        np.array([f"{row:07}" for row in range(count)], dtype=object),
        np.full(count, "", dtype=object),
        np.arange(count) // 500 * 0.05 + random.uniform(0, 0.02, count),
        random.uniform(48, 48.02, count),
        np.full(count, np.nan),
        Series(
            np.arange(count + 1) * len(days),
            np.tile((days + FIRST_SYNTHETIC_DAY).astype(np.int32), count),
            values.ravel(),
        ),
    )
    return claims, use, events + FIRST_SYNTHETIC_DAY


def against_synthetic_truth(step_days: int, cloudiness: float) -> Row:
    """An event is found if its true day lies within a marker, give or take one step."""
    claims, use, events = synthetic(20_000, step_days, cloudiness)
    markers = markers_after_filter(claims)
    parcel = owners(markers.offsets)
    row: Row = {"step": step_days, "clouds": cloudiness, "removed": find_outliers(claims).mean()}
    within = (markers.first_days[:, None] - step_days <= events[parcel]) & (
        events[parcel] <= markers.last_days[:, None] + step_days
    )
    for marker in (Marker.MOWING, Marker.HARVEST):
        kind = list(Marker).index(marker)
        hits = within & ((markers.kinds == kind) & (use[parcel] == kind))[:, None]
        found = np.zeros(events.shape, bool)
        np.logical_or.at(found, parcel, hits)
        row[f"{marker} P"] = found.sum() / (markers.kinds == kind).sum()
        row[f"{marker} R"] = found.sum() / np.isfinite(events[use == kind]).sum()
    idle = list(Marker).index(Marker.NO_FARMING)
    accused = use[parcel[markers.kinds == idle]]
    row["idle found"] = (accused == idle).sum() / (use == idle).sum()
    row["farmed accused"] = (accused != idle).sum() / (use != idle).sum()
    return row


def cpu_seconds(count: int) -> Row:
    claims, _, _ = synthetic(count, 5, 0.1)
    start = time.process_time()
    flags = find_outliers(claims)
    row: Row = {"parcels": count, "filter s": time.process_time() - start}
    claims = replace(claims, series=claims.series.where(~flags))
    start = time.process_time()
    find_markers(claims)
    return row | {"markers s": time.process_time() - start}


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds parcels/ and imagery/")
    data = parser.parse_args().data
    sets = real_sets(data)
    show("Real clouds, against a published mask", pd.DataFrame([against_real_mask(data)]))
    injected = {
        name: {"removed as given": find_outliers(claims).mean()}
        | against_injected_clouds(claims, cell_degrees=0.5)
        for name, claims in sets.items()
    }
    show("Real series, synthetic clouds", pd.DataFrame(injected).T)
    shares = pd.concat({name: shares_by_crop(claims) for name, claims in sets.items()})
    show("Share of parcels with each marker (no ground truth)", shares)
    cases = [(5, 0.0), (5, 0.2), (10, 0.0), (16, 0.0), (16, 0.2)]
    show("Synthetic events", pd.DataFrame([against_synthetic_truth(*case) for case in cases]))
    show("CPU time, 48 dates", pd.DataFrame([cpu_seconds(count) for count in (10**5, 10**6)]))


if __name__ == "__main__":
    main()

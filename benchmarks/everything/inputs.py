"""The synthetic files of one size, which commands read and the organisation is made from."""

import json
from datetime import UTC
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio

from benchmarks.extraction import write_tile
from benchmarks.synthetic_register import LAEA, realistic_outlines, synthetic_claims, write_files
from monitoring.demo.stations import SPRING, ZONE
from monitoring.demo.weather import weather
from parcelwatch.soil.synthetic import simulate_probe
from parcelwatch.weather.station import Station

PARCELS, STATION_DAYS, PROBE_DAYS = 5_000, 365, 180  # at the usual size
SEASON, SCENE_DAY = 2024, "2024-06-02"
PARCELS_A_HOLDING, PARCELS_A_SITE, VISITS_A_SITE = 20, 5, 5
MAST = {"name": "Mast", "latitude": 50.1, "longitude": 10.0, "altitude": 400, "timezone": ZONE}


def write_inputs(folder: Path, scale: int) -> None:
    folder.mkdir(parents=True)
    now = pd.Timestamp.now(UTC).floor("30min")
    register = _write_register(folder, PARCELS * scale)
    _write_scene(folder / "scenes", register)
    _write_coffee(folder, register["parcel_id"][::PARCELS_A_SITE], now)

    (folder / "station.json").write_text(json.dumps(MAST))
    times = pd.date_range(end=now, periods=48 * STATION_DAYS * scale, freq="30min")
    readings = weather(Station(*MAST.values()), SPRING, times)  # type: ignore[arg-type]
    readings.to_csv(folder / "station.csv", index=False)
    probe_readings(0, PROBE_DAYS * scale).to_csv(folder / "probe.csv", index=False)


def probe_readings(seed: int, days: int) -> pd.DataFrame:
    now = pd.Timestamp.now(UTC)
    start = (now - pd.Timedelta(days=days)).normalize()
    frame = simulate_probe(seed, start=start, days=days + 1, step_minutes=30)[0]
    return frame[frame["time"] <= now]


def _write_register(folder: Path, count: int) -> gpd.GeoDataFrame:
    claims = synthetic_claims(count)
    parcels, signals = write_files(claims, folder, realistic_outlines(claims))
    signals.rename(folder / "signals.parquet")
    register = gpd.read_file(parcels)
    parcels.unlink()
    along_the_land = register.hilbert_distance().argsort().argsort()
    register["holding"] = "Farm " + (along_the_land // PARCELS_A_HOLDING).astype(str)
    register.assign(season=SEASON).to_file(folder / "parcels.gpkg")
    crops = register["crop"].drop_duplicates()
    groups = pd.DataFrame({"crop": crops, "group": crops.str.rstrip(" 0123456789")})
    groups.to_csv(folder / "groups.csv", index=False)
    return register


def _write_scene(folder: Path, register: gpd.GeoDataFrame) -> None:
    folder.mkdir()
    west, south, east, north = register.to_crs(LAEA).total_bounds
    write_tile(folder, 2 * int(max(east - west, north - south) / 20))
    for path in list(folder.iterdir()):
        with rasterio.open(path, "r+") as band:
            step_m = band.res[0]
            band.crs = rasterio.CRS.from_epsg(LAEA)
            band.transform = rasterio.Affine(step_m, 0, west, 0, -step_m, north)
        path.rename(folder / f"synthetic_{SCENE_DAY}_{path.name}")


def _write_coffee(folder: Path, parcel_ids: pd.Series, now: pd.Timestamp) -> None:
    rng = np.random.default_rng(0)
    values = rng.normal((5500, 30, 5.6), (1000, 6, 0.4), (len(parcel_ids), 3)).round(1)
    sites = pd.DataFrame(values, parcel_ids, ["density", "shade", "ph"])
    sites.to_csv(folder / "sites.csv")
    days = pd.date_range(end=now - pd.Timedelta(days=2), periods=VISITS_A_SITE, freq="14D").date
    visits = pd.MultiIndex.from_product([parcel_ids, days], names=["parcel_id", "date"])
    incidence = rng.uniform(0, 40, len(visits)).round(1)
    pd.DataFrame({"incidence": incidence}, visits).to_csv(folder / "scouting.csv")

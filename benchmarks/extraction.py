"""Extraction beside exactextract, on synthetic parcels and a synthetic Sentinel-2 tile.

python -m benchmarks.extraction [--parcels 100000] [--size 10980] [--scenes 4]
"""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

import geopandas as gpd
import numpy as np
import rasterio
import shapely
from exactextract import exact_extract
from exactextract.raster import NumPyRasterSource

from benchmarks.scoring.stopwatch import measure
from parcelwatch.imagery.extraction import Extractor
from parcelwatch.imagery.scenes import Band, Scene

LEFT, TOP, CRS = 499_980, 5_000_040, "EPSG:32631"
MEDIAN_AREA_M2 = 15_000
VERTICES = 24


def synthetic_parcels(count: int, size: int) -> gpd.GeoDataFrame:
    """Turned oblongs of log-normal area with uneven sides, spread over the whole tile."""
    random = np.random.default_rng(0)
    angles = np.linspace(0, 2 * np.pi, VERTICES, endpoint=False)
    square = np.exp(1j * angles) / np.maximum(abs(np.cos(angles)), abs(np.sin(angles))) / 2
    ring = square * random.uniform(0.95, 1.05, (count, VERTICES))
    stretch = np.sqrt(random.uniform(1, 4, (count, 1)))
    side_m = np.sqrt(random.lognormal(np.log(MEDIAN_AREA_M2), 0.9, (count, 1)))
    ring = (ring.real * stretch + 1j * ring.imag / stretch) * side_m
    ring *= np.exp(1j * random.uniform(0, np.pi, (count, 1)))
    east, south = random.uniform(0, size * 10, (2, count, 1))
    outlines = shapely.polygons(np.dstack([LEFT + east + ring.real, TOP - south + ring.imag]))
    return gpd.GeoDataFrame({"parcel_id": np.arange(count)}, geometry=outlines, crs=CRS)


def write_tile(folder: Path, size: int) -> None:
    """Tiled and deflated, as the public cloud-optimised copies are. A fifth is cloud."""
    random = np.random.default_rng(1)
    cloud = (random.random((size // 100 + 1,) * 2) < 0.2).repeat(50, 0).repeat(50, 1)
    bands = {
        "B04": random.integers(400, 900, (size, size), np.uint16),
        "B08": random.integers(2500, 3500, (size, size), np.uint16),
        "SCL": np.where(cloud[: size // 2, : size // 2], np.uint8(9), np.uint8(4)),
    }
    layout = {"tiled": True, "blockxsize": 1024, "blockysize": 1024, "compress": "deflate"}
    for name, values in bands.items():
        step, side = (20 if name == "SCL" else 10), len(values)
        place = rasterio.Affine(step, 0, LEFT, 0, -step, TOP)
        with rasterio.open(
            folder / f"{name}.tif", "w", "GTiff", side, side, 1, CRS, place, values.dtype, **layout
        ) as file:
            file.write(values, 1)


def read(path: Path) -> np.ndarray:
    with rasterio.open(path, num_threads="ALL_CPUS") as file:
        return np.asarray(file.read(1))


def masked_ndvi(red: np.ndarray, nir: np.ndarray, classes: np.ndarray) -> np.ndarray:
    ndvi = np.subtract(nir, red, dtype=np.float32)
    ndvi /= nir + red
    ndvi[((classes != 4) & (classes != 5)).repeat(2, 0).repeat(2, 1)] = np.nan
    return ndvi


def scene_of(folder: str) -> Scene:
    red, nir = (Band(f"{folder}/{name}.tif", "GTiff", 1, 1e-4, 0, 0) for name in ("B04", "B08"))
    return Scene("tile", date.min, red=red, nir=nir, mask=Band(f"{folder}/SCL.tif", "GTiff"))


class Clock:
    def __init__(self) -> None:
        self.spent_s: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        start = np.array([time.perf_counter(), time.process_time()])
        yield
        self.spent_s[step] += np.array([time.perf_counter(), time.process_time()]) - start


def compare(folder: Path, parcels: gpd.GeoDataFrame, size: int, scenes: int) -> None:
    clock, outlines = Clock(), parcels.to_crs(4326).geometry.to_numpy()
    with clock.timing("their reading"):
        bands = {name: read(folder / f"{name}.tif") for name in ("B04", "B08", "SCL")}
    with clock.timing("their NDVI"):
        ndvi = masked_ndvi(*bands.values())
    source = NumPyRasterSource(ndvi, LEFT, TOP - size * 10, LEFT + size * 10, TOP)
    with clock.timing("exactextract"):
        theirs = exact_extract(source, parcels, ["mean", "stdev", "count"], output="pandas")

    # Our pixels in memory: the same files, uncompressed, in GDAL's memory.
    for name, values in bands.items():
        with rasterio.open(folder / f"{name}.tif") as file:
            profile = file.profile | {"compress": None}
        with rasterio.open(f"/vsimem/{name}.tif", "w", **profile) as copy:
            copy.write(values, 1)
    in_memory, on_disk = scene_of("/vsimem"), scene_of(str(folder))
    Extractor(outlines[:10]).observe([in_memory])  # loads the compiled kernels
    with clock.timing("first scene, with rasterising"):
        extractor = Extractor(outlines)
        ours = extractor.observe([in_memory])
    with clock.timing("later scene"):
        extractor.observe([in_memory])
    with clock.timing("later scene, with reading"):
        extractor.observe([on_disk])

    spent = clock.spent_s
    for step, (wall_s, cpu_s) in spent.items():
        print(f"{step}: {wall_s:.2f} s ({cpu_s:.2f} s of CPU)")
    first, later = spent["first scene, with rasterising"], spent["later scene"]
    rasterising = (first - later) / scenes
    whole = spent["their reading"] + spent["their NDVI"] + spent["exactextract"]
    ratios = {
        "in memory, without rasterising": spent["exactextract"] / later,
        "in memory, one scene with rasterising": spent["exactextract"] / first,
        f"in memory, rasterising shared by {scenes}": spent["exactextract"] / (later + rasterising),
        f"from files, rasterising shared by {scenes}": whole
        / (spent["later scene, with reading"] + rasterising),
    }
    for case, (wall, cpu) in ratios.items():
        print(f"Times as fast, {case}: {wall:.1f} ({cpu:.1f} by CPU)")
    gap = np.median(abs(ours.ndvi - theirs["mean"].to_numpy()[ours.rows]))
    print(f"Median difference in NDVI: {gap:.4f}")


def run_command(folder: Path, parcels: gpd.GeoDataFrame, scenes: int) -> None:
    parcels.to_parquet(folder / "parcels.parquet")
    (folder / "scenes").mkdir()
    for number in range(scenes):
        day = date(2021, 4, 1) + timedelta(5 * number)
        for name in ("B04", "B08", "SCL"):
            link = folder / "scenes" / f"T31TEK_{day:%Y%m%d}T104021_{name}.tif"
            link.hardlink_to(folder / f"{name}.tif")
    files = folder / "parcels.parquet", folder / "scenes", "-o", folder / "signals.parquet"
    usage = measure([sys.executable, "-m", "monitoring", "extract", *files])
    print(f"The whole command on {scenes} scenes: {usage}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parcels", type=int, default=100_000)
    parser.add_argument("--size", type=int, default=10_980, help="an even number of pixels")
    parser.add_argument("--scenes", type=int, default=4)
    asked = parser.parse_args()
    parcels = synthetic_parcels(asked.parcels, asked.size)
    with tempfile.TemporaryDirectory() as folder:
        write_tile(Path(folder), asked.size)
        compare(Path(folder), parcels, asked.size, asked.scenes)
        run_command(Path(folder), parcels, asked.scenes)


if __name__ == "__main__":
    main()

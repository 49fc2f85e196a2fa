"""Extraction from synthetic scenes, against naive geometry."""

import io
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest
import rasterio
import shapely
from PIL import Image
from pyproj import Transformer

from parcelwatch.errors import InputError
from parcelwatch.imagery import extraction, footprints
from parcelwatch.imagery.altitude import altitudes_m
from parcelwatch.imagery.chips import render_chips
from parcelwatch.imagery.extraction import Extractor
from parcelwatch.imagery.scenes import Band, Scene

X, Y, CRS = 720_000, 5_000_000, 32631


def box(west, north, east, south):
    """In pixels of the usual grid."""
    return shapely.box(X + 10 * west, Y - 10 * south, X + 10 * east, Y - 10 * north)


def degrees(*shapes):
    return gpd.GeoSeries(shapes, crs=CRS).to_crs(4326).to_numpy()


@pytest.fixture
def raster(tmp_path):
    def write(values, left=X, top=Y, step=10, crs=CRS):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.tif"
        place = rasterio.Affine(step, 0, left, 0, -step, top)
        height, width = values.shape
        with rasterio.open(path, "w", "GTiff", width, height, 1, crs, place, "uint16") as file:
            file.write(values.astype("uint16"), 1)
        return str(path)

    return write


@pytest.fixture
def scene(raster):
    def make(red=1000, nir=3000, classes=4, offset=0.0, size=40, **place):
        red, nir = (
            Band(raster(np.full((size, size), dn), **place), "GTiff", 1, 1e-4, offset, 0)
            for dn in (red, nir)
        )
        mask = Band(raster(np.full((size // 2,) * 2, classes), step=20, **place), "GTiff")
        sensed = datetime(2024, 6, 1, 10, tzinfo=UTC)
        return Scene(red.address, date(2024, 6, 1), sensed, red=red, nir=nir, mask=mask)

    return make


@pytest.mark.parametrize("buffer_m", [None, 0, 12])
def test_random_outlines_match_naive_geometry(scene, monkeypatch, buffer_m):
    monkeypatch.setattr(footprints, "CELL_PIXELS", 16)
    monkeypatch.setattr(footprints, "OUTLINES_PER_CHUNK", 7)
    random = np.random.default_rng(4)
    red, nir = random.integers(1, 5000, (2, 40, 40))
    red[random.random(red.shape) < 0.05] = 0
    classes = random.choice([4, 5, 9, 0], (20, 20), p=[0.5, 0.3, 0.1, 0.1])
    corners = random.uniform(-60, 460, (40, 7, 2)) * [1, -1] + [X, Y]
    shapes = shapely.make_valid(shapely.polygons(corners), method="structure")
    shapes = shapely.difference(shapes, box(17.3, 17.2, 21.6, 22.7))
    pixels = np.array([[box(c, r, c + 1, r + 1) for c in range(40)] for r in range(40)])
    usable = (red > 0) & np.isin(classes, (4, 5)).repeat(2, 0).repeat(2, 1)
    ndvi = (nir - red) / (nir + red)
    tested = shapely.buffer(pixels, -0.01) if buffer_m is None else shapely.centroid(pixels)
    inner = shapely.buffer(shapes, -buffer_m) if buffer_m else shapes
    expected = [ndvi[shapely.contains(shape, tested) & usable] for shape in inner]

    found = Extractor(degrees(*shapes), buffer_m).observe([scene(red, nir, classes)])

    assert found.rows.tolist() == [row for row, values in enumerate(expected) if len(values)]
    assert len(found.rows) > 30
    assert found.pixels.tolist() == [len(expected[row]) for row in found.rows]
    assert found.ndvi == pytest.approx([expected[row].mean() for row in found.rows], abs=1e-6)
    assert found.ndvi_std == pytest.approx([expected[row].std() for row in found.rows], abs=1e-6)


def test_points_slivers_and_outlines_along_pixel_edges(scene):
    shapes = box(2, 2, 6, 6), box(8.2, 2, 9.8, 30), box(3, 3, 4, 4).centroid, box(50, 2, 50.5, 3)
    extractor = Extractor(degrees(*shapes))
    found = extractor.observe([scene()])
    assert (found.rows.tolist(), found.pixels.tolist()) == ([0, 2], [16, 1])
    cloudy = extractor.observe([scene(classes=9)])
    assert (cloudy.rows.tolist(), cloudy.too_small.tolist()) == ([], [1])
    assert Extractor(degrees(*shapes), 100).observe([scene()]).too_small.tolist() == [0, 1]
    assert not len(extractor.observe([]).rows)
    assert not len(extractor.observe([scene(left=X - 90_000)]).rows)


def test_the_offset_follows_nodata_and_a_double_one_is_noticed(scene):
    extractor = Extractor(degrees(box(0, 0, 10, 10)))
    red = np.where(np.arange(40) < 3, 0, 1500)
    found = extractor.observe([scene(red, 4000, offset=-0.1)])
    assert (found.ndvi[0], found.pixels[0]) == (pytest.approx(0.7143, abs=1e-4), 70)
    warnings = []
    assert not len(extractor.observe([scene(500, offset=-0.1)], warnings.append).rows)
    assert "negative reflectance" in warnings[0]


def test_overlapping_tiles_count_each_pixel_once(scene, monkeypatch):
    monkeypatch.setattr(extraction, "CACHE_BYTES", 0)
    monkeypatch.setattr(extraction, "SEAM_BATCH_PIXELS", 100)
    outlines = degrees(box(20, 0, 65, 10), box(32, 0, 38, 10), box(10, 20, 45, 30))
    found = Extractor(outlines).observe([scene(), scene(nir=9000, left=X + 300)])
    assert found.pixels.tolist() == [450, 60, 350]
    assert found.ndvi == pytest.approx([(50 + 280) / 450, 0.5, (150 + 40) / 350])
    assert found.scene.tolist() == [1, 0, 0]


def test_a_parcel_across_two_zones_is_measured_whole(scene):
    left, top = Transformer.from_crs(CRS, 32632, always_xy=True).transform(X + 300, Y + 100)
    scenes = [scene(), scene(left=left, top=top, crs=32632, size=60)]
    found = Extractor(degrees(box(10, 5, 65, 25)), 0).observe(scenes)
    assert found.pixels[0] == pytest.approx(55 * 20, rel=0.02)


def test_split_datastrips_are_joined(scene):
    columns = np.arange(40)
    scenes = [scene(np.where(columns < 12, 1000, 0)), scene(np.where(columns >= 8, 1000, 0))]
    assert Extractor(degrees(box(0, 0, 30, 10))).observe(scenes).pixels.tolist() == [300]


def test_the_newest_baseline_wins_and_then_the_clearest(scene):
    observe = Extractor(degrees(box(0, 0, 10, 10))).observe
    clear, hazy = scene(), scene(classes=np.where(np.arange(20) < 2, 9, 4))
    assert observe([hazy, clear]).scene.tolist() == [1]
    assert observe([replace(hazy, baseline=5), clear]).pixels.tolist() == [60]
    cloudy = replace(scene(classes=9), baseline=5)
    assert not len(observe([cloudy, clear]).rows)
    other_pass = replace(cloudy, sensed=cloudy.sensed.replace(minute=10))
    assert observe([other_pass, clear]).pixels.tolist() == [100]


def test_a_truncated_band_is_named(scene):
    broken = scene()
    with Path(broken.red.address).open("r+b") as file:
        file.truncate(900)
    with pytest.raises(InputError) as refusal:
        Extractor(degrees(box(0, 0, 30, 30))).observe([broken])
    assert refusal.value.file == broken.red.address


def test_altitude_across_the_tiles_of_a_folder(raster, tmp_path):
    raster(np.full((10, 10), 100), step=30)
    raster(np.full((10, 10), 200), step=30, left=X + 300)
    outlines = degrees(box(24, 0, 36, 6), box(0.1, 0.1, 0.3, 0.3), box(90, 0, 95, 5))
    np.testing.assert_allclose(altitudes_m(outlines, str(tmp_path)), [150, 100, np.nan])


def test_a_mask_beside_the_heights_is_not_averaged_in(raster, tmp_path):
    raster(np.full((10, 10), 100), step=30)
    raster(np.full((10, 10), 1), step=30)
    with pytest.raises(InputError, match="cover the same ground"):
        altitudes_m(degrees(box(0, 0, 6, 6)), str(tmp_path))


def test_chips_show_the_clear_scene_on_a_fixed_scale(scene):
    def centre(*scenes):
        return Image.open(io.BytesIO(render_chips(scenes, outline))).getpixel((128, 128))

    outline, elsewhere = degrees(box(5, 5, 15, 15), box(60, 5, 70, 15))
    green, bare = scene(nir=9000), scene(nir=1100)
    assert centre(green)[1] > centre(green)[0]
    assert centre(bare)[1] < centre(bare)[0]
    assert centre(scene(classes=9), green) == centre(green)
    assert len(set(centre(replace(bare, green=bare.red, blue=bare.red)))) == 1
    assert render_chips([green], elsewhere) is None
    assert render_chips([scene(red=0)], outline) is None

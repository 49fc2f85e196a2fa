import json
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from parcelwatch.errors import InputError
from parcelwatch.imagery import rasters
from parcelwatch.imagery.scenes import Band
from parcelwatch.imagery.sources import find_scenes, stac
from tests.harness.stac_server import Catalogue, serving
from tests.harness.synthetic_rasters import BOUNDS, last_value, ndvi_of, write_raster


def item(day, collection="sentinel-2-l2a", prefix="/files/"):
    return {
        "id": f"{collection}-{day}",
        "collection": collection,
        "bbox": BOUNDS,
        "properties": {"datetime": f"2024-03-0{day}T10:40:00Z", "s2:processing_baseline": "05.10"},
        "assets": {band: {"href": f"{prefix}{band}.tif"} for band in ("B04", "B08", "SCL")},
    }


@pytest.fixture
def catalogue(tmp_path, monkeypatch):
    monkeypatch.setattr(rasters, "FIRST_RETRY_DELAY_S", 0.01)
    for band, value in {"B04": 1500, "B08": 4000, "SCL": 4}.items():
        write_raster(tmp_path / f"{band}.tif", value, side=256)
    return Catalogue(tmp_path, [item(day) for day in range(1, 8)])


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_search_outlasts_short_pages_and_failures(catalogue, method):
    failures = {"/": [502], "/search": [429, 503], "/files/B04.tif": [503, 429]}
    with serving(replace(catalogue, method=method, failures=failures)) as server:
        scenes = find_scenes(server.url, bounds=BOUNDS, start=date(2024, 3, 2))
        assert [scene.day.day for scene in scenes] == [2, 3, 4, 5, 6, 7]
        assert ndvi_of(scenes[0]) == 0.7143
    searches = [each["query"] for each in server.requests() if each["path"] == "/search"]
    assert {query["datetime"] for query in searches} == {"2024-03-01T00:00:00Z/.."}
    reads = [r for r in server.requests() if "files" in r["path"] and r["method"] == "GET"]
    assert all(each["range"] for each in reads)
    assert {each["path"] for each in reads} == {"/files/B04.tif", "/files/B08.tif"}


def test_a_lasting_failure_is_reported_without_secrets_and_then_forgotten(catalogue):
    failures = {"/": [500] * 5, "/files/B04.tif": [403]}
    with serving(replace(catalogue, failures=failures)) as server:
        with pytest.raises(InputError, match="HTTP 500") as search:
            find_scenes(f"{server.url}/?key=secret", bounds=BOUNDS)
        band = Band(f"{server.url}/files/B04.tif?key=secret", "GTiff")
        with pytest.raises(InputError, match="cannot be read") as read:
            last_value(band)
        assert "key=secret" not in f"{search.value} {read.value}"
        assert last_value(band) == 1500


def test_the_collection_is_c1_or_must_be_chosen(catalogue):
    names = ("sentinel-2-l2a", "sentinel-2-c1-l2a")
    with serving(replace(catalogue, collections=names, items=[item(1, n) for n in names])) as api:
        assert [s.id for s in find_scenes(api.url, bounds=BOUNDS)] == ["sentinel-2-c1-l2a-1"]
    with serving(replace(catalogue, collections=("a", "b"), items=[item(1, "b")])) as api:
        for collection in None, "misspelt":
            with pytest.raises(InputError, match="--collection, one of: a, b"):
                find_scenes(api.url, bounds=BOUNDS, collection=collection)
        assert find_scenes(api.url, bounds=BOUNDS, collection="b")


def test_too_many_items_are_refused(catalogue, monkeypatch):
    monkeypatch.setattr(stac, "MAX_ITEMS", 3)
    with serving(catalogue), pytest.raises(InputError, match="limit of 3 items"):
        find_scenes(catalogue.url, bounds=BOUNDS)


def test_a_static_catalogue_is_read_from_disk_or_the_web(catalogue, tmp_path):
    links = [{"rel": "item", "href": name} for name in ("lost.json", "item.json")]
    links.append({"rel": "child", "href": "catalog.json"})
    (tmp_path / "catalog.json").write_text(json.dumps({"stac_version": "1.0.0", "links": links}))
    (tmp_path / "item.json").write_text(json.dumps(item(1, prefix="./")))
    with serving(catalogue):
        for folder in tmp_path, f"{catalogue.url}/files":
            with pytest.warns(UserWarning, match="lost.json"):
                (scene,) = find_scenes(f"{folder}/catalog.json", bounds=BOUNDS)
            assert ndvi_of(scene) == 0.7143


@pytest.mark.parametrize("prefix", ["file://{}/", "{}/", "/vsizip/{}/", "GTIFF_RAW:{}/"])
def test_a_remote_item_cannot_name_a_local_file(catalogue, tmp_path, prefix):
    catalogue.items = [item(1, prefix=prefix.format(tmp_path))]
    with serving(catalogue), pytest.raises(InputError, match=r"not allowed|cannot be read"):
        ndvi_of(find_scenes(catalogue.url, bounds=BOUNDS)[0])


def test_planetary_computer_addresses_are_signed_when_opened(catalogue, monkeypatch):
    catalogue.items = [item(1, prefix="/signed/")]
    with serving(catalogue):
        monkeypatch.setattr(rasters, "PLANETARY_COMPUTER_HOST", catalogue.url.split("/")[2])
        monkeypatch.setattr(rasters, "PLANETARY_COMPUTER_TOKENS", f"{catalogue.url}/token")
        (scene,) = find_scenes(catalogue.url, bounds=BOUNDS)
        assert ndvi_of(scene) == 0.7143
    assert "?" not in scene.red.address
    assert [each["path"] for each in catalogue.requests()].count("/token") == 1


def test_the_data_space_is_read_with_s3_keys(catalogue, monkeypatch):
    catalogue.items = [item(1, prefix="s3://eodata/")]
    with serving(catalogue):
        monkeypatch.setenv("AWS_S3_ENDPOINT", catalogue.url.split("/")[2])
        monkeypatch.setenv("AWS_HTTPS", "NO")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
        (scene,) = find_scenes(catalogue.url, bounds=BOUNDS)
        assert ndvi_of(scene) == 0.7143


def test_each_providers_item_gets_its_offset(shared_data):
    offsets = [
        find_scenes(str(path), bounds=(-180, -90, 180, 90))[0].red.offset
        for path in sorted(shared_data.glob("imagery/s2_metadata/stac/*.json"))
    ]
    # Two of the Data Space, Earth Search c1, v0 and two of v1, and the Planetary Computer.
    np.testing.assert_allclose(offsets, [-0.1, -0.1, -0.1, 0, 0, 0, 0])

"""A tile with its halo gives what the whole season gives."""

from dataclasses import replace

import numpy as np
import pytest

from parcelwatch.claims import tiles
from parcelwatch.claims.clouds import find_outliers
from parcelwatch.claims.nearest import nearest_peers
from parcelwatch.claims.places import Places
from parcelwatch.claims.settings import PRESETS, Preset
from parcelwatch.claims.similarity import Similarity, peer_band, score_similarity
from tests.parcelwatch.claims.landscapes import awkward_season


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "TILE_PARCELS", 100)


def cut(claims):
    return tiles.cut_tiles(claims.longitude, claims.latitude, claims.series.counts > 0)


@pytest.mark.parametrize("preset", Preset)
def test_the_halo_holds_every_peer_and_not_the_whole_season(preset):
    claims, settings = awkward_season(900), replace(PRESETS[preset], max_peers=30)
    claims.crops[:3] = "rare"
    surroundings = tiles.Surroundings(
        Places.of(claims), claims.crops, claims.series.counts, settings
    )
    nearest, band = nearest_peers(claims, settings), peer_band(claims, claims.crops, settings)
    parts, sizes = [], []
    for own in cut(claims):
        rows = surroundings.with_halo(own)
        near, inside = claims.take(rows), rows.searchsorted(own)
        parts.append(score_similarity(near, settings, rows=inside))
        found = nearest_peers(near, settings, rows=inside)
        assert np.array_equal(np.append(rows, -1)[found], nearest[own])
        mean = peer_band(near, claims.crops[own], settings, rows=inside).mean
        assert np.array_equal(mean, band.mean[claims.series.locate(own)[1]], equal_nan=True)
        sizes.append(len(rows))
    assert np.mean(sizes) < len(claims) / 2
    whole = score_similarity(claims, settings).take(np.concatenate(cut(claims)))
    np.testing.assert_equal(vars(Similarity.joined(parts)), vars(whole))


def test_clouds_are_voted_on_within_a_tile_as_in_the_season():
    claims = awkward_season(900)
    whole = find_outliers(claims)
    assert whole.any()
    for own in cut(claims):
        assert np.array_equal(find_outliers(claims.take(own)), whole[claims.series.locate(own)[1]])


def test_land_that_was_never_seen_does_not_thin_a_tile_out():
    longitude = np.linspace(10, 11, 700)
    observed = np.arange(700) % 50 == 0
    assert len(tiles.cut_tiles(longitude, longitude, observed)) == 1
    parts = tiles.cut_tiles(longitude, longitude, ~observed)
    assert sorted(np.concatenate(parts)) == list(range(700))
    assert {len(part) for part in parts} <= set(range(64, 133))

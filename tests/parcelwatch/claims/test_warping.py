"""Nearest peers and the intra-class rank, which both warp many pairs at once."""

import itertools
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from parcelwatch.claims.nearest import nearest_peers
from parcelwatch.claims.rank import intra_class_ranks
from parcelwatch.claims.settings import PRESETS, Preset, Settings
from tests.parcelwatch.claims import naive
from tests.parcelwatch.claims.landscapes import awkward_season, claims_from


@pytest.fixture(scope="module", params=Preset)
def season(request):
    claims, settings = awkward_season(190, dates=9), PRESETS[request.param]
    curves = naive.curves(claims, settings)
    cost = cache(lambda a, b: naive.dtw(curves[a], curves[b], settings.dtw_band_days)[0])
    return claims, settings, curves, lambda *pair: math.sqrt(cost(*sorted(pair)))


@pytest.mark.parametrize("max_peers", [25, 500])
def test_nearest_peers_are_those_of_a_full_search(season, max_peers):
    claims, settings, curves, distance = season
    settings, metres = replace(settings, max_peers=max_peers), naive.metres_apart(claims)
    for target, found in enumerate(nearest_peers(claims, settings).tolist()):
        peers = naive.peers(claims, metres, target, None, settings) if curves[target] else []
        ranked = sorted((distance(target, peer), peer) for peer in peers if curves[peer])
        assert found == ([peer for _, peer in ranked] + [-1] * 5)[:5]


def test_equally_near_peers_are_taken_by_id():
    claims = claims_from(np.full((9, 6), 0.5), longitude=np.linspace(0.01, 0, 9))
    assert nearest_peers(claims, Settings())[2].tolist() == [0, 1, 3, 4, 5]


@pytest.mark.parametrize(("max_peers", "sample", "error"), [(25, 5_000, 0), (500, 1_000, 0.05)])
def test_ranks_match_naive(season, max_peers, sample, error):
    claims, settings, curves, distance = season
    settings = replace(settings, max_peers=max_peers, rank_sample_pairs=sample)
    metres, expected = naive.metres_apart(claims), np.full(len(claims), np.nan)
    for target, crop in enumerate(claims.crops):
        peers = naive.peers(claims, metres, target, crop, settings)
        if crop and curves[target] and len(peers) >= settings.min_peers:
            usable = [peer for peer in peers if curves[peer]]
            expected[target] = naive.rank(
                [distance(target, peer) for peer in usable],
                itertools.starmap(distance, itertools.combinations(usable, 2)),
            )
    assert 0 < np.isnan(expected).mean() < 1
    assert intra_class_ranks(claims, settings) == pytest.approx(expected, abs=error, nan_ok=True)


@pytest.mark.parametrize("preset", Preset)
@pytest.mark.parametrize(("target", "rank"), [(0.4, 0.3333), (0.75, 0.8333), (1.0, 1.0)])
def test_rank_vector(preset, target, rank):
    claims = claims_from([[target], [0.2], [0.3], [0.5], [0.6]])
    settings = replace(PRESETS[preset], min_peers=1, min_dates=1)
    assert intra_class_ranks(claims, settings)[0] == pytest.approx(rank, abs=5e-5)

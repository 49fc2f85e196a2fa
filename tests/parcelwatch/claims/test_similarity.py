from dataclasses import replace

import numpy as np
import pytest

from parcelwatch.claims.insight.matrix import Separability
from parcelwatch.claims.norms import Norms
from parcelwatch.claims.settings import PRESETS, Preset, Settings
from parcelwatch.claims.similarity import Similarity, peer_band, score_similarity
from tests.parcelwatch.claims import naive
from tests.parcelwatch.claims.landscapes import awkward_season, claims_from


def close(expected):
    return pytest.approx(expected, rel=2e-4, abs=2e-5, nan_ok=True)


@pytest.mark.parametrize("preset", Preset)
@pytest.mark.parametrize(
    "season", [{"count": 200}, {"count": 70, "dates": 300, "gaps": 0.92, "crops": 2}]
)
def test_scores_match_naive(preset, season):
    claims, settings = awkward_season(**season), replace(PRESETS[preset], max_peers=30)
    series, metres = naive.series_of(claims), naive.metres_apart(claims)
    result = score_similarity(claims, settings)
    assert result.crops.tolist() == sorted(set(claims.crops) - {""})
    assert 0 < np.isnan(result.scores).mean() < 1
    claimed_band = peer_band(claims, claims.crops, settings)
    first_crop_band = peer_band(claims, np.full(len(claims), result.crops[0], object), settings)
    for target, claim in enumerate(claims.crops):
        terms, bands = {}, {"": {}}
        for column, crop in enumerate(result.crops):
            peers = naive.peers(claims, metres, target, crop, settings)
            bands[crop] = naive.band(series[target], [series[peer] for peer in peers], settings)
            terms[crop] = naive.terms(series[target], bands[crop])
            score, cell = naive.score(terms[crop], settings), (target, column)
            assert result.scores[cell] == close(score)
            if crop == claim:
                farthest = metres[target, peers[-1]] if peers else np.nan
                assert result.dates_used[target] == len(terms[crop])
                assert result.peer_counts[target] == len(peers)
                assert result.radius_m[target] == close(farthest)
        best = [*result.crops, None][result.best_hypothesis[target]]
        assert best == naive.best_hypothesis(claim, terms, settings)
        span = claims.series.span(target)
        for band, crop in ((claimed_band, claim), (first_crop_band, result.crops[0])):
            expected = [bands[crop].get(day, (np.nan, np.nan)) for day in series[target]]
            assert band.mean[span] == close([mean for mean, _ in expected])
            assert band.std[span] == close([sigma for _, sigma in expected])


def percentiles(similarity, min_count):
    norms = Norms.of(similarity, Separability.of(similarity))
    return norms.percentiles(similarity, min_count=min_count)


def test_percentiles_are_taken_within_the_claimed_crop():
    claims = awkward_season(200)
    result = score_similarity(claims, Settings(min_peers=10))
    own = result.claim_scores
    for target, crop in enumerate(claims.crops):
        scored = own[(claims.crops == crop) & ~np.isnan(own)]
        known = len(scored) >= 20 and not np.isnan(own[target])
        expected = 100 * (scored < own[target]).mean() if known else np.nan
        assert percentiles(result, 20)[target] == close(expected)


def test_percentile_vector():
    similarity = Similarity.unknown(np.array(["rye"], object), np.zeros(6, np.int32))
    similarity.scores[:, 0] = similarity.claim_scores[:] = [0.5, 1, 1, 2, 8, np.nan]
    assert percentiles(similarity, 1) == close([0, 20, 20, 60, 80, np.nan])


def test_the_radius_widens_only_to_its_limit_and_is_reported():
    kilometres = np.array([0, *range(30, 50), 400])
    claims = claims_from(np.full((22, 6), 0.5), longitude=kilometres / 111.3195)
    default, paper = (score_similarity(claims, PRESETS[preset]) for preset in Preset)
    assert default.scores[[0, -1], 0] == close([0, np.nan])
    assert default.radius_m[[0, -1]] == close([49_000, np.nan])
    assert paper.peer_counts[0] == 0


def test_rivals_are_compared_on_shared_dates():
    # Barley has the lower raw score only because it was not seen on the target's one odd date.
    rows = [[0.5] * 5 + [0.9]] + [[0.5] * 6] * 20 + [[0.52] * 5 + [np.nan]] * 20
    claims = claims_from(rows, crops=["wheat"] * 21 + ["barley"] * 20)
    for shared, expected in ((True, "wheat"), (False, "barley")):
        result = score_similarity(claims, Settings(rank_on_shared_dates=shared))
        assert result.crops[result.best_hypothesis[0]] == expected


@pytest.mark.parametrize("shared", [True, False])
def test_the_claim_wins_a_tie(shared):
    claims = claims_from([[0.6] * 6] + [[0.5] * 6] * 60, crops=["b", *"abc" * 20])
    assert score_similarity(claims, Settings(rank_on_shared_dates=shared)).best_hypothesis[0] == 1

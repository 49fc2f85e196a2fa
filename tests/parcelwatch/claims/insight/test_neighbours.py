"""Distances by crop, against the functions for one pair."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from parcelwatch.claims.distances import dtw_distance, euclidean_distance
from parcelwatch.claims.insight import neighbours
from parcelwatch.claims.insight.neighbours import distances_by_crop
from parcelwatch.claims.settings import PRESETS, Preset, Settings
from tests.parcelwatch.claims.landscapes import claims_from

RAW = {"min_dates": 1, "normalise": False}


def street(gaps):
    """Parcel n is the nth nearest to parcel 0."""
    random = np.random.default_rng(2)
    values = random.uniform(0.1, 0.9, (90, 14))
    values[random.random(values.shape) < gaps] = np.nan
    crops = random.choice(["wheat", "maize", ""], 90).tolist()
    return claims_from(values, crops=crops, longitude=np.arange(90) / 2e3)


@pytest.mark.parametrize(
    ("preset", "gaps", "measure", "pair", "options"),
    [
        (Preset.DEFAULT, 0.4, "euclidean", euclidean_distance, {}),
        (Preset.DEFAULT, 0, "dtw", dtw_distance, {}),  # gaps would be filled on the grid
        (Preset.PAPER, 0.4, "euclidean", euclidean_distance, RAW | {"max_gap_days": None}),
        (Preset.PAPER, 0.4, "dtw", dtw_distance, RAW | {"band_days": None}),
    ],
)
def test_one_parcel_against_its_nearest(preset, gaps, measure, pair, options):
    claims = street(gaps)
    curves = [
        (claims.series.days[s], claims.series.values[s]) for s in map(claims.series.span, range(61))
    ]
    expected = defaultdict(list)
    for peer in range(1, 61):
        if not np.isnan(distance := pair(*curves[0], *curves[peer], **options)):
            expected[claims.crops[peer]].append(distance)
    found = distances_by_crop(claims, np.array([0]), replace(PRESETS[preset], max_peers=60))[
        measure
    ]
    assert [entry["crop"] for entry in found] == sorted(
        expected, key=lambda c: np.median(expected[c])
    )
    for entry in found:
        distances = expected[entry["crop"]]
        assert entry["count"] == len(distances)
        assert entry["quartiles"] == pytest.approx(np.quantile(distances, [0.25, 0.5, 0.75]), 6e-3)


def test_a_whole_crop_is_sampled_alike_each_time(monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_TARGETS", 7)
    first, again = (distances_by_crop(street(0), np.arange(90), Settings()) for _ in range(2))
    assert first == again
    assert sum(entry["count"] for entry in first["dtw"]) == 7 * 89


@pytest.mark.parametrize("values", [[[0.5] * 6], [[np.nan] * 6, [0.5] * 6]])
def test_a_lone_or_unseen_parcel_has_no_distances(values):
    found = distances_by_crop(claims_from(values), np.array([0]), Settings())
    assert found["euclidean"] == found["dtw"] == []

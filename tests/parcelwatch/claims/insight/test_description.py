"""The matrix, violins, ROC curves and groups, against counts made pair by pair."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from parcelwatch.claims.insight import description
from parcelwatch.claims.insight.groups import suggest_groups
from parcelwatch.claims.insight.matrix import Separability
from parcelwatch.claims.insight.separability import FALSE_ALARM_RATES, roc_auc, roc_curve
from parcelwatch.claims.insight.violins import violin
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.similarity import score_similarity
from tests.parcelwatch.claims.landscapes import awkward_season, claims_from


def naive_auc(higher, lower):
    return np.mean([(a > b) + (a == b) / 2 for a in higher for b in lower])


def described(claims):
    similarity = score_similarity(claims, Settings())
    insight = description.describe(similarity, Separability.of(similarity))
    assert json.loads(json.dumps(insight, allow_nan=False)) == insight
    return similarity, insight


def random_scores(claim_counts):
    claimed = np.repeat(np.arange(len(claim_counts)), claim_counts)
    scores = np.random.default_rng(0).lognormal(size=(len(claimed), len(claim_counts)))
    crops = np.array([f"crop {code:03}" for code in range(len(claim_counts))], dtype=object)
    return SimpleNamespace(crops=crops, claimed=claimed, scores=scores.astype(np.float32))


def grouped(auc):
    auc = np.array(auc, dtype=float)
    crops = np.array(list("ABCD"[: len(auc)]), dtype=object)
    found = suggest_groups(Separability(crops, np.full(len(auc), 50), np.full(auc.shape, 50), auc))
    return [group["name"] for group in found]


def test_a_worked_auc():
    assert roc_auc(np.array([1, 3, 8.0]), np.array([0.5, 1, 2, 4])) == pytest.approx(17 / 24)


@pytest.mark.parametrize("seed", range(5))
def test_auc_and_roc_with_ties(seed):
    random = np.random.default_rng(seed)
    higher, lower = np.sort(random.integers(0, 30, 41)), np.sort(random.integers(0, 25, 50))
    assert roc_auc(higher, lower) == pytest.approx(naive_auc(higher, lower))
    expected = [
        max((higher > t).mean() for t in range(-1, 31) if (lower > t).mean() <= rate)
        for rate in FALSE_ALARM_RATES
    ]
    assert roc_curve(higher, lower) == pytest.approx(expected)


def test_every_cell_of_an_awkward_season():
    similarity, insight = described(awkward_season(500, crops=6))
    violins = {(entry["claim"], entry["hypothesis"]): entry for entry in insight["violins"]}
    known = 0
    for claim, hypothesis in np.ndindex(6, 6):
        column = similarity.scores[:, hypothesis]
        row, own = (
            column[(similarity.claimed == c) & ~np.isnan(column)] for c in (claim, hypothesis)
        )
        auc = insight["auc"][claim][hypothesis]
        assert insight["counts"][claim][hypothesis] == len(row)
        if claim == hypothesis or min(len(row), len(own)) < 20:
            assert auc is None
        else:
            known += 1
            assert auc == pytest.approx(naive_auc(row, own), abs=5.1e-4)
        assert ((claim, hypothesis) in violins) == bool(len(row))
        if len(row):
            entry = violins[claim, hypothesis]
            assert entry["quartiles"] == pytest.approx(np.quantile(row, [0.25, 0.5, 0.75]), 6e-3)
            assert bool(entry["roc"]) == (auc is not None)
    assert 0 < known < 30


def test_twenty_parcels_a_side_are_needed():
    auc = Separability.of(random_scores([20, 20, 19])).auc
    assert np.argwhere(~np.isnan(auc)).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("crop", ["", "wheat"])
def test_a_season_with_nothing_to_compare(crop):
    _, insight = described(claims_from(np.full((3, 6), 0.5), crops=[crop] * 3))
    assert insight["auc"] == ([[None]] if crop else [])
    assert insight["violins"] == insight["groups"] == []


def test_a_density_peaks_where_the_values_do():
    random = np.random.default_rng(1)
    scores = np.sort(np.concatenate([random.lognormal(0, 0.3, 900), random.lognormal(3, 0.3, 100)]))
    shape = violin(scores, log=True)
    steps, density = np.geomspace(*shape["span"], len(shape["density"])), np.array(shape["density"])
    assert steps[density.argmax()] == pytest.approx(1, rel=0.2)
    assert density[steps > 5].sum() / density.sum() == pytest.approx(0.1, abs=0.02)


def test_few_values_are_points_and_equal_ones_still_draw():
    assert violin(np.arange(9.0), log=False)["points"] == list(range(9))
    zeros = violin(np.zeros(10), log=True)
    assert (zeros["points"], zeros["span"], max(zeros["density"])) == ([], [0.01, 0.01], 99)


def test_groups_need_both_directions_and_do_not_chain():
    assert grouped([[None, 0.6], [0.6, None]]) == ["A + B"]
    assert grouped([[None, 0.6], [0.9, None]]) == []
    assert grouped([[None, 0.6], [None, None]]) == []
    for ends in 0.95, None:
        assert grouped([[None, 0.7, ends], [0.7, None, 0.6], [ends, 0.6, None]]) == ["B + C"]
    assert grouped([[None, 0.7, 0.7], [0.7, None, 0.6], [0.7, 0.6, None]]) == ["A + B + C"]


def test_limits_keep_common_crops_their_closest_rivals_and_the_focus(monkeypatch):
    monkeypatch.setattr(description, "MAX_CROPS", 4)
    monkeypatch.setattr(description, "MAX_VIOLINS", 8)
    similarity = random_scores([21, 40, 40, 22, 40, 40])
    separability = Separability.of(similarity)
    insight = description.describe(similarity, separability)
    assert (insight["claim_counts"], insight["crops_left_out"]) == ([40] * 4, 2)
    closest = np.nanargmin(np.array(insight["auc"], dtype=float), axis=1)
    assert {(entry["claim"], entry["hypothesis"]) for entry in insight["violins"]} == {
        (crop, other) for crop in range(4) for other in (crop, closest[crop])
    }
    focused = description.describe(similarity, separability, ["crop 000", "crop 003"])
    assert focused["claim_counts"] == [21, 40, 40, 22]
    assert {(0, 3), (3, 0)} <= {(v["claim"], v["hypothesis"]) for v in focused["violins"]}

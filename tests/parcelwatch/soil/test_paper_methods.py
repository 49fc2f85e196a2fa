from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from parcelwatch.soil.confusion import Confusion, confusion
from parcelwatch.soil.cycle import Method, Verdict
from parcelwatch.soil.paper import paper_cycles, ssc
from parcelwatch.soil.paper.dhc import dhc_areas
from parcelwatch.soil.paper.references import synthetic_references
from parcelwatch.soil.paper.sax import Shapes
from parcelwatch.soil.paper.segmentation import dead_band_of, segment
from parcelwatch.soil.reasons import sentence

START, STEP = datetime(2024, 5, 1, tzinfo=UTC), timedelta(minutes=15)
METHODS = [method for method in Method if method != Method.DEFAULT]
C = np.r_[40 + 10 * np.arange(32) / 32, 50 - 3 * np.arange(8) / 8, 47 - 7 * np.arange(344) / 344]


def joined(*cycles):
    return np.concatenate([C[-48:], *cycles, C[:48]])


def frame(values):
    times = pd.date_range(START, periods=len(values), freq=STEP)
    return pd.DataFrame({"time": times, "depth_cm": 20.0, "moisture": values})


def triangle(rise_hours, hours, height=10):
    return np.interp(np.arange(0, hours, 0.25), (0, rise_hours, hours), (40, 40 + height, 40))


def test_the_clean_series_gives_its_valleys_peak_and_fall():
    values = joined(C, C, C, C)
    sections = segment(values, STEP, dead_band=True)
    assert dead_band_of(values) == 0.05
    assert sections.start.tolist() == [48, 432, 816, 1200, 1584]
    assert (sections.peak[0], sections.consumption[0]) == (80, 88)


def test_the_clean_series_gives_the_full_line_and_rate():
    cycle = paper_cycles(frame(joined(C, C, C, C)), Method.RULES, dead_band=True)[0]
    days = (cycle.end - cycle.consumption_start) / timedelta(days=1)
    assert cycle.full_moisture == pytest.approx(47)
    assert (cycle.full_moisture - cycle.end_moisture) / days == pytest.approx(1.953, abs=1e-3)


def test_noise_splits_cycles_unless_there_is_a_dead_band():
    for seed in range(20):
        values = joined(C, C, C, C) + np.random.default_rng(seed).normal(0, 0.05, 1632)
        assert len(segment(values, STEP, dead_band=True).start) - 1 == 4
        assert len(segment(values, STEP).start) - 1 > 4


def test_sax_words():
    assert Shapes([np.arange(1.0, 9)]).words(4, 4).tolist() == [[0, 1, 2, 3]]
    assert Shapes([C]).words(6, 6).tolist() == [[5, 4, 3, 2, 1, 0]]
    assert Shapes([np.ones(8)]).words(4, 2).tolist() == [[2, 2]]


def test_ssc_votes():
    assert ssc.ssc_votes([2 * C + 5, C[::-1], C], 2, [2], *ssc.ENSEMBLE).tolist() == [18, -18]
    assert ssc.ssc_votes([C, *synthetic_references(40)], 1, range(1, 28), *ssc.ENSEMBLE) == [16]


def test_dhc_areas():
    assert dhc_areas([C[::-1], C + 20, C], 2, [2]) == pytest.approx([0, 2])


def test_a_cycle_is_never_its_own_reference():
    assert dhc_areas([C, C + 20], 2, [0, 1]) == pytest.approx([2, 2])
    assert ssc.ssc_votes([C, C, C, C[::-1]], 4, range(4), *ssc.ENSEMBLE).tolist() == [-18] * 4


def test_confusion_rates():
    rates = Confusion(tp=27, fp=2, fn=14, tn=73).to_json()
    expected = {"accuracy": 0.862, "precision": 0.931, "recall": 0.659, "f1": 0.771}
    expected["false_positive_rate"] = 0.027
    assert {key: round(rates[key], 3) for key in expected} == expected
    assert Confusion(0, 0, 0, 3).precision is None


def test_confusion_counts_labels_against_closed_cycles():
    cycles = paper_cycles(frame(joined(C, C, triangle(6, 24), triangle(6, 24))), Method.RULES)
    times = [START, *(cycle.start for cycle in cycles)]
    labels = zip(times, (True, True, False, True, False, True), strict=True)
    assert confusion(cycles, labels) == Confusion(1, 1, 1, 1, unmatched=2)


@pytest.mark.parametrize(
    ("shape", "reason"),
    [
        (triangle(6, 48), "paper_rules_met"),
        (triangle(6, 240), "paper_rules_met"),
        (triangle(6, 47), "paper_too_short"),
        (triangle(6, 241), "paper_too_long"),
        (triangle(6, 96, height=1), "paper_small_range"),
        (triangle(2, 96), "paper_brief_irrigation"),
    ],
)
def test_basic_rules(shape, reason):
    cycle = paper_cycles(frame(joined(C, shape)), Method.RULES)[1]
    assert cycle.reason == reason
    assert sentence(cycle)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_accepts_regular_cycles_and_keeps_the_rules(method):
    cycles = paper_cycles(frame(joined(*[C] * 8, triangle(6, 24))), method)
    assert {cycle.verdict for cycle in cycles[1:7]} == {Verdict.VALID}
    assert [cycle.verdict for cycle in cycles[8:]] == [Verdict.INVALID, Verdict.OPEN]
    assert all(map(sentence, cycles))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("values", [[], [40.0], [40.0] * 500, [np.nan] * 50])
def test_a_series_without_wetting_has_no_cycles(method, values):
    assert paper_cycles(frame(np.array(values)), method) == []


def test_labels_replace_the_synthetic_references():
    readings = frame(joined(*[triangle(80, 96)] * 3, C))
    labels = [(START + timedelta(days=day), True) for day in (2, 6)]
    for given, expected in ((None, [-1, -1, -1, 1]), (labels, [1, 1, 1, -1])):
        cycles = paper_cycles(readings, Method.SSC, labels=given, alphabet=6, word_length=6)
        assert [cycle.vote for cycle in cycles[:-1]] == expected


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        (Method.DEFAULT, {}, "not one of"),
        (Method.SSC, {"alphabet": 6}, "both"),
        (Method.TRP, {"alphabet": 17, "word_length": 4}, "3 to 16"),
        (Method.DHC, {"alphabet": 6, "word_length": 4}, "takes no"),
    ],
)
def test_unfit_options_are_refused(method, options, message):
    with pytest.raises(ValueError, match=message):
        paper_cycles(frame(C), method, **options)

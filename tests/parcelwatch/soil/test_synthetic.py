from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

from parcelwatch.soil.synthetic import simulate_probe
from parcelwatch.soil.synthetic_field import STYLES, Fault
from parcelwatch.soil.water_balance import SOILS, Column

START = datetime(2024, 5, 1, 7, tzinfo=UTC)


@pytest.mark.parametrize("soil", SOILS)
def test_water_is_conserved(soil):
    column, water_mm = Column(soil, 8, 40), np.random.default_rng(0).gamma(0.1, 10, 600)
    before = column.moisture.sum()
    history = column.run(water_mm, np.full(600, 0.05), sealed_ticks=300)
    gained = column.moisture.sum() - before
    assert gained + column.taken_mm + column.lost_mm == pytest.approx(water_mm.sum())
    assert history.max() == soil.saturation


@pytest.mark.parametrize("style", STYLES)
def test_a_longer_run_begins_with_the_same_readings(style):
    short, long = (simulate_probe(3, start=START, days=days, style=style) for days in (20.3, 45))
    assert short.frame.equals(long.frame[: len(short.frame)])
    assert short.rain.equals(long.rain.iloc[: len(short.rain)])
    assert short.labels == long.labels[: len(short.labels)]


def test_labels_tell_what_the_readings_show():
    probe = simulate_probe(1, start=START, days=400, style="pivot")
    mean = probe.frame.groupby("time")["moisture"].mean()
    # A pivot's aborted pass seldom reaches a sensor.
    assert {label.fault for label in probe.labels} >= {"", *Fault} - {Fault.ABORTED}
    for label, following in pairwise(probe.labels):
        drying = mean[label.peak : following.start]
        longest_gap = drying.index.diff().max()
        assert (longest_gap > timedelta(hours=4)) == (label.fault == Fault.GAP)
        if label.is_valid:
            assert drying.iloc[:5].median() > drying.iloc[-5:].median() + 0.5

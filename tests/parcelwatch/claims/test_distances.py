import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parcelwatch.claims.distances import dtw_distance, euclidean_distance
from tests.parcelwatch.claims import naive

DAYS = [0, 10, 20, 30, 40]
PAIR = DAYS, [0.2, 0.8, 0.5, 0.2, 0.2], DAYS, [0.2, 0.2, 0.2, 0.8, 0.4]
SERIES = st.dictionaries(
    st.integers(0, 120), st.integers(-10_000, 10_000).map(lambda units: units / 10_000), min_size=4
)


def test_euclidean_vector():
    assert euclidean_distance(*PAIR, normalise=False) == pytest.approx(0.9220, abs=5e-5)
    assert euclidean_distance(*PAIR) == pytest.approx(0.4123, abs=5e-5)


@pytest.mark.parametrize(("band_days", "raw"), [(None, 0.09), (20, 0.09), (15, 0.53), (0, 0.85)])
def test_dtw_vector(band_days, raw):
    assert dtw_distance(*PAIR, band_days=band_days, normalise=False) == pytest.approx(raw)


def test_normalised_dtw_vector():
    assert dtw_distance(*PAIR) == pytest.approx(0.1342, abs=5e-5)


@given(SERIES, SERIES, st.sampled_from([None, 5, 20]))
def test_distances_match_naive(x, y, reach):
    pair = list(x), list(x.values()), list(y), list(y.values())
    cost, length = naive.dtw(x, y, reach)
    known = min(len(x), len(y)) >= 5 and cost < math.inf
    expected = math.sqrt(cost / length) if known else math.nan
    assert dtw_distance(*pair, band_days=reach) == pytest.approx(expected, abs=1e-6, nan_ok=True)

    aligned = {day: naive.value_on(y, day, reach or math.inf) for day in x}
    squares = [(x[day] - value) ** 2 for day, value in aligned.items() if value is not None]
    expected = math.sqrt(np.mean(squares)) if len(squares) >= 5 else math.nan
    distance = euclidean_distance(*pair, max_gap_days=reach)
    assert distance == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_a_gap_that_blocks_every_path_is_unknown():
    assert math.isnan(dtw_distance([0, 5, 50, 95, 100], [0.5] * 5, [0, 5, 10, 95, 100], [0.5] * 5))


@pytest.mark.parametrize("distance", [dtw_distance, euclidean_distance])
def test_malformed_series_are_refused(distance):
    with pytest.raises(ValueError, match="a value per day"):
        distance([0, 1], [0.5], [0], [0.5])
    with pytest.raises(ValueError, match="two values on one day"):
        distance([0, 0], [0.5, 0.6], [0], [0.5])

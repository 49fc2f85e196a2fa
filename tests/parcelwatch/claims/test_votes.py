from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from parcelwatch.claims.places import Places
from parcelwatch.claims.votes import carried_nearby
from tests.parcelwatch.claims.landscapes import awkward_season


@pytest.mark.parametrize("count", [20, 63, 200])
def test_votes_match_a_count_by_group_and_date(count):
    claims = awkward_season(count)
    votes = np.random.default_rng(1).integers(0, 4, len(claims.series.days), dtype=np.uint8)
    route = Places.of(replace(claims, altitude_m=np.zeros(count))).route
    groups = max(1, count // 32)
    group_of = np.empty(count)
    for group in range(groups):
        group_of[route[group * 32 :]] = group
    ballots = pd.Series(votes).groupby([group_of.repeat(claims.series.counts), claims.series.days])
    expected = ballots.transform(lambda v: sum(v > 0) >= 8 and sum(v > 1) >= 0.6 * sum(v > 0))
    assert 0 < expected.mean() < 1
    assert carried_nearby(claims, votes, share=0.6).tolist() == expected.tolist()

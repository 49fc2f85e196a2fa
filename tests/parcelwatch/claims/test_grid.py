import numpy as np
import pytest

from parcelwatch.claims.grid import fill_grid
from tests.parcelwatch.claims import naive
from tests.parcelwatch.claims.landscapes import awkward_season


@pytest.mark.parametrize(("dates", "grid_dates"), [(14, 14), (300, 75)])
def test_gaps_are_filled_and_ends_held(dates, grid_dates):
    claims = awkward_season(60, dates=dates)
    grid = fill_grid(claims.series)
    assert len(set(grid.days)) == grid_dates
    assert grid.days[[0, -1]].tolist() == [claims.series.days.min(), claims.series.days.max()]
    for row, series in zip(grid.values, naive.series_of(claims), strict=True):
        if series:
            expected = np.interp(grid.days, list(series), list(series.values()))
            assert row == pytest.approx(expected, abs=5.1e-5)
        else:
            assert np.isnan(row).all()

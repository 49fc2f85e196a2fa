import numpy as np

from parcelwatch.claims.series import Series


def test_take_reorders_repeats_and_keeps_empty_parcels():
    series = Series.from_observations([0, 0, 2], [10, 20, 15], [0.25, 0.5, 0.75], parcel_count=3)

    taken = series.take([2, 1, 0, 2])

    assert taken.offsets.tolist() == [0, 1, 1, 3, 4]
    assert taken.days.tolist() == [15, 10, 20, 15]
    assert np.array_equal(taken.values, [0.75, 0.25, 0.5, 0.75])
    assert len(series.take([])) == 0

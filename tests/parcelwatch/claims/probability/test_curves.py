import numpy as np

from parcelwatch.claims.probability.curves import NDVI_NOISE, curves_of
from parcelwatch.claims.probability.folds import deal_folds, rms_difference
from parcelwatch.claims.series import Series


def curves(ndvi):
    parcel, column = np.indices(ndvi.shape).reshape(2, -1)
    return curves_of(
        Series.from_observations(parcel, 10 * column, ndvi.ravel(), parcel_count=len(ndvi))
    )


def test_a_lone_dip_is_lifted_and_a_lasting_one_kept():
    ndvi = np.full((9, 6), 0.7)
    ndvi[0, 2] = ndvi[1, 2:4] = ndvi[2, 5] = 0.1
    expected = ndvi.copy()
    expected[0, 2] = 0.7
    np.testing.assert_allclose(curves(ndvi).ndvi, expected, atol=1e-4)


def test_unseen_dates_take_their_gaussian_expectation():
    ndvi = (np.random.default_rng(0).random((50, 1)) * np.linspace(0.3, 0.9, 6)).round(4)
    ndvi[0, 4:] = np.nan
    held = np.where(np.isnan(ndvi), ndvi[0, 3], ndvi)
    mean, covariance = held.mean(axis=0), np.cov(held.T, bias=True) + NDVI_NOISE**2 * np.eye(6)
    naive = mean[4:] + covariance[4:, :4] @ np.linalg.solve(
        covariance[:4, :4], ndvi[0, :4] - mean[:4]
    )
    result = curves(ndvi)
    np.testing.assert_allclose(result.ndvi[0, 4:], naive, atol=3e-3)
    assert result.coverage[0] < 0.5
    assert (result.coverage[1:] == 1).all()


def test_rms_difference_matches_numpy():
    ndvi = np.random.default_rng(0).random((9, 5), np.float32)
    naive = np.sqrt(((ndvi - ndvi[::-1]) ** 2).mean(axis=1))
    np.testing.assert_allclose(rms_difference(ndvi, np.arange(9), 8 - np.arange(9)), naive, 1e-5)


def test_folds_keep_duplicates_together_and_rare_crops_apart():
    crop, group = np.array([0] * 80 + [1] * 3), np.array([5, *range(82)])
    for in_blocks, changes in [(False, 69), (True, 7)]:
        fold = deal_folds(group, crop, in_blocks=in_blocks)
        assert fold[0] == fold[6]
        assert len(set(fold[80:])) == 3
        assert np.count_nonzero(np.diff(fold[10:80])) == changes

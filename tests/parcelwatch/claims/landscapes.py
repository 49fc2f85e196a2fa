"""Synthetic seasons for the tests of scoring."""

import numpy as np

from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.series import Series


def claims_from(values, *, days=None, crops=None, longitude=0.0, latitude=0.0, altitude_m=np.nan):
    """A row of `values` per parcel, NaN for a gap."""
    values = np.asarray(values, dtype=float)
    count, dates = values.shape
    days = 10 * np.arange(dates) if days is None else np.asarray(days)
    parcel, column = np.indices(values.shape).reshape(2, -1)
    return SeasonClaims(
        np.array([f"p{row:05}" for row in range(count)], dtype=object),
        np.array(["wheat"] * count if crops is None else crops, dtype=object),
        *(np.full(count, given, dtype=float) for given in (longitude, latitude, altitude_m)),
        Series.from_observations(parcel, days[column], values.ravel(), parcel_count=count),
    )


def awkward_season(count, *, seed=0, dates=14, gaps=0.3, crops=4):
    """A village, scattered farms and piles on one spot, across the antimeridian and New Year.

    Some parcels have no crop, no altitude, few observations or none.
    """
    random = np.random.default_rng(seed)
    spread = random.choice([0.01, 0.1, 0.9], count, p=[0.45, 0.45, 0.1])
    longitude = (random.normal(0, spread) + 360) % 360 - 180
    latitude = random.normal(-17, spread)
    piled = np.flatnonzero(random.random(count) < 0.25)
    spot = random.choice(piled[:2], len(piled))
    longitude[piled], latitude[piled] = longitude[spot], latitude[spot]
    altitude_m = random.choice([np.nan, 100, 300, 420], count, p=[0.4, 0.3, 0.2, 0.1])
    shares = 1 / np.arange(1, crops + 1) ** 1.5
    crop = random.choice(crops, count, p=shares / shares.sum())
    days = 19_650 + np.sort(random.choice(max(160, dates), dates, replace=False))
    values = 0.5 + 0.3 * np.sin(days / 30 + crop[:, None]) + random.normal(0, 0.05, (count, dates))
    cloudiness = random.choice([gaps, 0.8, 1], (count, 1), p=[0.9, 0.06, 0.04])
    values[random.random(values.shape) < cloudiness] = np.nan
    declared = np.where(random.random(count) < 0.1, random.integers(-1, crops, count), crop)
    return claims_from(
        values,
        days=days,
        crops=[f"crop {code:03}" if code >= 0 else "" for code in declared],
        longitude=longitude,
        latitude=latitude,
        altitude_m=altitude_m,
    )

"""A small synthetic register with two crops and one wrong claim."""

from datetime import date, timedelta

import geopandas as gpd
import numpy as np
import pandas as pd
from shapely import box

PARCELS = 80
WRONG = "007"  # grows maize, claims wheat
UNSEEN = "079"  # has no signals
DATES = [date(2024, 3, 1) + timedelta(days=15 * step) for step in range(14)]


def register(season=2024, west=11.0):
    numbers = np.arange(PARCELS)
    x, y = west + numbers % 10 * 0.003, 48 + numbers // 10 * 0.002
    frame = gpd.GeoDataFrame(
        {
            "parcel_id": [f"{number:03}" for number in numbers],
            "crop": np.where(numbers % 2, "maize", "wheat"),
            "season": season,
            "holding": np.where(numbers < 10, "North", "South"),
        },
        geometry=box(x, y, x + 0.002, y + 0.001),
        crs=4326,
    )
    frame.loc[frame.parcel_id == WRONG, "crop"] = "wheat"
    return frame


def signals():
    rng = np.random.default_rng(3)
    steps = np.arange(len(DATES))
    rows = []
    for number in range(PARCELS - 1):
        curve = 0.2 + 0.6 * np.exp(-(((steps - (9 if number % 2 else 4)) / 2.5) ** 2))
        values = (curve + rng.normal(0, 0.03, len(steps))).round(4)
        rows += [(f"{number:03}", day, value) for day, value in zip(DATES, values, strict=True)]
    return pd.DataFrame(rows, columns=["parcel_id", "date", "ndvi"])

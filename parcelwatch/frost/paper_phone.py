"""The paper's local mode: a station's history as a few rows that a phone can forecast from.

A row stands for a cluster of like hours and holds their mean change of temperature. Hart's
condensing would keep the hours nearest to 0 °C, which are poor examples of change.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.cluster import KMeans

from parcelwatch.weather.times import DAY_S, HOUR_S, epoch_seconds
from parcelwatch.weather.variables import TEMPERATURE

LEADS = list(range(1, 16))  # from dusk to dawn in winter
MIN_HOURS, HOURS_PER_ROW, MAX_ROWS, NEIGHBOURS = 72, 4, 300, 4
# The difference in each feature that counts as one unit of distance.
SCALES = {
    "temperature": 12.0,
    "temperature_change": 1.5,
    "hour_sine": 0.35,
    "hour_cosine": 0.35,
    "humidity": 25.0,
    "humidity_change": 20.0,
}
SOFTENING = 0.1  # so that an exact match does not take all the weight


def condensed_model(hours: pd.DataFrame) -> dict[str, Any] | None:
    """Plain JSON values, or None with under three days of complete examples."""
    air_c, humidity = hours[TEMPERATURE], hours["relative_humidity"]
    middle_hour = epoch_seconds(hours.index) % DAY_S / HOUR_S - 0.5
    features = _features(air_c, air_c.shift(), middle_hour, humidity, humidity.shift())
    changes_c = np.column_stack([air_c.shift(-lead) - air_c for lead in LEADS])
    complete = ~np.isnan(changes_c).any(axis=1) & ~np.isnan(features[:, 1])
    humid = complete & ~np.isnan(features[:, -1])
    if humid.sum() >= max(MIN_HOURS, complete.sum() / 2):
        complete = humid
    else:
        features = features[:, :-2]
    if complete.sum() < MIN_HOURS:
        return None
    scales = list(SCALES.values())[: features.shape[1]]
    points = features[complete] / scales
    count = min(len(np.unique(points.round(3), axis=0)), len(points) // HOURS_PER_ROW, MAX_ROWS)
    clusters = KMeans(count, n_init=1, max_iter=15, random_state=0).fit_predict(points)
    means = pd.DataFrame(np.hstack([features, changes_c])[complete]).groupby(clusters).mean()
    rows, changes_c = np.hsplit(means.to_numpy(), [len(scales)])
    return {
        "features": list(SCALES)[: len(scales)],
        "scales": scales,
        "neighbours": NEIGHBOURS,
        "softening": SOFTENING,
        "leads": list(LEADS),
        "rows": rows.round(2).tolist(),
        "changes_c": changes_c.round(1).tolist(),
    }


def condensed_forecast(
    model: dict[str, Any],
    temperature_c: float,
    earlier_temperature_c: float,
    utc_hour: float,
    humidity: float | None = None,
    earlier_humidity: float | None = None,
) -> list[float]:
    """The temperature at each of the model's leads, from readings now and an hour earlier."""
    asked = _features(temperature_c, earlier_temperature_c, utc_hour, humidity, earlier_humidity)
    apart = (np.array(model["rows"]) - asked[: len(model["scales"])]) / model["scales"]
    squared = np.nansum(apart**2, axis=1)  # what was not typed does not count
    nearest = np.argsort(squared, kind="stable")[: model["neighbours"]]
    weights = 1 / (squared[nearest] + model["softening"])
    changes_c = np.average([model["changes_c"][row] for row in nearest], 0, weights)
    return (temperature_c + changes_c).tolist()


def _features(*readings: ArrayLike | None) -> NDArray[np.float64]:
    air_c, earlier_c, hour, humidity, earlier_humidity = np.array(readings, float)
    angle = hour * np.pi / 12
    daily = np.sin(angle), np.cos(angle)
    return np.stack([air_c, air_c - earlier_c, *daily, humidity, humidity - earlier_humidity], -1)

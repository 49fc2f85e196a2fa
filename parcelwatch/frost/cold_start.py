"""Forecasts for a station too new to have its own model. They need only a thermometer."""

import numpy as np
from numpy.typing import NDArray

from parcelwatch.frost.blend import Path
from parcelwatch.frost.features import Floats, bridged, trailing_mean, usual_day
from parcelwatch.frost.forecast import LEADS

FADE_HOURS = 9
LASTING_SHARE = 0.6
DIURNAL_SPREAD_C = 2.8 * (1 - np.exp(-LEADS / 5)) + 0.25
PERSISTENCE_SPREAD_C = 5.5 * np.sin(np.pi * LEADS / 24) ** 0.9 + 3 * LEADS / 24


def first_days(now_c: Floats) -> tuple[Path, NDArray[np.bool_]]:
    """The usual day plus today's fading departure from it; persistence until there is a day.

    Also says for which hours of issue the usual day is known at every lead.
    """
    usual_c = usual_day(bridged(now_c))
    anomaly_c = now_c - usual_c[:, 0]
    lasting_c = LASTING_SHARE * trailing_mean(anomaly_c, 24)
    fading_c = (anomaly_c - lasting_c)[:, None] * np.exp(-((LEADS / FADE_HOURS) ** 1.5))
    diurnal_c = usual_c[:, 1:] + lasting_c[:, None] + fading_c
    known = np.isfinite(diurnal_c)
    temperature_c = np.where(known, diurnal_c, now_c[:, None])
    spread_c = np.where(known, DIURNAL_SPREAD_C, PERSISTENCE_SPREAD_C)
    return Path(temperature_c, spread_c), known.all(axis=1)

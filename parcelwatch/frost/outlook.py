"""Leans a station's forecast towards a weather model's, which sees fronts coming."""

import numpy as np
import pandas as pd

from parcelwatch.frost.features import Floats
from parcelwatch.frost.forecast import LEADS
from parcelwatch.weather.variables import TEMPERATURE

WEIGHT = 0.6 * LEADS / (LEADS + 6)  # a judgement, not a measurement
BIAS_FADE_HOURS = 6


def with_outlook(own_c: Floats, measured_c: pd.Series, outlook: pd.DataFrame) -> Floats:
    """`own_c` starts after the last hour of `measured_c`. Leads without an outlook stay as is."""
    times = pd.date_range(end=measured_c.index[-1] + pd.Timedelta(days=1), periods=72, freq="h")
    modelled_c = outlook[TEMPERATURE].reindex(times).to_numpy(float)
    bias_c = measured_c.reindex(times[:48]).to_numpy(float) - modelled_c[:48]
    # A cold hollow differs from the weather model by night, so the bias goes by time of day.
    usual_bias_c = np.ma.masked_invalid(bias_c.reshape(2, 24)).mean(axis=0).filled(bias_c[-1])
    fading_c = (bias_c[-1] - usual_bias_c[-1]) * np.exp(-LEADS / BIAS_FADE_HOURS)
    return own_c + WEIGHT * np.nan_to_num(modelled_c[48:] + usual_bias_c + fading_c - own_c)

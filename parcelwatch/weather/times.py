"""Times as plain numbers, for array arithmetic."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

HOUR_S, DAY_S = 3600, 86_400


def epoch_seconds(times: ArrayLike) -> NDArray[np.float64]:
    moments = pd.DatetimeIndex(times).to_numpy("datetime64[us]")
    return moments.astype(np.int64) / 1e6

"""What a frost forecast says, whichever model made it."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

LEADS = np.arange(1, 25)
QUANTILES = (np.arange(99) + 1) / 100


@dataclass(frozen=True)
class Night:
    """The night under way, or else the coming one: from sunset to an hour after sunrise."""

    start: datetime
    end: datetime
    coldest_at: datetime
    minimum_c: NDArray[np.float64]  # of the readings still to come, at each of `QUANTILES`


@dataclass(frozen=True)
class Forecast:
    """Arrays hold the hourly mean at each of `LEADS`, with NaN for unknown."""

    issued: datetime  # a whole hour, in UTC
    method: str
    provisional: bool  # the station is too new for its own model
    temperature_c: NDArray[np.float64]
    low_c: NDArray[np.float64]  # the 80 % interval
    high_c: NDArray[np.float64]
    frost_probability: NDArray[np.float64]  # of 0 °C or less
    wet_bulb_c: NDArray[np.float64]
    night: Night | None

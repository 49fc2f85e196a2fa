"""The three basic rules that every classifier of the paper requires."""

import numpy as np
from numpy.typing import NDArray

from parcelwatch.soil.paper.segmentation import ROUNDING, Sections, Values

MIN_HOURS, MAX_HOURS = 2 * 24, 10 * 24
MIN_RANGE = 1.0
MIN_IRRIGATION_HOURS = 2


def broken_rules(values: Values, seconds: Values, sections: Sections) -> NDArray[np.str_]:
    """For each closed section, the reason that names the first rule it breaks, or ''."""
    start = sections.start
    hours = np.diff(seconds[start]) / 3600
    irrigation_hours = (seconds[sections.peak] - seconds[start])[:-1] / 3600
    extent = (np.maximum.reduceat(values, start) - np.minimum.reduceat(values, start))[:-1]
    broken = {
        "paper_too_short": hours < MIN_HOURS,
        "paper_too_long": hours > MAX_HOURS,
        "paper_small_range": extent <= MIN_RANGE + ROUNDING,
        "paper_brief_irrigation": irrigation_hours <= MIN_IRRIGATION_HOURS,
    }
    return np.select(list(broken.values()), list(broken), "")

"""Synthetic cycles, which stand in as references until a user has labelled real ones."""

from itertools import product

import numpy as np

from parcelwatch.soil.paper.segmentation import Values

RISE = 10
RISE_HOURS, FALLS, DAYS = (6, 9, 12), (0, 1.5, 3), (3, 5, 7)
FALL_HOURS, STEP_HOURS = 2, 0.25


def synthetic_references(valley: float) -> list[Values]:
    return [
        valley
        + np.interp(
            np.arange(0, 24 * days, STEP_HOURS),
            (0, rise_hours, rise_hours + FALL_HOURS, 24 * days),
            (0, RISE, RISE - fall, 0),
        )
        for rise_hours, fall, days in product(RISE_HOURS, FALLS, DAYS)
    ]

"""Density Histogram Comparison: a cycle is valid when it keeps to the references' moisture."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from parcelwatch.soil.paper.segmentation import ROUNDING, Values

MAX_AREA = 1.5
SAMPLE = 50


def dhc_areas(cycles: Sequence[Values], judged: int, references: Sequence[int]) -> Values:
    """For the first `judged` cycles, the mean area, 0 to 2, not shared with the latest references.

    `references` are positions in `cycles`. A cycle that passes joins them.
    """
    bins, distinct = pd.factorize(np.floor(np.concatenate(cycles) + ROUNDING))
    parts = np.split(bins, np.cumsum([len(cycle) for cycle in cycles[:-1]]))
    densities = np.array([np.bincount(part, minlength=len(distinct)) / len(part) for part in parts])
    valid, given = list(references), set(references)
    areas = np.empty(judged)
    for at in range(judged):
        sample = [other for other in valid[-SAMPLE - 1 :] if other != at][-SAMPLE:]
        areas[at] = np.abs(densities[sample] - densities[at]).sum() / len(sample)
        if areas[at] < MAX_AREA and at not in given:
            valid.append(at)
    return areas

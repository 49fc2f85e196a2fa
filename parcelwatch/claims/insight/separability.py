"""Whether two crops can be told apart."""

import numpy as np
from numpy.typing import NDArray

# Closer together near zero, where a curve bends and where an inspector works.
FALSE_ALARM_RATES = np.array([0, 1, 2, 5, 10, 15, 20, 30, 40, 50, 60, 70, 80, 90, 100]) / 100


def roc_auc(higher: NDArray[np.floating], lower: NDArray[np.floating]) -> float:
    """The chance that a value of `higher` exceeds one of `lower`, with ties counting half."""
    ordered = np.sort(lower)
    below = ordered.searchsorted(higher)
    maybe_tied = ~(ordered.take(below, mode="clip") > higher)  # few, so searching twice is cheap
    ties = ordered.searchsorted(higher[maybe_tied], "right") - below[maybe_tied]
    return float((below.sum() + ties.sum() / 2) / (len(higher) * len(ordered)))


def roc_curve(
    higher: NDArray[np.floating],
    lower: NDArray[np.floating],
    false_alarm_rates: NDArray[np.float64] = FALSE_ALARM_RATES,
) -> NDArray[np.float64]:
    """The share of `higher` above the lowest threshold that at most each share of `lower` exceeds.

    Both must be in ascending order.
    """
    alarms = (false_alarm_rates * len(lower) + 1e-9).astype(int)
    thresholds = lower[np.maximum(len(lower) - 1 - alarms, 0)]
    caught = 1 - higher.searchsorted(thresholds, "right") / len(higher)
    return np.where(alarms < len(lower), caught, 1.0)


def separability_from_rivals(
    probabilities: NDArray[np.float32],
    claimed: NDArray[np.intp],
    rival: NDArray[np.intp],
    wanted: NDArray[np.bool_],
) -> NDArray[np.float64]:
    """For the wanted claims, how well the models sort parcels of their crop from the rival's."""
    result = np.full(len(claimed), np.nan)
    for crop, other in np.unique(np.column_stack([claimed, rival])[wanted], axis=0):
        odds = probabilities[:, crop] / probabilities[:, other]
        of_crop = claimed == crop
        result[wanted & of_crop & (rival == other)] = roc_auc(odds[of_crop], odds[claimed == other])
    return result

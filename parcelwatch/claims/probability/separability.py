"""Whether two crops can be told apart."""

import numpy as np
from numpy.typing import NDArray


def roc_auc(higher: NDArray[np.floating], lower: NDArray[np.floating]) -> float:
    """The chance that a value of `higher` exceeds one of `lower`, with ties counting half."""
    ordered = np.sort(lower)
    beaten = np.searchsorted(ordered, higher, "left") + np.searchsorted(ordered, higher, "right")
    return float(beaten.mean() / (2 * len(ordered)))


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

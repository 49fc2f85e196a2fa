"""Where probabilities and scores turn into consequences."""

import numpy as np
from numpy.typing import NDArray

# A false flag accuses a farmer, so it counts for more than two missed ones.
DOUBTFUL_PROBABILITY = 0.7
# An alert stays open down to here, so that a wavering probability does not ring twice.
STILL_DOUBTED_PROBABILITY = 0.5
LOOSE_FIT_PROBABILITY = 0.25
# Dropping a training label accuses nobody, so it takes less than a flag.
DROP_PROBABILITY = 0.5

UNLIKE_SCORE, UNLIKE_PERCENTILE = 3.0, 95.0


def unlike_peers(
    score: NDArray[np.floating], percentile: NDArray[np.floating]
) -> NDArray[np.bool_]:
    """The rule on the similarity score alone. A claim with no score is not unlike its peers."""
    return (score > UNLIKE_SCORE) & (percentile >= UNLIKE_PERCENTILE)

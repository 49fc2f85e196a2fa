"""Ways in which right claims are made wrong."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy.baselines import interpolated_curves
from parcelwatch.claims.season import SeasonClaims

WRONG_SHARES = {"frequent": 0.03, "uniform": 0.05, "alike": 0.03, "village": 0.03}
COMMON_CROP_PARCELS = 20
VILLAGE_PARCELS = 15


def inject(
    truth: SeasonClaims, pattern: str, seed: int, share: float | None = None
) -> SeasonClaims:
    random = np.random.default_rng(seed)
    names, grown, sizes = np.unique(truth.crops, return_inverse=True, return_counts=True)
    count = max(1, round(len(truth) * (share or WRONG_SHARES[pattern])))
    chances = _chances(truth, pattern, grown, sizes)
    declared = grown.copy()
    for row in random.permutation(len(truth)):
        missing = count - np.count_nonzero(declared != grown)
        if missing <= 0:
            break
        rows = _village(truth, grown, row)[:missing] if pattern == "village" else [row]
        declared[rows] = random.choice(len(names), p=chances[grown[row]])
    return replace(truth, crops=names[declared])


def _chances(
    truth: SeasonClaims, pattern: str, grown: NDArray[np.intp], sizes: NDArray[np.intp]
) -> NDArray[np.float64]:
    """For each true crop (rows), the chance of each false declaration."""
    other, common = ~np.eye(len(sizes), dtype=bool), sizes >= COMMON_CROP_PARCELS
    if pattern == "alike":
        curves = interpolated_curves(truth)
        means = np.array([curves[grown == crop].mean(axis=0) for crop in range(len(sizes))])
        distance = np.where(other & common, np.linalg.norm(means[:, None] - means, axis=2), np.inf)
        return np.eye(len(sizes))[distance.argmin(axis=1)]
    weights = other * (common if pattern == "uniform" else sizes)
    return weights / weights.sum(axis=1, keepdims=True)


def _village(truth: SeasonClaims, grown: NDArray[np.intp], row: int) -> NDArray[np.intp]:
    """The parcels of a crop that are nearest to one of them, and at most a third of that crop."""
    alike = np.flatnonzero(grown == grown[row])
    east = (truth.longitude[alike] - truth.longitude[row]) * np.cos(np.radians(truth.latitude[row]))
    nearest = np.argsort(np.hypot(east, truth.latitude[alike] - truth.latitude[row]))
    return alike[nearest[: min(VILLAGE_PARCELS, len(alike) // 3)]]

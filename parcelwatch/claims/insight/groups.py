"""Crops that the score cannot tell apart, as candidates for one crop group."""

from itertools import combinations
from typing import TypedDict

import numpy as np

from parcelwatch.claims.insight.matrix import Separability

ALIKE_BELOW_AUC = 0.75  # halfway between a coin toss and certainty
MAX_NAME_LENGTH = 200  # of any crop


class AlikePair(TypedDict):
    crop: str
    other: str
    auc: float  # parcels of `crop`, scored as `other`
    reverse_auc: float


class SuggestedGroup(TypedDict):
    name: str
    crops: list[str]  # most claimed first
    claim_count: int
    pairs: list[AlikePair]  # the best separated first; at most as many as there are crops


def suggest_groups(separability: Separability) -> list[SuggestedGroup]:
    """Groups in which every pair is alike in both directions, largest first.

    This is complete linkage: two groups join only if no crop of one can be told from a crop of
    the other. An unknown AUC keeps them apart.
    """
    apart = np.nan_to_num(np.maximum(separability.auc, separability.auc.T), nan=np.inf)
    members = {crop: [crop] for crop in range(len(apart))}
    while apart.min(initial=np.inf) < ALIKE_BELOW_AUC:
        kept, joined = divmod(int(apart.argmin()), len(apart))
        members[kept] += members.pop(joined)
        apart[kept] = apart[:, kept] = np.maximum(apart[kept], apart[joined])
        apart[joined] = apart[:, joined] = np.inf
    groups = [_describe(separability, crops) for crops in members.values() if len(crops) > 1]
    return sorted(groups, key=lambda group: -group["claim_count"])


def _describe(separability: Separability, members: list[int]) -> SuggestedGroup:
    members = sorted(members, key=lambda crop: (-separability.claim_counts[crop], crop))
    crops, auc = separability.crops, separability.auc
    pairs = sorted(combinations(members, 2), key=lambda pair: -max(auc[pair], auc[pair[::-1]]))
    return {
        "name": _name(crops[members].tolist()),
        "crops": crops[members].tolist(),
        "claim_count": int(separability.claim_counts[members].sum()),
        "pairs": [
            {
                "crop": crops[crop],
                "other": crops[other],
                "auc": round(float(auc[crop, other]), 3),
                "reverse_auc": round(float(auc[other, crop]), 3),
            }
            for crop, other in pairs[: len(members)]
        ],
    }


def _name(crops: list[str]) -> str:
    name = " + ".join(crops)
    return name if len(name) <= MAX_NAME_LENGTH else name[: MAX_NAME_LENGTH - 1] + "…"

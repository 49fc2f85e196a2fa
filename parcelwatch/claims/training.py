"""Which claims are fit to train a crop classifier on."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.claims.season import CONFIRMED, REJECTED
from parcelwatch.claims.thresholds import (
    DROP_PROBABILITY,
    UNLIKE_PERCENTILE,
    UNLIKE_SCORE,
    unlike_peers,
)

NO_CROP = "Dropped: no crop was declared."
WAS_REJECTED = "Dropped: an inspector rejected the claim."
WAS_CONFIRMED = "Kept: an inspector confirmed the claim."
PROBABLY_WRONG = "Dropped: the claim is wrong with a probability of {:.2f} (limit: {:g})."
UNLIKE_PEERS = (
    "Dropped: the similarity score is {:.2f} (limit: {:g}), at percentile {:.1f} (limit: {:g})."
)
UNCHECKED = "Kept unchecked. {}"


def clean_training_set(
    table: pd.DataFrame, decisions: NDArray[np.int8] | None = None, *, by_similarity: bool = False
) -> pd.DataFrame:
    """`keep` and `note` for each row of an assessment table, on the same index.

    An inspector's decision outranks the figures. The note is empty for a claim that passed.
    """
    decided = np.zeros(len(table), np.int8) if decisions is None else np.asarray(decisions)
    if decided.shape != (len(table),):
        raise ValueError(f"expected {len(table)} decisions, got {decided.size}")

    def figures(column: str) -> NDArray[np.float64]:
        return table[column].to_numpy(dtype=np.float64, na_value=np.nan)

    note = np.full(len(table), "", object)
    if by_similarity:
        score, percentile = figures("similarity"), figures("similarity_percentile")
        drop, unchecked = unlike_peers(score, percentile), np.isnan(score + percentile)
        note[drop] = [
            UNLIKE_PEERS.format(own_score, UNLIKE_SCORE, own_percentile, UNLIKE_PERCENTILE)
            for own_score, own_percentile in zip(score[drop], percentile[drop], strict=True)
        ]
        note[unchecked] = UNCHECKED.format("It has no similarity score, or no percentile.")
    else:
        probability = figures("wrong_probability")
        drop, unchecked = probability >= DROP_PROBABILITY, np.isnan(probability)
        note[drop] = [PROBABLY_WRONG.format(own, DROP_PROBABILITY) for own in probability[drop]]
        note[unchecked] = [UNCHECKED.format(reason) for reason in table["reason"][unchecked]]

    keep = ~drop
    keep[decided == CONFIRMED], note[decided == CONFIRMED] = True, WAS_CONFIRMED
    keep[decided == REJECTED], note[decided == REJECTED] = False, WAS_REJECTED
    if "crop" in table:
        undeclared = (table["crop"].fillna("") == "").to_numpy()
        keep[undeclared], note[undeclared] = False, NO_CROP
    return pd.DataFrame({"keep": keep, "note": note}, index=table.index)

"""One assessment of claims with injected errors, and the figures taken from it."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import average_precision_score

from parcelwatch.claims.assess import assess
from parcelwatch.claims.season import SeasonClaims, Verdict
from parcelwatch.claims.settings import Settings


def trial(truth: SeasonClaims, claims: SeasonClaims, until: date | None = None) -> pd.DataFrame:
    """The assessment table, with the columns `wrong`, `flagged` and `usable` added."""
    settings = Settings()
    table = assess(claims, settings, until=until).table
    return table.assign(
        wrong=claims.crops != truth.crops,
        flagged=table["verdict"] == Verdict.DOUBTFUL,
        usable=claims.series.counts >= settings.min_dates,
    )


def average_precision(wrong: ArrayLike, suspicion: ArrayLike) -> float:
    """An unscored parcel ranks last."""
    return float(average_precision_score(wrong, pd.Series(suspicion).rank().fillna(0)))


def mean_precision(tables: Iterable[pd.DataFrame], column: str = "wrong_probability") -> float:
    return float(np.mean([average_precision(t["wrong"], t[column]) for t in tables]))


def flag_figures(tables: Iterable[pd.DataFrame]) -> dict[str, float]:
    pooled = pd.concat(tables)
    return {
        "precision": pooled["wrong"][pooled["flagged"]].mean(),
        "recall": pooled["flagged"][pooled["wrong"]].mean(),
    }

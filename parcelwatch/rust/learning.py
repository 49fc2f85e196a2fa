"""Local incidence two to four weeks ahead, used only while it beats repeating the last count."""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from parcelwatch.rust.learning_features import (
    KEYS,
    LONGEST_DAYS,
    NEIGHBOUR_DAYS,
    one_a_day,
    paired,
    tidy,
    visit_features,
    with_history,
)
from parcelwatch.rust.learning_model import Model, fit
from parcelwatch.translatable import N_
from parcelwatch.weather.quality import Floats

__all__ = ["Learnt", "backtest", "compare", "learn", "predict", "visit_features"]

TRAINING_PAIRS, TEST_PAIRS, TEST_MONTHS = 60, 30, 6
CANDIDATES_AVERAGED = 3
RESAMPLES = 2000
TOO_FEW_PAIRS = N_("Learning needs 60 pairs of visits 14 to 45 days apart, and then a test.")
TOO_SHORT_A_TEST = N_("The test needs 30 pairs of visits in 6 different months.")
NO_BETTER = N_("The model has not clearly beaten repeating the last count.")


@dataclass(frozen=True)
class Learnt:
    comparison: dict[str, Any]
    model: Model | None  # None unless active
    chosen: list[int]
    recent: list[list[Any]]  # the latest visits' KEYS, for trends and neighbours

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Learnt":
        model = Model(**saved["model"]) if saved["model"] else None
        return cls(saved["comparison"], model, saved["chosen"], saved["recent"])


def learn(visits: pd.DataFrame) -> Learnt:
    """From rows of parcel, date, incidence (%) and any features known on that date."""
    visits, pairs, features = _prepared(visits)
    tested, errors = _month_by_month(pairs, features)
    comparison = compare(tested, pairs=len(pairs))
    if not comparison["active"]:
        return Learnt(comparison, None, [], [])
    since = visits["date"].max() - timedelta(2 * LONGEST_DAYS + NEIGHBOUR_DAYS)
    recent = visits.loc[visits["date"] >= since, KEYS].astype({"date": str})
    return Learnt(comparison, fit(pairs, features), _best(errors), recent.to_numpy().tolist())


def predict(learnt: Learnt, visits_now: pd.DataFrame, horizon_days: float) -> Floats:
    """Each row's incidence `horizon_days` after its date: persistence unless active."""
    now = tidy(visits_now)
    if learnt.model is None or now.empty:
        return now["incidence"].to_numpy()
    recent = tidy(pd.DataFrame(learnt.recent, columns=KEYS))
    known = pd.concat([recent, one_a_day(now)]).drop_duplicates(["parcel", "date"], keep="last")
    rows = now[["parcel", "date"]].merge(with_history(one_a_day(known)), how="left")
    return learnt.model.forecasts(rows, horizon_days)[learnt.chosen].mean(axis=0)


def backtest(visits: pd.DataFrame) -> pd.DataFrame:
    """The tested pairs, each with its `outcome` and the `forecast` made without later records."""
    _, pairs, features = _prepared(visits)
    return _month_by_month(pairs, features)[0]


def compare(tested: pd.DataFrame, *, pairs: int) -> dict[str, Any]:
    """Mean absolute errors in points, and the skill with a 95 % interval over whole months."""
    errors = tested[["forecast", "incidence"]].sub(tested["outcome"], axis=0).abs()
    months = errors.groupby(tested["date"].dt.to_period("M")).sum().to_numpy()
    model_error, persistence_error = errors.mean().tolist() if len(tested) else (None, None)
    skill = low = high = None
    if model_error is not None and persistence_error:
        skill = 1 - model_error / persistence_error
        drawn = np.random.default_rng(0).choice(months, (RESAMPLES, len(months))).sum(axis=1)
        skills = 1 - (drawn[:, 0] + 1e-9) / (drawn[:, 1] + 1e-9)
        low, high = np.quantile(skills, [0.025, 0.975]).tolist()
    why_not = None
    if pairs < TRAINING_PAIRS:
        why_not = TOO_FEW_PAIRS
    elif len(tested) < TEST_PAIRS or len(months) < TEST_MONTHS:
        why_not = TOO_SHORT_A_TEST
    elif low is None or low <= 0:
        why_not = NO_BETTER
    return {
        "pairs": pairs,
        "test_pairs": len(tested),
        "test_months": len(months),
        "model_error": model_error,
        "persistence_error": persistence_error,
        "skill": skill,
        "skill_low": low,
        "skill_high": high,
        "active": why_not is None,
        "why_not": why_not,
    }


def _prepared(visits: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    visits = tidy(visits)
    features = [name for name in visits.columns if name not in KEYS]
    visits = with_history(one_a_day(visits))
    return visits, paired(visits), features


def _month_by_month(pairs: pd.DataFrame, features: list[str]) -> tuple[pd.DataFrame, Floats]:
    """The tested pairs, and the candidates' errors on them.

    A month's weights and its choice of candidates both rest on outcomes from before it.
    """
    forecast = np.full(len(pairs), np.nan)
    errors: dict[int, Floats] = {}
    for _, month in pairs.groupby(pairs["date"].dt.to_period("M")):
        known = pairs[pairs["outcome_date"] < month["date"].min()]
        if len(known) < TRAINING_PAIRS:
            continue
        candidates = fit(known, features).forecasts(month, month["horizon_days"].to_numpy())
        past = np.array([errors[row] for row in known.index if row in errors])
        forecast[month.index] = (candidates[_best(past)] if len(past) else candidates).mean(axis=0)
        errors |= zip(month.index, abs(candidates - month["outcome"].to_numpy()).T, strict=True)
    tested = pairs.assign(forecast=forecast).dropna(subset="forecast")
    return tested, np.array(list(errors.values()))


def _best(errors: Floats) -> list[int]:
    return np.argsort(errors.sum(axis=0), kind="stable")[:CANDIDATES_AVERAGED].tolist()

"""Accuracy through the season, under worse conditions, after inspections and for a classifier."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.accuracy.baselines import cleanlab_issues, features_of, new_forest
from benchmarks.accuracy.injection import inject
from benchmarks.accuracy.labelled import part_of
from benchmarks.accuracy.trials import mean_precision, trial
from parcelwatch.claims.season import CONFIRMED, REJECTED, SeasonClaims
from parcelwatch.claims.training import clean_training_set

SEASON_SHARES = (0.25, 0.4, 0.55, 0.7, 0.85, 1.0)
DECIDED_SHARE = 0.02
TRAINING_SHARE, TRAINING_WRONG_SHARE = 0.7, 0.1
# A forest shrugs off most wrong labels. A linear model and the nearest neighbour do not.
LEARNERS = {
    "forest": new_forest,
    "logistic": lambda: make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    "nearest": lambda: make_pipeline(StandardScaler(), KNeighborsClassifier(1)),
}


def through_the_season(sets: dict[str, SeasonClaims], seeds: range) -> Iterator[pd.DataFrame]:
    rows = []
    for name, truth in sets.items():
        first, last = truth.series.days.min(), truth.series.days.max()
        for share in SEASON_SHARES:
            until = np.datetime64(int(first + share * (last - first)), "D").item()
            tables = [trial(truth, inject(truth, "frequent", seed), until) for seed in seeds]
            rows.append((name, f"{share:.0%}", mean_precision(tables)))
    figures = pd.DataFrame(rows, columns=["AP by share of the season", "share", "AP"])
    yield figures.pivot_table("AP", "AP by share of the season", "share", sort=False)


def worse_conditions(sets: dict[str, SeasonClaims], seeds: range) -> Iterator[pd.DataFrame]:
    rows: dict[tuple[str, str], list[pd.DataFrame]] = {}
    for name, whole in sets.items():
        for seed in seeds:
            random = np.random.default_rng([seed, 1])
            thinned = whole.series.where(random.random(len(whole.series.days)) < 0.6)
            conditions = {
                "as it is": (whole, 0.03),
                "1 % wrong": (whole, 0.01),
                "10 % wrong": (whole, 0.1),
                "western half": (
                    part_of(whole, whole.longitude < np.median(whole.longitude)),
                    0.03,
                ),
                "200 parcels": (part_of(whole, random.permutation(len(whole)) < 200), 0.03),
                "60 % of dates": (replace(whole, series=thinned), 0.03),
            }
            for condition, (truth, share) in conditions.items():
                table = trial(truth, inject(truth, "frequent", seed, share))
                rows.setdefault((name, condition), []).append(table)
    figures = pd.Series({key: mean_precision(tables) for key, tables in rows.items()})
    yield figures.unstack(sort=False).rename_axis("AP by condition")


def after_decisions(sets: dict[str, SeasonClaims], seeds: range) -> Iterator[pd.DataFrame]:
    """Inspectors decide the top of the queue. Both runs are measured on the undecided rest."""
    rows = {}
    for name, truth in sets.items():
        row = rows[name] = {}
        for pattern in ("frequent", "village"):
            before, after = [], []
            for seed in seeds:
                claims = inject(truth, pattern, seed)
                table = trial(truth, claims)
                rank = table["wrong_probability"].rank(method="first", ascending=False)
                top = rank <= DECIDED_SHARE * len(table)
                decisions = np.where(table["wrong"], REJECTED, CONFIRMED) * top.to_numpy()
                before.append(table[~top])
                after.append(
                    trial(truth, replace(claims, decisions=decisions.astype(np.int8)))[~top]
                )
            row[f"{pattern}, before"] = mean_precision(before)
            row[f"{pattern}, after"] = mean_precision(after)
    yield pd.DataFrame(rows).T.rename_axis("AP on the undecided")


def classifier_gain(sets: dict[str, SeasonClaims], seeds: range) -> Iterator[pd.DataFrame]:
    """Errors go into the training part alone, and cleaning never sees the test part."""
    rows = [
        {"set": name, "classifier": learner, **accuracies}
        for name, truth in sets.items()
        for seed in seeds
        for learner, accuracies in _test_accuracies(truth, seed).items()
    ]
    yield pd.DataFrame(rows).groupby(["set", "classifier"], sort=False).mean()


def _test_accuracies(whole: SeasonClaims, seed: int) -> dict[str, dict[str, float]]:
    training = np.random.default_rng([seed, 1]).random(len(whole)) < TRAINING_SHARE
    truth, features = part_of(whole, training), features_of(whole)
    claims = inject(truth, "frequent", seed, TRAINING_WRONG_SHARE)
    table, everything = trial(truth, claims), np.ones(len(claims), bool)
    choices = {
        "noisy": (claims.crops, everything),
        "cleaned": (claims.crops, clean_training_set(table)["keep"].to_numpy()),
        "by similarity": (
            claims.crops,
            clean_training_set(table, by_similarity=True)["keep"].to_numpy(),
        ),
        "cleanlab": (claims.crops, ~cleanlab_issues(claims)),
        "true": (truth.crops, everything),
    }
    accuracies: dict[str, dict[str, float]] = {learner: {} for learner in LEARNERS}
    for learner, build in LEARNERS.items():
        for name, (labels, keep) in choices.items():
            fitted = build().fit(features[training][keep], labels[keep])
            accuracies[learner][name] = fitted.score(features[~training], whole.crops[~training])
    return accuracies

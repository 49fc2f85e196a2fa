"""Parcelwatch and the baseline on the same register."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import shapely
from cleanlab.rank import get_label_quality_scores
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold

from benchmarks.scoring.baseline import SETTINGS, Baseline, Register, Rows, Scored
from parcelwatch.claims.grid import distinct_days
from parcelwatch.claims.nearest import nearest_peers
from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.similarity import Similarity, score_similarity

FOLDS, TREES = 5, 100
SCORE_TOLERANCE = 1e-4
SINGLE_PRECISION = 1e-6

Result = TypeVar("Result")


class Stages:
    """Wall-clock seconds by stage. One that is timed on a share of its work is scaled up."""

    def __init__(self) -> None:
        self._seconds: dict[str, float] = {}

    def run(self, name: str, work: Callable[[], Result], *, share: float = 1) -> Result:
        start = time.perf_counter()
        result = work()
        label = name if share == 1 else f"{name}, scaled from a {share:.0%} sample"
        self._seconds[label] = (time.perf_counter() - start) / share
        return result

    @property
    def total_s(self) -> float:
        return sum(self._seconds.values())

    def __str__(self) -> str:
        parts = "; ".join(f"{name}: {seconds:.1f}" for name, seconds in self._seconds.items())
        return f"{self.total_s:.1f} s ({parts})"


def score_both_ways(claims: SeasonClaims, sample: int | None) -> tuple[Stages, Stages, str]:
    """Our stages, the baseline's, and how well they agree. Exits if they do not."""
    ours, theirs = Stages(), Stages()
    similarity = ours.run("similarity", lambda: score_similarity(claims, SETTINGS))
    nearest = ours.run("nearest peers", lambda: nearest_peers(claims, SETTINGS))

    series = claims.series
    days = distinct_days(series)
    ndvi = np.full((len(claims), len(days)), np.nan, np.float32)
    owner = np.repeat(np.arange(len(claims)), series.counts)
    ndvi[owner, np.searchsorted(days, series.days)] = series.values
    place = claims.longitude, claims.latitude, claims.altitude_m
    baseline, targets, scored = _score(Register(claims.crops, *place, days, ndvi), sample, theirs)
    return ours, theirs, _agreement(similarity, nearest, baseline, targets, scored)


def baseline_check(parcels: Path, signals: Path, output: Path, sample: int | None) -> Stages:
    """From files to file. It validates nothing, and has no cloud filter, rank or reasons."""
    stages = Stages()
    table, register = stages.run("reading", lambda: _read(parcels, signals))
    baseline, targets, scored = _score(register, sample, stages)
    folds = FOLDS if sample is None else 1
    quality = stages.run("forest", lambda: _label_quality(baseline, folds), share=folds / FOLDS)

    def write() -> None:
        ids = np.append(table["parcel_id"].to_numpy(object), "")
        table.iloc[targets].assign(
            label_quality=quality[targets],
            similarity=scored.scores[np.arange(len(targets)), baseline.claimed[targets]],
            best_hypothesis=np.append(baseline.crops, "")[scored.best_hypothesis],
            nearest_peers=list(map(";".join, ids[scored.nearest])),
        ).to_csv(output, index=False)

    stages.run("writing", write, share=len(targets) / len(table))
    return stages


def _score(register: Register, sample: int | None, stages: Stages) -> tuple[Baseline, Rows, Scored]:
    baseline = stages.run("indexing", lambda: Baseline(register))
    targets = baseline.targets(sample)
    share = len(targets) / len(register.crops)
    return baseline, targets, stages.run("scoring", lambda: baseline.score(targets), share=share)


def _agreement(
    similarity: Similarity, nearest: Rows, baseline: Baseline, targets: Rows, scored: Scored
) -> str:
    scores = similarity.scores[targets]
    if not np.allclose(scores, scored.scores, rtol=SCORE_TOLERANCE, atol=0, equal_nan=True):
        raise SystemExit("The baseline's scores differ from Parcelwatch's.")
    differing = np.flatnonzero((nearest[targets] != scored.nearest).any(axis=1))
    for target, theirs in zip(targets[differing], scored.nearest[differing], strict=True):
        distances = (baseline.distances(target, rows) for rows in (nearest[target], theirs))
        if not np.allclose(*distances, rtol=SINGLE_PRECISION, atol=0):
            raise SystemExit(f"The baseline finds other nearest peers for row {target}.")
    same_best = similarity.best_hypothesis[targets] == scored.best_hypothesis
    return (
        f"{np.isfinite(scores).sum():,} scores agree to "
        f"{np.nanmax(abs(scores / scored.scores - 1)):.0e}; of {len(targets):,} parcels, "
        f"{same_best.sum():,} have the same best hypothesis and {len(targets) - len(differing):,} "
        f"the same nearest peers ({len(differing)} differ by a tie in single precision)"
    )


def _read(parcels: Path, signals: Path) -> tuple[pd.DataFrame, Register]:
    table = gpd.read_file(parcels, use_arrow=True)
    observations = pq.read_table(signals).to_pandas(
        strings_to_categorical=True, date_as_object=False
    )
    ids = observations["parcel_id"].cat
    rows = pd.Index(table["parcel_id"]).get_indexer(ids.categories)[ids.codes]
    columns, dates = pd.factorize(observations["date"].to_numpy(), sort=True)
    ndvi = np.full((len(table), len(dates)), np.nan, np.float32)
    ndvi[rows, columns] = observations["ndvi"]
    return table[["parcel_id", "crop"]], Register(
        table["crop"].to_numpy(object),
        *shapely.get_coordinates(shapely.centroid(table.geometry.array)).T,
        table["altitude"].to_numpy(),
        dates.astype("datetime64[D]").astype(int),
        ndvi,
    )


def _label_quality(baseline: Baseline, folds: int) -> NDArray[np.float64]:
    curves, claimed = np.nan_to_num(baseline.curves).astype(np.float32), baseline.claimed
    shares = np.full((len(claimed), len(baseline.crops)), 1 / len(baseline.crops))
    splits = StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(curves, claimed)
    for taught, judged in list(splits)[:folds]:
        forest = RandomForestClassifier(TREES, n_jobs=-1, random_state=0)
        shares[judged] = forest.fit(curves[taught], claimed[taught]).predict_proba(curves[judged])
    return get_label_quality_scores(claimed, shares, method="normalized_margin")

"""The main comparison, and whether it meets each target."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.accuracy.baselines import forest_margin, plain_similarity
from benchmarks.accuracy.injection import inject
from benchmarks.accuracy.trials import flag_figures, mean_precision, trial
from parcelwatch.claims.season import SeasonClaims

# Precision and recall are promised on the Central Asian and Brazilian sets.
FLAG_TARGET_SETS = ("cawa_", "mato_grosso_")
CALIBRATION_EDGES = (0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1)
MAX_CALIBRATION_GAP = 0.1


def main_patterns(sets: dict[str, SeasonClaims], seeds: range) -> Iterator[pd.DataFrame]:
    queue, pooled = _compare(sets, seeds, ("frequent", "uniform"))
    clean = pd.DataFrame({name: _unaltered(truth) for name, truth in sets.items()}).T
    bands = pd.cut(pooled["wrong_probability"], CALIBRATION_EDGES, include_lowest=True)
    calibration = pooled.groupby(bands, observed=True).agg(
        claims=("wrong", "size"), stated=("wrong_probability", "mean"), wrong=("wrong", "mean")
    )
    yield from (queue, clean.rename_axis("unaltered labels"), calibration)
    yield _targets(queue, clean, calibration)


def harder_patterns(sets: dict[str, SeasonClaims], seeds: range) -> Iterator[pd.DataFrame]:
    yield _compare(sets, seeds, ("alike", "village"))[0]


def _compare(
    sets: dict[str, SeasonClaims], seeds: range, patterns: tuple[str, ...]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows, everything = {}, []
    for name, truth in sets.items():
        for pattern in patterns:
            tables = [
                trial(truth, claims).assign(
                    plain=plain_similarity(claims), forest=forest_margin(claims)
                )
                for claims in (inject(truth, pattern, seed) for seed in seeds)
            ]
            pooled = pd.concat(tables, ignore_index=True)
            everything.append(pooled)
            rows[name, pattern] = {
                "AP": mean_precision(tables),
                "AP similarity": max(mean_precision(tables, c) for c in ("plain", "similarity")),
                "AP forest": mean_precision(tables, "forest"),
                **flag_figures(tables),
                "not assessable": pooled["wrong_probability"][pooled["usable"]].isna().mean(),
            }
    queue = pd.DataFrame(rows).T.rename_axis(["set", "pattern"])
    return queue, pd.concat(everything, ignore_index=True)


def _unaltered(truth: SeasonClaims) -> dict[str, float]:
    table = trial(truth, truth)
    return {
        "flagged": table["flagged"].mean(),
        "not assessable": table["wrong_probability"].isna().mean(),
    }


def _targets(queue: pd.DataFrame, clean: pd.DataFrame, calibration: pd.DataFrame) -> pd.DataFrame:
    lead = (queue["AP"] - queue[["AP similarity", "AP forest"]].max(axis=1)).min()
    shortfall = (1 - queue["AP"]).mean() / (1 - queue["AP forest"]).mean()
    frequent = queue.xs("frequent", level="pattern")
    promised = frequent[frequent.index.str.startswith(FLAG_TARGET_SETS)]
    precision, recall = promised[["precision", "recall"]].min(skipna=False)
    flagged = clean["flagged"].max()
    gap = (calibration["stated"] - calibration["wrong"]).abs().max()
    assessed = 1 - queue["not assessable"].max()
    found = [
        ("Least lead in AP over the better baseline: 0 or more", lead, lead >= 0),
        ("Mean 1 - AP against the forest's: 0.5 or less", shortfall, shortfall <= 0.5),
        ("Least precision at 3 % wrong: 0.8 or more", precision, precision >= 0.8),
        ("Least recall at 3 % wrong: 0.6 or more", recall, recall >= 0.6),
        ("Most flagged on unaltered labels: under 0.02", flagged, flagged < 0.02),
        (f"Widest calibration gap: {MAX_CALIBRATION_GAP} or less", gap, gap <= MAX_CALIBRATION_GAP),
        ("Least share of usable series with a verdict: 0.95 or more", assessed, assessed >= 0.95),
    ]
    rows = [(target, figure, "met" if met else "missed") for target, figure, met in found]
    return pd.DataFrame(rows, columns=["target", "figure", "outcome"]).set_index("target")

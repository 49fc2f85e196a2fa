"""Cycle validity on synthetic probes: `python -m benchmarks.soil_validity [--final]`.

The first half of each series gives the paper's methods their labelled references, and the
second half is scored. No method sees the rain or the irrigation log. Each paper method is
shown in whichever of its four variants makes the fewest errors in that very table.
"""

import argparse
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise, product

import pandas as pd

from parcelwatch.soil.cycle import Cycle, Method, Verdict
from parcelwatch.soil.detect import find_cycles
from parcelwatch.soil.paper import paper_cycles
from parcelwatch.soil.series import probe_series
from parcelwatch.soil.synthetic import Label, Simulated, simulate_probe

START = datetime(2024, 3, 1, tzinfo=UTC)
DAYS = {"sprinkler": 240, "pivot": 180, "flood": 300, "drip": 70}
GROUPS = {
    **{style: [style] for style in DAYS},
    "2 to 10 days apart": ["sprinkler", "pivot", "flood"],
    "all styles": list(DAYS),
}
FIRST_FINAL_SEED = 5000
LEEWAY = timedelta(hours=12)
ERRORS = ["false valid", "false invalid", "missed", "spurious"]
OUTCOMES = ["true valid", "true invalid", *ERRORS]


def outcomes(cycles: list[Cycle], labels: list[Label]) -> Iterator[tuple[str, str, bool, bool]]:
    """Outcome, injected fault, is valid, is called valid. The last label only closes a cycle."""
    for label, following in pairwise(labels):
        inside = [cycle for cycle in cycles if label.start <= cycle.peak < following.start]
        match = max(
            (cycle for cycle in inside if cycle.start <= label.peak + LEEWAY),
            key=lambda cycle: (cycle.end or following.start) - cycle.start,
            default=None,
        )
        if match is None:
            yield "missed", label.fault, label.is_valid, False
        for cycle in inside:
            called_valid = cycle.verdict == Verdict.VALID
            if cycle is match:
                truth = "true" if called_valid == label.is_valid else "false"
                outcome = f"{truth} {'valid' if called_valid else 'invalid'}"
                yield outcome, label.fault, label.is_valid, called_valid
            else:
                yield "spurious", label.fault, False, called_valid


def runs(probe: Simulated, known: list[Label]) -> Iterator[tuple[Method, str, list[Cycle]]]:
    yield Method.DEFAULT, "", find_cycles(probe_series(probe.frame)).cycles
    references = [
        (label.start + (following.start - label.start) / 2, label.is_valid)
        for label, following in pairwise(known)
    ]
    for method, dead_band, labelled in product(list(Method)[1:], (True, False), (True, False)):
        labels = references if labelled else None
        variant = f"{'dead band' if dead_band else 'literal'}{', labelled' * labelled}"
        yield method, variant, paper_cycles(probe.frame, method, labels=labels, dead_band=dead_band)


def trial(seeds: range) -> pd.DataFrame:
    rows = []
    for seed, (style, days) in product(seeds, DAYS.items()):
        probe = simulate_probe(seed, start=START, days=days, style=style)
        half = len(probe.labels) // 2
        for method, variant, cycles in runs(probe, probe.labels[: half + 1]):
            scored = outcomes(cycles, probe.labels[half:])
            rows += [(style, seed, method.value, variant, *outcome) for outcome in scored]
    names = ["style", "seed", "method", "variant", "outcome", "fault", "valid", "called"]
    return pd.DataFrame(rows, columns=names)


def scores(rows: pd.DataFrame) -> pd.DataFrame:
    """`wrong` forgives a missed invalid cycle, and a spurious one that is called invalid."""
    figures: dict[tuple[object, ...], dict[str, float]] = {}
    for key, part in rows.groupby(["method", "variant"], sort=False):
        counts = part["outcome"].value_counts().reindex(OUTCOMES, fill_value=0)
        figures[key] = {
            "cycles": len(part) - counts["spurious"],
            **counts[ERRORS].to_dict(),
            "errors": counts[ERRORS].sum(),
            "wrong": (part["valid"] != part["called"]).sum(),
            "precision": part["valid"][part["called"]].mean(),
            "recall": part["called"][part["valid"]].mean(),
        }
    table = pd.DataFrame(list(figures.values()), pd.MultiIndex.from_tuples(list(figures)))
    return table.sort_values(["errors", "wrong"], kind="stable").groupby(level=0).head(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--final", action="store_true", help="seeds not used in development")
    parser.add_argument("--seeds", type=int, default=6, help="probes of each style")
    options = parser.parse_args()
    first = FIRST_FINAL_SEED if options.final else 0
    rows = trial(range(first, first + options.seeds))
    for name, styles in GROUPS.items():
        table = scores(rows[rows["style"].isin(styles)])
        errors = table["errors"].droplevel(1)
        ratio = errors["default"] / errors.drop("default").min()
        print(f"\n{name} (synthetic): {ratio:.2f} of the best paper method's errors")
        print(table.round(3).to_string())
    own = rows[rows["method"] == Method.DEFAULT]
    print("\nThe default, by what was injected")
    print(pd.crosstab(own["fault"].replace("", "nothing"), own["outcome"]).to_string())


if __name__ == "__main__":
    main()

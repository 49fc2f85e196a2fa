"""python -m benchmarks.accuracy [STUDY ...]"""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.accuracy import studies, targets
from benchmarks.accuracy.labelled import labelled_sets

# Each study, with the number of seeds that keeps the whole to a few minutes.
STUDIES = {
    "targets": (targets.main_patterns, 8),
    "harder": (targets.harder_patterns, 3),
    "season": (studies.through_the_season, 3),
    "conditions": (studies.worse_conditions, 3),
    "decisions": (studies.after_decisions, 5),
    "training": (studies.classifier_gain, 3),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Find wrong claims injected into labelled sets.")
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=", ".join(STUDIES))
    parser.add_argument("--data", type=Path, default=Path("../shared/data/parcels"))
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, help="how many seeds every study uses")
    options = parser.parse_args()
    if unknown := set(options.studies) - set(STUDIES):
        parser.error(f"no such study: {', '.join(sorted(unknown))}")
    if not (sets := labelled_sets(options.data)):
        parser.error(f"no folder in {options.data} holds a signals.csv")
    for name in options.studies or STUDIES:
        study, count = STUDIES[name]
        seeds = range(options.first_seed, options.first_seed + (options.seeds or count))
        print(f"## {name}: injected errors, seeds {seeds[0]} to {seeds[-1]}\n")
        for table in study(sets, seeds):
            print(_markdown(table), end="\n\n", flush=True)


def _markdown(table: pd.DataFrame) -> str:
    table = table.reset_index()
    rows = [table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)]
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in rows)


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else str(value)


if __name__ == "__main__":
    main()
